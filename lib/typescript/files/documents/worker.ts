// Turns the bytes of a document into text. It runs in a thread that extractor.ts watches.
import { parentPort } from "node:worker_threads";
import readWorkbook from "read-excel-file/node";
import { extractText, getDocumentProxy, getResolvedPDFJS } from "unpdf";
import type { DocumentText } from "../document-text.ts";
import { readSlides, readWordFile } from "./office.ts";

export interface Job {
  /** The extension, in lower case. */
  format: string;
  bytes: Uint8Array;
}

const MAX_TEXT_MIB = 32;

async function readPdf(bytes: Uint8Array): Promise<string[]> {
  const document = await getDocumentProxy(bytes, { verbosity: 0 });
  try {
    return (await extractText(document)).text;
  } finally {
    await document.loadingTask.destroy();
  }
}

function cellText(value: unknown): string {
  if (value instanceof Date) {
    const toSecond = new Date(Math.round(value.getTime() / 1000) * 1000);
    return toSecond.toISOString().slice(0, 19).replace("T00:00:00", "");
  }
  return String(value ?? "").replace(/[\t\r\n]+/g, " ");
}

async function readSheets(bytes: Uint8Array): Promise<string[]> {
  const sheets = await readWorkbook(Buffer.from(bytes), { trim: false });
  return sheets.map(({ sheet, data }) =>
    [sheet, ...data.map((row) => row.map(cellText).join("\t"))].join("\n"),
  );
}

/** A Word file has no pages until it is laid out. */
function readParts({ format, bytes }: Job): Promise<string[]> | string[] | string {
  switch (format) {
    case "pdf":
      return readPdf(new Uint8Array(bytes));
    case "xlsx":
      return readSheets(bytes);
    case "pptx":
      return readSlides(bytes);
    default:
      return readWordFile(bytes);
  }
}

function tidy(text: string): string {
  const lines = text
    .toWellFormed()
    .replaceAll("\0", "")
    .split(/[\n\r\f\v]/);
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .map((line) => `${line}\n`)
    .join("");
}

async function readDocument(job: Job): Promise<DocumentText> {
  const parts = await readParts(job);
  const pages = [parts].flat().map(tidy);
  if (pages.every((page) => page === "")) {
    return { problem: "it has no text, and may be a scan" };
  }

  const marked = pages.map((page, at) => `\f[Page ${at + 1}]\n${page}`);
  const text = (typeof parts === "string" ? pages : marked).join("");
  const fits = Buffer.byteLength(text) <= MAX_TEXT_MIB * 1024 * 1024;
  return fits ? { text } : { problem: `it has more than ${MAX_TEXT_MIB} MiB of text` };
}

parentPort?.on("message", async (job: Job) => {
  const found = await readDocument(job).catch(() => ({ problem: "it is broken or encrypted" }));
  parentPort?.postMessage(found);
});
// It would otherwise load with the first PDF, and a failure would be blamed on that.
await getResolvedPDFJS();
parentPort?.postMessage("ready");
