import type { State } from "../../state/model.ts";
import { inKeyOrder } from "../../values/key-order.ts";
import { Echoes, storedEchoes } from "../echoes.ts";
import { printable } from "./style.ts";
import { renderValue } from "./value.ts";

/** Every output of a state, as `output` and the end of an apply list them. */
export function renderOutputs(state: State, showSensitive = false): string {
  const echoes = new Echoes(storedEchoes(state));
  const lines = Array.from(inKeyOrder(state.outputs), ([name, { value, sensitive }]) => {
    if (showSensitive) return `${printable(name)} = ${renderValue(value)}\n`;
    return `${printable(name)} = ${sensitive ? "<sensitive>" : renderValue(echoes.hide(value))}\n`;
  });
  return lines.join("");
}
