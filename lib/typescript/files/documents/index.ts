// Reads PDF, Word, Excel and PowerPoint files as text. Its libraries load with the first of them.
import type { ReadDocument } from "../document-text.ts";

export const readDocument: ReadDocument = async (file, signal) => {
  const { cachedText } = await import("./cached.ts");
  return cachedText(file, signal);
};
