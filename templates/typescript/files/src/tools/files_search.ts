import {
  collectPage,
  filesBelow,
  globMatcher,
  locateExisting,
  type Match,
  matchingLines,
  type Step,
} from "../files/index.ts";
import { Refusal, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Search files",
  description:
    "Find files by name, lines by their text, or both, in a folder and all below it. Use it when you do not know the path. Case is ignored. Until nextCursor is absent, there may be more.",
  annotations: readOnly,
  inputSchema: {
    type: "object",
    properties: {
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
            text: { type: "string", description: "The line around the match" },
          },
          required: ["path"],
        },
      },
      nextCursor: { type: "string", description: "Pass it as cursor for the rest" },
      unsearched: { type: "integer", description: "Files that could not be read as text" },
    },
    required: ["items"],
  },

  run({ path = ".", glob = "*", text = "", cursor }, { signal }) {
    if (/[\r\n]/.test(text)) {
      throw new Refusal("text must be within one line.");
    }
    return collectPage(findMatches(path, glob, text, cursor), signal);
  },
});

async function* findMatches(
  path: string,
  glob: string,
  text: string,
  cursor?: string,
): AsyncGenerator<Step<Match>> {
  const top = locateExisting(path);
  const matchesGlob = globMatcher(glob);
  // A glob starts at the folder that is searched.
  const depth = top.stats.isFile() ? top.names.length - 1 : top.names.length;

  for await (const { position, item: file } of filesBelow(top, cursor)) {
    if (!file || !matchesGlob(file.names.slice(depth))) {
      yield { position };
    } else if (text) {
      yield* matchingLines(file, text, position);
    } else {
      yield { position, item: { path: file.path } };
    }
  }
}
