import { type Flag, refuseValue } from "../flags.ts";

const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;

function label<T>(name: string, help: string, initial: T): Flag<string | T> {
  const read = (text: string) =>
    LABEL.test(text) ? text : refuseValue(name, text, "a name of up to 63 lower-case letters, digits and dashes");
  return { initial, spellings: [{ name, placeholder: "NAME", help, read }] };
}

export const PLACE_FLAGS = {
  namespace: label("namespace", "Serve only this namespace.", undefined),
  name: label("name", "Tell this controller from others in its namespace. It names the Lease.", "terrane-controller"),
};
