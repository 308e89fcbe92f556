// Reads a page of the manual as the steps that a reader would take.
//
// | Block       | The step                                                                       |
// |-------------|--------------------------------------------------------------------------------|
// | sh          | Run each line                                                                  |
// | console     | Run each `$ ` line, type each `> ` line, and compare what follows              |
// | sql         | Run it in the page's database                                                  |
// | diff        | Make the edit, in the file that the paragraph above names last                 |
// | any other   | Save it as that file                                                           |
//
// A paragraph that starts "In TypeScript" or "In Python" limits its block to that language.
// In output, `…` stands for any text within a line or, alone on its line, for any lines.
// A comment just above a block changes how it is run; MARKS has the forms.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "./cli.ts";

const MARKS = [
  /^run by (?<runBy>\S+)$/,
  /^run with `(?<replacement>[^`]+)` for `(?<original>[^`]+)`: .+$/,
  /^exits with (?<status>\d+)$/,
  /^(?<keepsRunning>keeps running)$/,
  /^(?<isGenerated>as generated)$/,
];

const BLOCK = /^(?:<!-- (?<mark>[^\n]*) -->\n)?```(?<kind>\w*)\n(?<text>.*?)^```$/gms;

function readMark(mark, place) {
  if (mark === undefined) return {};
  const match = MARKS.map((form) => form.exec(mark)).find(Boolean);
  assert.ok(match, `${place}: unknown mark: ${mark}`);
  return match.groups;
}

/** `standIns` maps what the page says, such as a port, to what the test has in its place. */
export function readBlocks(page, standIns) {
  let source = readFileSync(path.join(repository, page), "utf8");
  for (const [shown, real] of Object.entries(standIns)) source = source.replaceAll(shown, real);

  const blocks = [...source.matchAll(BLOCK)].map(({ groups: { mark, kind, text }, index }) => {
    const before = source.slice(0, index);
    const place = `${page}:${before.split("\n").length}`;
    const paragraph = before.trimEnd().split("\n\n").at(-1);
    const { original, replacement, ...marks } = readMark(mark, place);
    if (original) assert.ok(text.includes(original), `${place}: the block has no ${original}`);
    return {
      ...marks,
      place,
      kind,
      text: original ? text.replace(original, replacement) : text,
      language: /^In (TypeScript|Python)\b/.exec(paragraph)?.[1],
      file: /`([^`]+)`:$/.exec(paragraph)?.[1],
    };
  });
  const fences = source.match(/```|~~~/g) ?? [];
  assert.equal(fences.length, blocks.length * 2, `${page} has a block that would not be run`);
  return blocks;
}

/** A console block's parts: `{prompt, input, output}`. Output that comes first has no prompt. */
export function readTranscript(text) {
  return text.split(/^(?=[$>] )/m).map((part) => {
    const [, prompt, input, output] = /^(?:([$>]) ([^\n]*)\n)?(.*)$/s.exec(part);
    return { prompt, input, output };
  });
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The source of a regular expression for the output that a page shows. */
export function outputPattern(shown) {
  const lines = shown.trimEnd().split("\n");
  return lines
    .map((line) => (line === "…" ? "(?:.*\n)*?" : `${line.split("…").map(escaped).join(".*")}\n`))
    .join("");
}
