// The configuration that a trial applies. Each object is a real file, out/NAME, managed as local_file.NAME.
import { range } from "../arithmetic.mjs";

const EARLIER = 8;
const LANES = 6;
const LANE_LENGTH = 7;
export const NEW_OBJECTS = LANES * LANE_LENGTH;
export const ALL_OBJECTS = EARLIER + NEW_OBJECTS;

// The padding gives the state a realistic size, so that writing it takes a moment.
const file = (name, after = "") => `
resource "local_file" "${name}" {
  filename   = "out/${name}"
  content    = format("%2000s", "${name}")
  depends_on = [${after}]
}`;

const pause = (name, milliseconds, after) => `
resource "time_sleep" "${name}" {
  create_duration = "${milliseconds}ms"
  depends_on      = [${after}]
}`;

/** Applied in full beforehand: what the interrupted run has in its care from the start. */
export const earlier = `${range(EARLIER)
  .map((i) => file(`old${i}`))
  .join("")}${pause("old", 1, "")}\n`;

/** Independent lanes of pause, file, pause, file..., out of step with each other so that something is always under way. */
export function additions(pauseMs) {
  const link = (lane, i) => {
    const name = `new${lane}_${i}`;
    const previous = i ? `local_file.new${lane}_${i - 1}` : "";
    return pause(name, Math.round(pauseMs * (0.7 + (0.6 * lane) / LANES)), previous) + file(name, `time_sleep.${name}`);
  };
  return `${range(LANES)
    .flatMap((lane) => range(LANE_LENGTH).map((i) => link(lane, i)))
    .join("")}\n`;
}

export const objectsOnDisk = (sandbox) => sandbox.list("out").map((name) => `local_file.${name}`);

export const reportedComplete = (output) =>
  [...output.matchAll(/(local_file\.\w+): Creation complete/g)].map((match) => match[1]);
