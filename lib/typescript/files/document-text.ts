// Lets a PDF or an office file stand in for a text file, in a project that has documents/.
import type { Entry } from "./root.ts";

const DOCUMENT_NAME = /\.(pdf|docx|xlsx|pptx)$/i;
const PAGE_MARK = /^\f\[Page (\d+)\]$/;

/** A page, slide or sheet starts with a line that has a form feed and `[Page 2]`. */
export type DocumentText = { text: string } | { problem: string };

export type ReadDocument = (file: Entry, signal?: AbortSignal) => Promise<DocumentText>;

export function isDocument({ root, path }: Entry): boolean {
  return Boolean(root.settings.documents) && DOCUMENT_NAME.test(path);
}

/** For a document, an entry that is read and searched as its text. Any other stays as it is. */
export async function withDocumentText(file: Entry, signal?: AbortSignal): Promise<Entry> {
  const { documents } = file.root.settings;
  return documents && isDocument(file)
    ? { ...file, document: await documents(file, signal) }
    : file;
}

/** The number of the page that a line is on, if the text has pages. */
export function pageAt(lines: string[], line: number): number | undefined {
  const mark = lines.findLast((text, index) => index < line && PAGE_MARK.test(text));
  return mark ? Number(PAGE_MARK.exec(mark)?.[1]) : undefined;
}
