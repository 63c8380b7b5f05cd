import { Folder } from "../rig/folder.mjs";
import { run } from "../rig/job.mjs";

/** A new key, and a certificate for 127.0.0.1 that it has signed itself: as text, and as files. */
export async function selfSigned() {
  const folder = new Folder();
  const command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -keyout key.pem -out cert.pem";
  const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run(["openssl", ...command.split(" "), ...names], { cwd: folder.dir });
  return {
    key: folder.read("key.pem"),
    cert: folder.read("cert.pem"),
    keyFile: folder.at("key.pem"),
    certFile: folder.at("cert.pem"),
  };
}
