// Reads a document and the files that it refers to, as one object in which each reference resolves
// or is marked as dangling.
import path from "node:path";
import type { Document } from "../../../settings/spec/problems.ts";
import { withinDepth } from "../../../settings/spec/text-file.ts";
import { UsageError } from "../../../system/errors.ts";
import {
  isUrl,
  MAX_BYTES,
  MissingFile,
  parseSourceFile,
  readSourceFile,
  refuseForeignFile,
  type SourceFile,
  shownLocation,
} from "./files.ts";
import { type Fields, fieldsOf } from "./json.ts";
import { markDangling, type Reference, Resolver, referencesIn } from "./references.ts";

const MAX_FILES = 10_000;
const FILES_PER_REPORT = 500;

type Loaded = { ok: true; data: unknown; raw: string };

interface PlacedReference extends Reference {
  document: Document;
  file: string;
}

function placedReferences(document: Document, file: string): PlacedReference[] {
  const references = withinDepth(file, () => referencesIn(document.value));
  return references.map((reference) => ({ ...reference, document, file }));
}

function refusal({ document, path, written }: PlacedReference, problem: string): UsageError {
  const place = document.place([...path, "$ref"]);
  return new UsageError(`${place}: the reference ${JSON.stringify(written)} ${problem}`);
}

/** The message goes into the project, so it names the file without its folder. */
function danglingMessage({ document, file, path: keys, written }: PlacedReference): string {
  const name = shownLocation(file);
  const place = document.place([...keys, "$ref"]).replace(name, () => path.basename(name));
  return `${place}: the reference ${JSON.stringify(written)} points at nothing`;
}

/** Copies other files into `root`, and adds their references to the list. */
async function bundleFiles(
  root: Fields,
  source: SourceFile,
  references: PlacedReference[],
  report: (step: string) => void,
): Promise<void> {
  const { bundle } = await import("@scalar/json-magic/bundle");
  const origin = isUrl(source.location) ? source.location : path.resolve(source.location);
  const wanted = new Set(references.map(({ written }) => written));
  let bytes = source.text.length;
  let files = 1;
  let current: Fields | undefined;

  async function load(address: string): Promise<Loaded> {
    // A reference is a URI, even to a file.
    const location = isUrl(address) ? address : address.replaceAll("%20", " ");
    refuseForeignFile(location, origin);
    const file = await readSourceFile(location).catch((error) => {
      // Then each reference into it dangles.
      if (error instanceof MissingFile) {
        return { location, text: "null" };
      }
      throw error;
    });
    refuseForeignFile(file.location, origin);
    bytes += file.text.length;
    files += 1;
    if (bytes > MAX_BYTES || files > MAX_FILES) {
      throw new UsageError(`a document is limited to ${MAX_FILES} files and 64 MiB in all.`);
    }
    if (files % FILES_PER_REPORT === 0) {
      report(`Reading the files that it refers to: ${files} so far`);
    }

    const document = await parseSourceFile(file);
    for (const reference of placedReferences(document, location)) {
      references.push(reference);
      wanted.add(reference.written);
    }
    return { ok: true, data: document.value, raw: file.text };
  }

  try {
    await bundle(root, {
      origin,
      treeShake: false,
      plugins: [{ type: "loader", validate: () => true, exec: load }],
      preserveReference: (reference) => !wanted.has(reference),
      hooks: {
        onResolveStart(node) {
          current = node;
        },
      },
    });
  } catch (error) {
    const reference = references.find(({ node }) => node === current);
    if (reference && error instanceof UsageError) {
      throw refusal(reference, `cannot be read: ${error.message}`);
    }
    throw error;
  }
}

export async function bundled(
  document: Document,
  source: SourceFile,
  report: (step: string) => void,
): Promise<Fields> {
  const root = fieldsOf(document.value);
  const references = placedReferences(document, source.location);
  // Most documents are one file, and the bundler takes seconds on a large one.
  if (references.some(({ written }) => !written.startsWith("#/"))) {
    await bundleFiles(root, source, references, report);
  }

  const resolver = new Resolver(root);
  for (const reference of references) {
    const { node, written } = reference;
    if ((resolver.find(String(node.$ref)) ?? undefined) === undefined) {
      markDangling(reference, danglingMessage(reference));
    } else if (node.$ref !== written) {
      // A discriminator names its branches as they were written.
      node["x-written-ref"] = written;
    }
  }
  return root;
}
