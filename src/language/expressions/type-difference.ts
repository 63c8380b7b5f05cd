import { aType, isCollectionType } from "../../values/type-relations.ts";
import type { Type } from "../../values/types.ts";
import { unify } from "../../values/unify.ts";

/** A clause that says where two types that do not unify part ways. With `secret` it names no attribute. */
export function describeDifference(a: Type, b: Type, secret: boolean, path = ""): string {
  const place = path === "" ? "" : `at ${path}, `;
  if (a.kind === "object" && b.kind === "object") {
    if (secret) return `${place}the objects' attributes differ`;
    for (const [name, type] of a.attributes) {
      const other = b.attributes.get(name);
      if (!other) return `${place}only the first has the attribute ${JSON.stringify(name)}`;
      if (!unify([type, other])) return describeDifference(type, other, secret, `${path}.${name}`);
    }
    const extra = [...b.attributes.keys()].find((name) => !a.attributes.has(name));
    if (extra !== undefined) return `${place}only the second has the attribute ${JSON.stringify(extra)}`;
  }
  if (a.kind === "tuple" && b.kind === "tuple") {
    if (a.elements.length !== b.elements.length) {
      return `${place}the tuples differ in length, and their elements have no type in common`;
    }
    const i = a.elements.findIndex((type, index) => !unify([type, b.elements[index]!]));
    if (i >= 0) return describeDifference(a.elements[i]!, b.elements[i]!, secret, `${path}[${i}]`);
  }
  if (a.kind === b.kind && isCollectionType(a) && isCollectionType(b)) {
    return describeDifference(a.element, b.element, secret, `${path}[*]`);
  }
  return `${place}the first is ${aType(a)} and the second is ${aType(b)}`;
}
