// Makes a tool ask first. The template of a tool that changes something, or sends SQL or a request,
// words its own question. Any other tool is wrapped here, so that no tool of the list goes unasked.

const CONFIRM_CALL = /^[ \t]+(await )?\w+\.confirm\(/m;
const WRAPPER = /^(@ask_first\b|export default askFirst\()/m;

type Edit = [find: RegExp, replacement: string];

const TYPESCRIPT_EDITS: Edit[] = [
  [/^(import \{(?: additive,)?)(?= [^;]+ from "\.\.\/mcp\/index\.ts";$)/m, "$1 askFirst,"],
  [
    /^export default (tool\(\{\n.*?^\}\);\n)/ms,
    "const definition = $1\nexport default askFirst(definition);\n",
  ],
];

const PYTHON_EDITS: Edit[] = [
  [/^from \.\.mcp import (?:\(\s+)?(?:[A-Z]\w*(,\s+))+/m, "$&ask_first$1"],
  [/^@tool\(/m, "@ask_first\n$&"],
];

/** Whether a tool's source asks for confirmation. */
export function asksFirst(source: string): boolean {
  return CONFIRM_CALL.test(source) || WRAPPER.test(source);
}

export function withConfirmation(file: string, source: string): string {
  if (asksFirst(source)) return source;
  let text = source;
  for (const [find, replacement] of file.endsWith(".py") ? PYTHON_EDITS : TYPESCRIPT_EDITS) {
    if (!find.test(text)) throw new Error(`${file} cannot be made to ask: nothing matches ${find}`);
    text = text.replace(find, replacement);
  }
  return text;
}
