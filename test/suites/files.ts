// What the files domain does, in any language. Messages are exact, since the languages must agree.
import { describe } from "node:test";
import { fullFiles, scratchRoot, serveRoot } from "../support/files.ts";
import { confinementTests } from "./files-confinement.ts";
import { readingTests } from "./files-reading.ts";
import { writingTests } from "./files-writing.ts";

export function filesSuite(variant) {
  async function open(t, files, { name, ...options } = {}) {
    const disk = scratchRoot(files, name);
    return { ...disk, wire: await serveRoot(t, await variant.shared(fullFiles), disk, options) };
  }
  describe(`files: ${variant.name}`, { concurrency: 2 }, () => {
    confinementTests(open);
    readingTests(open);
    writingTests(open);
  });
}
