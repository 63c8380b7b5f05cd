// Other people's packages ship as parts: CommonJS files in parts/, which load when first needed. Each name that the
// source imports has a part, and the code that several of them use is in shared files, so no module runs twice.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import path from "node:path";
import { build, transform } from "esbuild";
import { filesOf, packageOf, packagesIn, root } from "./packages.mjs";

/** Most commands or most modules use these, so they go into the main script, where the code cache covers them. */
const INLINED = /^(zod\/(mini|v4\/core|v4\/locales)|diff|picocolors|@bufbuild\/protobuf|@exodus\/bytes|re2js)(\/|$)/;
const MODULES = fs.realpathSync(path.join(root, "node_modules"));
const CACHE = path.join(MODULES, ".cache/terrane-parts");

/** Starts every part. Modules declare a `require` or `__dirname` of their own, so they cannot use those for this. */
const PLACES = `const __pathInParts = (place) => require("node:path").join(module.path, place);
const __urlInParts = (place) => require("node:url").pathToFileURL(__pathInParts(place)).href;`;

const { resolve } = createRequire(path.join(root, "package.json"));
const partOf = (name) => `${name.replace(/@|.*node_modules\//, "").replaceAll("/", "-")}.js`;
/** Where a package's file belongs in parts/. */
const placeOf = (file) => `files/${file.replaceAll("\\", "/").replace(/^.*node_modules\//, "")}`;

/** Where the file that the source gives to `require.resolve` is shipped. */
export function shipFile(needs, name) {
  needs.files.add(name);
  return `./parts/${placeOf(resolve(name))}`;
}

/**
 * A plugin for bundling Terrane's source, which points its imports at the parts. It adds to `needs.modules` the names
 * imported, and to `needs.files` those given to `require.resolve`.
 */
export const useParts = (needs) => ({
  name: "use-parts",
  setup({ onResolve }) {
    onResolve({ filter: /^[^.]|node_modules/ }, ({ path: written, kind, importer }) => {
      // The source may give the path of a file that its package does not export.
      const name = written.replace(/^.*node_modules/, "./node_modules");
      const isFromSource = kind !== "entry-point" && !packageOf(path.relative(root, importer));
      if (!isFromSource || isBuiltin(name) || INLINED.test(name)) return undefined;
      if (kind === "require-resolve") return { path: shipFile(needs, name), external: true };
      needs.modules.add(name);
      return { path: `./parts/${partOf(name)}`, external: true };
    });
  },
});

/** The files, other than code, that a module names: WebAssembly, data and helper programs. */
const filesNamedBy = (file, text) =>
  filesOf(packageOf(file)).filter(
    (other) => !/\.([cm]?[jt]s|map|md)$/.test(other) && text.includes(path.basename(other)),
  );

