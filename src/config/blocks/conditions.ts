import { error, type Report } from "../../diagnostics/diagnostic.ts";
import { usesOf } from "../../language/references.ts";
import type { Block } from "../../syntax/tree.ts";
import type { Condition } from "../model.ts";
import { required } from "./arguments.ts";
import { blocksOf, type Content, readContent, shape } from "./content.ts";

const CONDITION = shape(["condition", "error_message"]);

/** The `precondition`, `postcondition` or `assert` blocks. */
export function conditionsOf(content: Content | undefined, type: string, report: Report): Condition[] {
  const conditions = content ? blocksOf(content, type).flatMap((block) => readCondition(block, report) ?? []) : [];
  for (const { condition } of conditions) {
    if (usesOf(condition).references.length > 0) continue;
    const detail = "Its result would never change. Refer to the variable, resource or other value that it checks.";
    report(error(`The ${type} refers to nothing`, detail, condition.range));
  }
  return conditions;
}

export function readCondition(block: Block, report: Report): Condition | undefined {
  const content = readContent([block], CONDITION, report);
  const condition = required(content, "condition", report);
  const message = required(content, "error_message", report);
  return condition && message && { condition, message, range: block.header };
}
