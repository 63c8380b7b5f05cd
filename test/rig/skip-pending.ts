import { readFileSync } from "node:fs";
import { beforeEach } from "vitest";

const lines = readFileSync(new URL("../pending.txt", import.meta.url), "utf8").split("\n");
const pending = process.env.PENDING ? [] : lines.filter((line) => line.trim() && !line.startsWith("#"));

beforeEach(({ task, skip }) =>
  skip(
    pending.some((line) => task.fullName.includes(line)),
    "listed in test/pending.txt",
  ),
);
