// What the files domain does, in any language. Messages are exact, since the languages must agree.
import { test } from "node:test";
import { fullFiles, scratchRoot, serveRoot } from "../support/files.ts";
import { confinementTests } from "./files-confinement.ts";
import { encodingTests } from "./files-encodings.ts";
import { rankingTests } from "./files-ranking.ts";
import { readingTests } from "./files-reading.ts";
import { writingTests } from "./files-writing.ts";

export function filesSuite(variant) {
  test(`files: ${variant.name}`, async (suite) => {
    const project = await variant.shared(fullFiles);
    const common = scratchRoot();
    const wire = await serveRoot(suite, project, common);

    /** A server on these files. Starting one is slow, so only a test with options gets its own. */
    async function open(t, files, options) {
      if (!options) common.reset(files);
      const disk = options ? scratchRoot(files, options.name) : common;
      return { ...disk, wire: options ? await serveRoot(t, project, disk, options) : wire };
    }
    const tests = [];
    for (const define of [
      confinementTests,
      readingTests,
      rankingTests,
      encodingTests,
      writingTests,
    ]) {
      define((name, body) => tests.push([name, body]), open);
    }
    for (const [name, body] of tests) await suite.test(name, body);
  });
}
