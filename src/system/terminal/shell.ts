/** A command line for a person to paste: sh on macOS and Linux, PowerShell on Windows. */
export function commandLine(words: string[], platform: NodeJS.Platform = process.platform): string {
  if (platform !== "win32") {
    return words
      .map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : singleQuoted(word, "'\\''")))
      .join(" ");
  }
  // PowerShell reads a bare comma as an array, drops a bare --, and ends a string at a curly quote.
  const line = words
    .map((word) =>
      /^[\w+=:./\\-]+$/.test(word) && word !== "--"
        ? word
        : singleQuoted(word.replace(/[\u2018-\u201b]/g, "$&$&"), "''"),
    )
    .join(" ");
  return line.startsWith("'") ? `& ${line}` : line;
}

function singleQuoted(word: string, escapedQuote: string): string {
  return `'${word.replaceAll("'", () => escapedQuote)}'`;
}