/** A plugin that keeps packages working away from their folders. It adds the files that they read to `files`. */
const relocate = (files) => ({
  name: "relocate",
  setup({ onResolve, onLoad }) {
    // An addon that was compiled on installing suits only this machine. Packages that have one also work without it.
    onResolve({ filter: /\.node$/ }, ({ path }) => ({ path, external: true }));
    onLoad({ filter: /\.[cm]?js$/, namespace: "file" }, async ({ path: file }) => {
      const text = fs.readFileSync(file, "utf8");
      const asksItsPlace = /__dirname|__filename|import\.meta/.test(text);
      const importsLater = [...text.matchAll(/\bimport\(\s*["']([^"']+)/g)].some(([, name]) => !isBuiltin(name));
      if (!asksItsPlace && !importsLater) return undefined;
      if (asksItsPlace) for (const other of filesNamedBy(file, text)) files.add(other);

      const { code } = await transform(text, {
        define: {
          __filename: "__OWN_FILE__",
          __dirname: "__OWN_FOLDER__",
          "import.meta.filename": "__OWN_FILE__",
          "import.meta.dirname": "__OWN_FOLDER__",
          "import.meta.url": "__OWN_URL__",
        },
        // As `require`, an `import()` gets the same copy of a package as other modules do.
        supported: { "dynamic-import": !importsLater },
        platform: "node",
      });
      const calls = {
        __OWN_FILE__: `__pathInParts("${placeOf(file)}")`,
        __OWN_FOLDER__: `__pathInParts("${placeOf(path.dirname(file))}")`,
        __OWN_URL__: `__urlInParts("${placeOf(file)}")`,
      };
      return { contents: code.replace(/__OWN_(FILE|FOLDER|URL)__/g, (name) => calls[name]) };
    });
  },
});

const entries = {
  name: "entries",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^entry:/ }, ({ path }) => ({ path: path.slice("entry:".length), namespace: "entry" }));
    onLoad({ filter: /./, namespace: "entry" }, ({ path }) => ({
      contents: `export const load = () => require("${path}");`,
      resolveDir: root,
    }));
  },
};

/** Writes the parts into `outdir`, and gives the folders of the packages in them. */
async function bundleParts(needs, outdir) {
  // A file that the source asks for comes with its package's addons, for every platform.
  const asked = [...needs.files].map((name) => resolve(name));
  const addons = asked.flatMap((file) => filesOf(packageOf(file))).filter((file) => /prebuilds.*\.node$/.test(file));
  const files = new Set([...asked, ...addons]);

  // esbuild shares code only between ES modules, so its output is converted afterwards.
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [...needs.modules].map((name) => ({ in: `entry:${name}`, out: path.parse(partOf(name)).name })),
    chunkNames: "shared-[hash]",
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    conditions: [], // Only those that Node itself uses.
    keepNames: true, // Errors take their names from their classes.
    plugins: [entries, relocate(files)],
    logLevel: "error",
    metafile: true,
    write: false,
  });
  fs.mkdirSync(outdir, { recursive: true });
  const convert = async ({ path: file, text }) => {
    const footer = path.basename(file).startsWith("shared-") ? "" : "module.exports = module.exports.load();";
    fs.writeFileSync(file, (await transform(text, { format: "cjs", banner: PLACES, footer })).code);
  };
  await Promise.all(outputFiles.map(convert));
  for (const file of files) fs.cpSync(file, path.join(outdir, placeOf(file)));
  return [...packagesIn(metafile), ...asked.map(packageOf)];
}

function cacheKey(needs) {
  const inputs = [
    "package-lock.json",
    "node_modules/.package-lock.json",
    "scripts/build/parts.mjs",
    "scripts/build/packages.mjs",
  ];
  const hash = createHash("sha256").update(JSON.stringify([[...needs.modules].sort(), [...needs.files].sort()]));
  for (const file of inputs.map((name) => path.join(root, name)).filter(fs.existsSync))
    hash.update(fs.readFileSync(file));
  return hash.digest("hex").slice(0, 16);
}

/** As `bundleParts`, but from a cache until the packages or the needs change. Several builds may run at once. */
export async function writeParts(needs, outdir) {
  const key = cacheKey(needs);
  const cached = path.join(CACHE, key);
  if (!fs.existsSync(cached)) {
    const draft = `${cached}.${process.pid}`;
    const packages = await bundleParts(needs, path.join(draft, "parts"));
    fs.writeFileSync(path.join(draft, "packages"), packages.map((folder) => path.relative(MODULES, folder)).join("\n"));
    try {
      fs.renameSync(draft, cached);
    } catch (error) {
      if (!fs.existsSync(cached)) throw error; // Otherwise another build was quicker.
      fs.rmSync(draft, { recursive: true });
    }
    for (const old of fs.readdirSync(CACHE).filter((name) => !name.startsWith(key)))
      fs.rmSync(path.join(CACHE, old), { recursive: true, force: true });
  }
  fs.cpSync(path.join(cached, "parts"), outdir, { recursive: true });
  const packages = fs.readFileSync(path.join(cached, "packages"), "utf8").split("\n");
  return packages.map((folder) => path.resolve(MODULES, folder));
}
