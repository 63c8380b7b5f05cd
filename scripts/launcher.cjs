#!/usr/bin/env node
// The build copies this file to cli.js. It starts the bundle beside it from V8's code cache, which Node 20 does not do
// by itself. The cache holds only compiled code; when it is missing, stale or damaged, it is made again.
"use strict";
const fs = require("node:fs");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const filename = `${__dirname}/program.js`;
const cacheFile = `${__dirname}/program.cache`;
const source = fs.readFileSync(filename);

const compile = (cachedData) => new Script(source.toString(), { filename, cachedData });
// V8 checks its own version and flags, but the content of neither the source nor the cache.
const checksum = (code) => crc32(code, crc32(source));

function loadCache() {
  try {
    const saved = fs.readFileSync(cacheFile);
    const code = saved.subarray(4);
    const script = saved.readUInt32LE() === checksum(code) && compile(code);
    return script && !script.cachedDataRejected ? script : undefined;
  } catch {
    return undefined;
  }
}

function makeCache() {
  const draft = `${cacheFile}.${process.pid}`;
  try {
    fs.writeFileSync(draft, ""); // Where the folder is read-only, find out before doing the work.
    const { setFlagsFromString } = require("node:v8");
    // Every function is compiled now, so that the cache serves every command.
    setFlagsFromString("--no-lazy");
    const script = compile();
    setFlagsFromString("--lazy");
    const code = script.createCachedData();
    const header = Buffer.alloc(4);
    header.writeUInt32LE(checksum(code));
    fs.writeFileSync(draft, Buffer.concat([header, code]));
    fs.renameSync(draft, cacheFile);
    return script;
  } catch {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    return undefined;
  }
}

(loadCache() ?? makeCache() ?? compile()).runInThisContext()(require, filename);
