import {
  collectPage,
  filesBelow,
  globMatcher,
  locateExisting,
  type Match,
  matchingLines,
  type Step,
  searchRanked,
  withDocumentText,
} from "../files/index.ts";
import { Refusal, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Search files",
  description:
    "Search a folder and all below it: query ranks files by words or a question, text finds every line with a literal text, and glob finds or narrows by name. Use it when you do not know the path. Case is ignored. Until nextCursor is absent, there may be more.",
  annotations: readOnly,
  inputSchema: {
    type: "object",
    properties: {
      query: { type: "string", description: "Words or a question", maxLength: 1000 },
      path: {
        type: "string",
        description: "A folder or a file; the root if left out",
        minLength: 0,
        maxLength: 4096,
      },
      glob: {
        type: "string",
        description: "A name such as *.{md,txt}, or a path such as src/**/test_?.py",
        maxLength: 200,
      },
      text: {
        type: "string",
        description: "Literal text within one line",
        minLength: 0,
        maxLength: 1000,
      },
      cursor: { type: "string", description: "The nextCursor of the last result", maxLength: 4200 },
    },
    additionalProperties: false,
  },
  outputSchema: {
    type: "object",
    properties: {
      items: {
        type: "array",
        items: {
          type: "object",
          properties: {
            path: { type: "string" },
            line: { type: "integer" },
            page: { type: "integer", description: "In a document: the page, slide or sheet" },
            text: { type: "string", description: "The line around the match" },
          },
          required: ["path"],
        },
      },
      nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      unsearched: { type: "integer", description: "Files that could not be read as text" },
      partial: { type: "boolean", description: "No file has every word of the query" },
      note: { type: "string" },
    },
    required: ["items"],
  },

  run({ query, path = ".", glob = "*", text = "", cursor }, context) {
    if (query && text) {
      throw new Refusal("Give either query or text.");
    }
    if (query) {
      return searchRanked(locateExisting(path), { query, glob, cursor }, context);
    }
    if (/[\r\n]/.test(text)) {
      throw new Refusal("text must be within one line.");
    }
    return collectPage(findMatches(path, glob, text, cursor, context.signal), context.signal);
  },
});

async function* findMatches(
  path: string,
  glob: string,
  text: string,
  cursor: string | undefined,
  signal: AbortSignal,
): AsyncGenerator<Step<Match>> {
  const top = locateExisting(path);
  const matchesGlob = globMatcher(glob);
  // A glob starts at the folder that is searched.
  const depth = top.stats.isFile() ? top.names.length - 1 : top.names.length;

  for await (const { position, item: file } of filesBelow(top, cursor)) {
    if (!file || !matchesGlob(file.names.slice(depth))) {
      yield { position };
    } else if (text) {
      yield* matchingLines(await withDocumentText(file, signal), text, position);
    } else {
      yield { position, item: { path: file.path } };
    }
  }
}
