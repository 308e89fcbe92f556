// A field's pattern must mean the same to JavaScript and to Python, as both may open one store.

/** Each escape is matched whole, so that the second half of `\\` never starts another. */
const TOKENS = /\\u\{|\\.|\(\?<|\(\?[a-z-]|\[\^?\]/gs;
const NOT_IN_BOTH = /^(\\[pPkc]|\\u\{|\(|\[)/;

export function patternProblem(pattern: string): string | undefined {
  try {
    new RegExp(pattern, "u");
  } catch (error) {
    const reason = (error as Error).message.split(": ").at(-1);
    return `is not a regular expression (${reason}); correct it`;
  }
  const foreign = pattern.match(TOKENS)?.find((token) => NOT_IN_BOTH.test(token));
  return foreign && `uses ${foreign}, which Python reads differently; write it without that`;
}
