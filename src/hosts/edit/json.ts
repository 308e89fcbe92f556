// jsonc-parser finds the places. Its own modify() is not used: it reformats the neighbouring
// server and moves that server's comment.
import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import type { Value } from "../table.ts";
import {
  appendLines,
  type Editor,
  type Keys,
  lineBreakOf,
  lineStart,
  nest,
  problemAt,
  splice,
} from "./editor.ts";

const endOf = (node: Node): number => node.offset + node.length;

/** The deepest value on the way to `keys`, and the keys that are left. The last duplicate wins. */
function descend(node: Node, keys: Keys): { node: Node; rest: Keys } {
  const property = node.children?.findLast((each) => each.children?.[0]?.value === keys[0]);
  const value = property?.children?.[1];
  return value ? descend(value, keys.slice(1)) : { node, rest: keys };
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === "," ? offset : undefined;
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, offset), offset))?.[0] ?? "";
}

function indentUnit(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
}

function expanded(text: string, value: Value, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineBreakOf(text) + indent);
}

function isMultiline(text: string, node: Node): boolean {
  return /[\r\n]/.test(text.slice(node.offset, endOf(node)));
}

function addProperty(text: string, object: Node, key: string, value: Value): string {
  const last = object.children?.at(-1);
  const eol = lineBreakOf(text);
  const outer = indentAt(text, object.offset);
  const lastIndent = last ? indentAt(text, last.offset) : "";
  const onOwnLine = last && lineStart(text, last.offset) > object.offset;
  const indent = onOwnLine ? lastIndent : outer + indentUnit(text);
  const multiline = isMultiline(text, object);
  const property =
    last && !multiline
      ? ` ${JSON.stringify(key)}: ${JSON.stringify(value)}`
      : `${eol}${indent}${JSON.stringify(key)}: ${expanded(text, value, indent)}`;
  // After any comments, so that each stays with what it describes.
  let at = text.slice(0, endOf(object) - 1).trimEnd().length;
  if (multiline) at += /^[ \t]+(?=[\r\n])/.exec(text.slice(at))?.[0].length ?? 0;
  if (!last) return splice(text, at, at, multiline ? property : property + eol + outer);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${property},`);
  return splice(splice(text, at, at, property), endOf(last), endOf(last), ",");
}

function removeProperty(text: string, object: Node, property: Node): string {
  const siblings = object.children ?? [];
  const ownComma = commaAfter(text, property);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  let [before, after] = [rest.slice(0, property.offset), rest.slice(endOf(property))];
  const ownsLine = /^[ \t]*$/.test(before.slice(lineStart(before, before.length)));
  if (!ownsLine) before = before.replace(/ $/, "");
  else if (/^[ \t]*[\r\n]/.test(after)) before = before.replace(/(\r\n?|\n)[ \t]*$/, "");
  else after = after.trimStart();
  if (before.trimEnd().length === object.offset + 1 && /^\s*\}/.test(after)) {
    return before.trimEnd() + after.trimStart();
  }
  const previous = siblings[siblings.indexOf(property) - 1];
  const spareComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return (spareComma === undefined ? before : splice(before, spareComma, spareComma + 1)) + after;
}

export function hasComments(text: string): boolean {
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  return errors.some(({ error }) => printParseErrorCode(error) === "InvalidCommentToken");
}

export function jsonEditor(allowTrailingComma: boolean): Editor {
  const tree = (text: string): Node | undefined => {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma, allowEmptyContent: true });
    const [first] = errors;
    if (!first) return root;
    const reason =
      text.slice(0, first.offset).trimEnd().endsWith(",") && /[}\]]/.test(text.charAt(first.offset))
        ? "the comma before this bracket is not allowed"
        : printParseErrorCode(first.error)
            .replace(/\B[A-Z]/g, " $&")
            .toLowerCase();
    throw problemAt(text, first.offset, reason);
  };
  return {
    parse(text) {
      const root = tree(text);
      return root && getNodeValue(root);
    },
    set(text, keys, value) {
      const root = tree(text);
      if (!root) return appendLines(text, [expanded(text, nest(keys, value), "")]);
      const { node, rest } = descend(root, keys);
      const [key, ...inner] = rest;
      if (key !== undefined && node.type === "object") {
        return addProperty(text, node, key, nest(inner, value));
      }
      const replacement = expanded(text, nest(rest, value), indentAt(text, node.offset));
      return splice(text, node.offset, endOf(node), replacement);
    },
    remove(text, keys) {
      const root = tree(text);
      const property = root && descend(root, keys).node.parent;
      return property?.parent ? removeProperty(text, property.parent, property) : text;
    },
  };
}
