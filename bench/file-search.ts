// files_search with a query: its ranking beside FTS5, and its index beside reading every file.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type Client, withClient } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { freshFolder, scaffoldOurs } from "./workspace.ts";
import { paragraphsOf, plainIndex, scoreOf, TOKENIZERS } from "./xquad.ts";

const MANY = 10_000;
const FILES_PER_FOLDER = 100;

type Found = { items: { path: string }[]; nextCursor?: string; unsearched?: number };

async function search(client: Client, args: object): Promise<Found> {
  const reply = await client.replyTo({ name: "files_search", arguments: args });
  return JSON.parse(reply).result.structuredContent;
}

/** Serves each text as a file that has its place, from 1, for a name. */
function serve<Result>(
  language: string,
  texts: string[],
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  const root = freshFolder();
  for (const [index, text] of texts.entries()) {
    const folder = path.join(root, String(Math.floor(index / FILES_PER_FOLDER)));
    mkdirSync(folder, { recursive: true });
    writeFileSync(path.join(folder, `${index + 1}.txt`), text);
  }
  const { launch } = scaffoldOurs("--language", language, "--domain", "files", "--root", root);
  return withClient({ ...launch, env: { ...launch.env, MCP_CACHE: freshFolder() } }, work);
}

async function measureRanking(): Promise<void> {
  for (const [language, tokenizer] of Object.entries(TOKENIZERS)) {
    const paragraphs = paragraphsOf(language);
    const texts = paragraphs.map(({ context }) => context);
    const ours = await serve("typescript", texts, (client) =>
      scoreOf(async (query) => {
        const { items } = await search(client, { query });
        return items.map((item) => Number(path.basename(item.path, ".txt")));
      }, paragraphs),
    );
    const plain = await scoreOf(plainIndex(texts, tokenizer), paragraphs);
    printRow(`Files, nDCG@10 on XQuAD (${language}) against FTS5`, "%", [ours, plain], {
      atLeast: 1,
    });
  }
}

async function measureIndex(language: string): Promise<void> {
  const paragraphs = paragraphsOf("en").map(({ context }) => context);
  const texts = Array.from(
    { length: MANY },
    (_, n) => `${paragraphs[n % paragraphs.length]} id${n}x`,
  );

  await serve(language, texts, async (client) => {
    async function find(args: object): Promise<void> {
      let page = await search(client, args);
      let count = page.items.length;
      for (; page.nextCursor; count += page.items.length) {
        page = await search(client, { ...args, cursor: page.nextCursor });
      }
      assert.equal(count, 1);
    }

    while ((await search(client, { query: "id777x" })).unsearched);
    const measures = [{ query: "id777x" }, { text: "id777x" }].map(
      (args) => () => milliseconds(() => find(args)),
    );
    const name = `Files, a second search of 10,000 against reading them (${language})`;
    printRow(name, "ms", await medians(3, measures), { atMost: 0.1 });
  });
}

export async function measureFileSearch(): Promise<void> {
  await measureRanking();
  await measureIndex("typescript");
  await measureIndex("python");
}
