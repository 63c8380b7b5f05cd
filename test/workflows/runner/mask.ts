// Turns observations into comparable text. A random value becomes a numbered placeholder that lasts
// for the whole scenario, so "kept its id" and "refers to that object" are still judged.

const UUID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;
const NULL_RESOURCE_ID = /\b\d{14,19}\b/g;
const TIMESTAMP = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)/g;
const REGISTRY = /registry\.(?:terraform\.io|opentofu\.org)/g;
const HOUR = 3600 * 1000;

export const isObject = (value) => value !== null && typeof value === "object";
export const sortedEntries = (object) => Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1));

export class Masker {
  constructor(source, root) {
    this.source = source; // Whatever the scenario spells out is not random.
    this.literals = new Map([[root, "<tmp>"]]);
    this.randomAttributes = new Set();
    this.seen = new Map();
  }

  placeholder(kind, value) {
    if (!this.seen.has(kind)) this.seen.set(kind, []);
    const values = this.seen.get(kind);
    if (!values.includes(value)) values.push(value);
    return `<${kind}-${values.indexOf(value) + 1}>`;
  }

  // Finds the values of the attributes named by "mask" steps, to hide them wherever they turn up.
  learn(value) {
    if (!isObject(value)) return;
    for (const [key, item] of sortedEntries(value)) {
      const isRandom = this.randomAttributes.has(key) && typeof item === "string" && item.length >= 8;
      if (isRandom && !this.source.includes(item)) this.literals.set(item, this.placeholder("random", item));
      else this.learn(item);
    }
  }

  text(text) {
    const literals = [...this.literals].sort(([a], [b]) => b.length - a.length);
    const numbered = (match) => (this.source.includes(match) ? match : this.placeholder("id", match));
    const isNow = (match) => !this.source.includes(match) && Math.abs(Date.parse(match) - Date.now()) < HOUR;
    return literals
      .reduce((result, [literal, name]) => result.replaceAll(literal, name), text)
      .replace(UUID, numbered)
      .replace(NULL_RESOURCE_ID, numbered)
      .replace(TIMESTAMP, (match) => (isNow(match) ? "<now>" : match))
      .replace(REGISTRY, "<registry>");
  }

  value(value) {
    if (typeof value === "string") return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isObject(value)) return value;
    return Object.fromEntries(sortedEntries(value).map(([key, item]) => [this.text(key), this.value(item)]));
  }

  // Takes { key: value } and returns a Map of masked key to masked JSON, without undefined values.
  facts(observed) {
    const entries = Object.entries(observed).filter(([, value]) => value !== undefined);
    for (const [, value] of entries) this.learn(value);
    return new Map(entries.map(([key, value]) => [this.text(key), JSON.stringify(this.value(value))]));
  }
}
