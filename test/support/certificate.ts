import { readFileSync } from "node:fs";
import path from "node:path";
import { run, scratchFolder } from "./cli.ts";
import { assertRan } from "./project.ts";

/** A self-signed certificate for 127.0.0.1. `file` is alone in its folder. */
export async function certificate() {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(scratchFolder(), name));
  const kind = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1"];
  const names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  assertRan(
    await run("openssl", ["req", "-x509", ...kind, ...names, "-keyout", key, "-out", cert]),
  );
  return { file: cert, key: readFileSync(key), cert: readFileSync(cert) };
}
