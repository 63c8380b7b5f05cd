import type * as z from "zod/mini";

/** Undefined unless the text is JSON of that shape. The parser's own message could quote a secret. */
export function readJson<Shape extends z.ZodMiniType>(shape: Shape, text: string): z.infer<Shape> | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
