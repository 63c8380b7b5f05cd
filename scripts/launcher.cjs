#!/usr/bin/env node
// The build copies this file to cli.js. It starts the bundle beside it from V8's code cache, which Node 20 does not do
// by itself. A cache holds only compiled code; when it is missing, stale or damaged, it is made again.
"use strict";
const fs = require("node:fs");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const filename = `${__dirname}/program.js`;
const source = fs.readFileSync(filename);
// Loading a cache takes as long as it is large, so each command has its own, with just the functions that it ran.
const args = process.argv.slice(2);
const command = args.some((arg) => /^--?h(elp)?$/.test(arg)) ? "help" : args.find((arg) => /^[a-z][a-z-]*$/.test(arg));
const cacheFile = `${__dirname}/${command ?? "help"}.cache`;
/** The exit codes of a command that went all the way: done, changes planned, untidy files found. */
const COMPLETE = [0, 2, 3];

const PLANNING = ["validate", "plan", "apply", "destroy", "refresh", "test"];
const NODE_20_FLAGS = [
  // A run passes through thousands of functions. Left alone, the optimiser takes a third of the CPU time, mostly for
  // code that is ready too late.
  "--max-inlined-bytecode-size=60",
  "--max-inlined-bytecode-size-cumulative=200",
  "--interrupt-budget=250000",
  // The configuration and the state stay alive, and would be copied at each doubling of the young generation.
  "--semi-space-growth-factor=16",
  // Each change of mind about where an object is born throws away the optimised code that makes it.
  "--no-allocation-site-pretenuring",
];

// Later Nodes have other tiers of compilers, and other flags.
if (PLANNING.includes(command) && process.versions.v8.startsWith("11.")) {
  // Node's own modules lose their code cache once a flag has changed.
  for (const name of ["child_process", "crypto", "fs/promises", "module", "os", "perf_hooks", "timers/promises"])
    require(`node:${name}`);
  require("node:v8").setFlagsFromString(NODE_20_FLAGS.join(" "));
}

const compile = (cachedData) => new Script(source.toString(), { filename, cachedData });
// V8 checks its own version and flags, but the content of neither the source nor the cache.
const checksum = (code) => crc32(code, crc32(source));

function loadCache(file) {
  try {
    const saved = fs.readFileSync(file);
    const code = saved.subarray(4);
    const script = saved.readUInt32LE() === checksum(code) && compile(code);
    return script && !script.cachedDataRejected ? script : undefined;
  } catch {
    return undefined;
  }
}

function saveCache(script) {
  const draft = `${cacheFile}.${process.pid}`;
  try {
    fs.writeFileSync(draft, ""); // Where the folder is read-only, find out before doing the work.
    const code = script.createCachedData();
    const header = Buffer.alloc(4);
    header.writeUInt32LE(checksum(code));
    fs.writeFileSync(draft, Buffer.concat([header, code]));
    fs.renameSync(draft, cacheFile);
  } catch {
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}

const cached = loadCache(cacheFile);
// The build's cache serves a first run, and every run where the folder is read-only.
const script = cached ?? loadCache(`${__dirname}/built.cache`) ?? compile();
if (!cached) process.on("exit", (code) => COMPLETE.includes(code) && saveCache(script));
script.runInThisContext()(require, filename);
