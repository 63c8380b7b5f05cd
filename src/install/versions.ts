import { compareVersions, parseVersion, type Version } from "../addresses/version.ts";

/** Leaves out what is not a version. Equal ones stay in their order. */
export function newestFirst<Offer extends { readonly text: string }>(
  offers: readonly Offer[],
): (Offer & { version: Version })[] {
  const parsed = offers.flatMap((offer) => {
    const version = parseVersion(offer.text);
    return version ? [{ ...offer, version }] : [];
  });
  return parsed.sort((a, b) => compareVersions(b.version, a.version));
}
