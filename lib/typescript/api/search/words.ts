// Splits text into stems, so that "closing milestones" and "closeMilestone" are the same words.
// The search index was made with these rules, so a change here would leave words unfound.

/** The first rule that applies in each group is used. */
const ENDINGS: [RegExp, string][][] = [
  [
    [/(..)ie[sd]$/, "$1y"],
    [/(ss|us)es$/, "$1"],
    [/(.[^su])s$/, "$1"],
  ],
  [
    [/(..[^e])ed$/, "$1"],
    [/(...)ing$/, "$1"],
    [/(...[st])ion$/, "$1"],
  ],
  [
    [/(..)e$/, "$1"],
    [/(.[a-z])([bdglmnprt])\2$/, "$1$2"],
  ],
];

export function stemOf(word: string): string {
  let stem = word;
  for (const group of ENDINGS) {
    const rule = group.find(([ending]) => ending.test(stem));
    stem = rule ? stem.replace(...rule) : stem;
  }
  return stem;
}

export function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z][a-z])/g, "$1 $2");
  const unaccented = spaced.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return unaccented.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function stemsOf(text: string): string[] {
  return [...new Set(wordsOf(text).map(stemOf))];
}
