import { afterAll } from "vitest";
import { cleanUp } from "./clean-up.mjs";

afterAll(cleanUp);
