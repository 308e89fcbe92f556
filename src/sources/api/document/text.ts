// A document's prose, cut down to what a model needs.

const HTML_TAG =
  /<\/?(a|b|br|code|div|em|h\d|i|img|li|ol|p|pre|small|span|strong|sup|table|td|th|tr|ul)\b[^<>]*>/gi;

/** The two joiners stay, since Persian and emoji are spelled with them. */
const INVISIBLE = /(?!\u200c|\u200d)\p{Cf}/gu;

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', nbsp: " " };

/** One line, without markup, the targets of links, or characters that cannot be seen. */
function plainText(markup: string): string {
  // Most texts are plain already.
  if (/^[\w`][\w ,.:;'"()/`-]*$/.test(markup) && !/ {2}|```| $/.test(markup)) {
    return markup;
  }
  return markup
    .toWellFormed()
    .replace(/```.*?(```|$)/gs, " ")
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/<\/?(a|b|code|em|i|span|strong)\b[^<>]*>/gi, "")
    .replace(HTML_TAG, " ")
    .replace(/&(amp|lt|gt|quot|nbsp);/g, (_, name: string) => ENTITIES[name] ?? "")
    .replace(/^(#+|>) *(\[!\w+\])?|\*\*/gm, "")
    .replace(INVISIBLE, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}

/** As many whole sentences as fit, or else as many words. */
export function trimmedText(markup: unknown, maxLength: number): string {
  if (typeof markup !== "string") {
    return "";
  }
  const text = plainText(markup.slice(0, maxLength * 5));
  if (text.length <= maxLength) {
    return text;
  }
  const start = text.slice(0, maxLength + 1);
  const sentences = /^.{20,}(?<!\b(e\.g|i\.e))[.!?](?= )/.exec(start)?.[0];
  return sentences ?? `${start.slice(0, -2).replace(/ \S*$/, "").toWellFormed()}…`;
}

/** The texts as sentences, one after the other. */
export function joinSentences(...texts: (string | undefined | false)[]): string {
  const sentences = texts.flatMap((text) => text || []);
  return sentences.map((text) => (/[.!?…:。]$/.test(text) ? text : `${text}.`)).join(" ");
}
