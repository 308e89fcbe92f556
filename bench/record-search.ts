// notes_search beside SQLite's own FTS5 with BM25, on XQuAD's paragraphs and questions.
import { type Client, withClient } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { fill, scaffoldOurs } from "./workspace.ts";
import { paragraphsOf, plainIndex, type Ranker, scoreOf, TOKENIZERS } from "./xquad.ts";

const LARGE = 100_000;

/** The ids follow the order of the texts. */
function serve<Result>(texts: string[], work: (rank: Ranker) => Promise<Result>): Promise<Result> {
  const project = scaffoldOurs();
  fill(
    project,
    "note",
    texts.map((body) => ({ title: "-", body })),
  );
  return withClient(project.launch, (client) => work(rankerOf(client)));
}

function rankerOf(client: Client): Ranker {
  return async (query) => {
    const reply = await client.replyTo({ name: "notes_search", arguments: { query } });
    const items: { id: number }[] = JSON.parse(reply).result.structuredContent.items;
    return items.map(({ id }) => id);
  };
}

export async function measureRecordSearch(): Promise<void> {
  for (const [language, tokenizer] of Object.entries(TOKENIZERS)) {
    const paragraphs = paragraphsOf(language);
    const texts = paragraphs.map(({ context }) => context);
    const ours = await serve(texts, (rank) => scoreOf(rank, paragraphs));
    const plain = await scoreOf(plainIndex(texts, tokenizer), paragraphs);
    printRow(`Records, nDCG@10 on XQuAD (${language}) against FTS5`, "%", [ours, plain], {
      atLeast: 1,
    });
  }

  const sentences = paragraphsOf("en").flatMap(({ context }) => context.split(/(?<=\.) /));
  const sentence = (index: number) => sentences[index % sentences.length];
  const texts = Array.from({ length: LARGE }, (_, n) => `${sentence(n)} ${sentence(n * 7919)}`);
  await serve(texts, async (ours) => {
    const measures = [ours, plainIndex(texts, TOKENIZERS.en)].map(
      (rank) => () => milliseconds(() => rank("What is the name of the first one that was made?")),
    );
    const name = "Records, common words in 100,000 against FTS5";
    printRow(name, "ms", await medians(7, measures), { atMost: 2 });
  });
}
