// A server over a scenario's folder, enough to stand in for a registry or a state store:
//   /state  an "http" backend, kept in the files remote.tfstate and remote.lock
//   /PATH   the file PATH, or a module download whose address is in the file PATH.location
import fs from "node:fs";
import path from "node:path";
import { listen } from "../../rig/listen.mjs";
import { answerStateRequest } from "../../rig/servers/http-state.mjs";

const read = (file) => (fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : null);

function keptIn(file) {
  return {
    get: () => read(file),
    set: (text) => (text === null ? fs.rmSync(file, { force: true }) : fs.writeFileSync(file, text)),
  };
}

function answerFileRequest(file) {
  const location = read(`${file}.location`);
  if (location) return { status: 204, headers: { "X-Terraform-Get": location.toString().trim() } };
  const body = read(file);
  const headers = { "Content-Type": "application/json", Connection: "close" };
  return body ? { status: 200, headers, body } : { status: 404 };
}

export async function serve(folder) {
  const state = keptIn(path.join(folder, "remote.tfstate"));
  const lock = keptIn(path.join(folder, "remote.lock"));
  const slot = Object.defineProperties({}, { state, lock });
  const { url } = await listen((request) =>
    request.path === "/state" ? answerStateRequest(slot, request) : answerFileRequest(path.join(folder, request.path)),
  );
  return url;
}
