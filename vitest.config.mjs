import { defineConfig } from "vitest/config";

const INTEROP = ["src/**/*.interop.test.ts", "test/**/*.interop.test.ts"];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["src/**/*.test.ts", "test/**/*.test.ts"], exclude: INTEROP, isolate: false },
      },
      { extends: true, test: { name: "interop", include: INTEROP, testTimeout: 300_000 } },
    ],
  },
});
