// Measures contenders in turn, and prints a row of the results table.

export type Measure = () => Promise<number>;
export type Target = { atMost: number } | { atLeast: number };

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Interleaved, so that a busy moment slows every contender. One warm-up round is dropped. */
export async function medians(rounds: number, measures: Measure[]): Promise<number[]> {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measures.entries()) samples[index]?.push(await measure());
  }
  return samples.map(
    (values) => values.slice(1).sort((a, b) => a - b)[Math.floor(rounds / 2)] ?? NaN,
  );
}

/** For measures that take seconds, over which the noise evens out. */
export async function once(measures: Measure[]): Promise<number[]> {
  const figures: number[] = [];
  for (const measure of measures) figures.push(await measure());
  return figures;
}

const figure = (value: number): string =>
  value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function printHeader(): void {
  console.log("| Measure | Ours | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
}

export function printRow(
  name: string,
  unit: string,
  [ours = NaN, theirs = NaN]: number[],
  target: Target,
): void {
  const ratio = ours / theirs;
  const [wanted, isMet] =
    "atMost" in target
      ? [`≤ ${target.atMost}`, ratio <= target.atMost]
      : [`≥ ${target.atLeast}`, ratio >= target.atLeast];
  const cells = [
    name,
    `${figure(ours)} ${unit}`,
    `${figure(theirs)} ${unit}`,
    figure(ratio),
    wanted,
    isMet ? "yes" : "**no**",
  ];
  console.log(`| ${cells.join(" | ")} |`);
}
