import { networkInterfaces } from "node:os";

export default function setup() {
  if (
    Object.values(networkInterfaces())
      .flat()
      .some(({ internal }) => !internal)
  ) {
    throw new Error("Real providers must not reach their clouds: run these tests with `npm run test:interop`.");
  }
}
