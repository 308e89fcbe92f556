// Lays out what a call is about to do, for `context.confirm`.

/** In characters. The values of one question share this much room. */
const ROOM = 4000;
const LEAST_ROOM = 100;

/** With these, a value could hide or rearrange the text around it. */
const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** The question, and below it each value that is present, by its name. */
export function withDetails(question: string, details: object = {}): string {
  const present = Object.entries(details).filter(([, value]) => value !== undefined);
  const room = Math.max(LEAST_ROOM, Math.floor(ROOM / present.length));
  const lines = present.map(([name, value]) => `${name}:${layOut(value, room)}`);

  const text = lines.length > 0 ? [question, "", ...lines].join("\n") : question;
  return text.replace(
    INVISIBLE,
    (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A text of several lines is indented, so that none of them can pass for another value. */
function layOut(value: unknown, room: number): string {
  const text = typeof value === "string" && value.trim() ? value : JSON.stringify(value);
  const lines = cutMiddle(text, room).split(/\r?\n/);
  return lines.length === 1 ? ` ${lines[0]}` : lines.map((line) => `\n    ${line}`).join("");
}

/** The end stays, since that is where a statement has its WHERE. */
function cutMiddle(text: string, room: number): string {
  const characters = [...text];
  if (characters.length <= room) {
    return text;
  }
  const half = Math.floor(room / 2);
  const start = characters.slice(0, half).join("");
  const end = characters.slice(-half).join("");
  return `${start} [cut: ${characters.length - 2 * half} characters are not shown] ${end}`;
}
