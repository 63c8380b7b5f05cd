import * as z from "zod/mini";
import { formatProvider } from "../../addresses/provider.ts";
import { formatVersion } from "../../addresses/version.ts";
import { fail } from "../../diagnostics/diagnostic.ts";
import type { Installation } from "../installation.ts";
import { asFolder, readReply } from "../net/hosts.ts";
import { resolveUrl, shownUrl } from "../net/http.ts";
import type { ProviderSource } from "./source.ts";

export const MirrorIndex = z.object({ versions: z.record(z.string(), z.unknown()) });
export const MirrorRelease = z.object({
  archives: z.record(z.string(), z.object({ url: z.string(), hashes: z.nullish(z.array(z.string())) })),
});

export function networkMirror({ http, hosts }: Installation, location: string): ProviderSource {
  if (!URL.canParse(location) || new URL(location).protocol !== "https:") {
    fail("Invalid network mirror", "A network mirror's address must be an https URL. Correct it.");
  }
  const base = asFolder(new URL(location));
  const get = async (path: string) =>
    http.send({ url: new URL(`./${path}`, base), token: await hosts.token(base.host) });
  return {
    describe: () => shownUrl(base),
    async versions(address) {
      return Object.keys(readReply(MirrorIndex, await get(`${formatProvider(address)}/index.json`))?.versions ?? {});
    },
    async find({ address, version, platform }) {
      const reply = await get(`${formatProvider(address)}/${formatVersion(version)}.json`);
      const archive = readReply(MirrorRelease, reply)?.archives[platform];
      return (
        archive && { kind: "archive", location: resolveUrl(archive.url, reply.url), promised: archive.hashes ?? [] }
      );
    },
  };
}
