// The text of Word and PowerPoint files, which are archives of XML with the same few elements.
import { posix } from "node:path";
import { DOMParser, type Element, onErrorStopParsing } from "@xmldom/xmldom";
import { unzipSync } from "fflate";

/** Properties, text that was moved away, and a second copy of a drawing for older programs. */
const SKIPPED = /Pr$|^(moveFrom|del|Fallback)$/;
const SIGNS: Record<string, string> = { tab: "\t", br: "\n", cr: "\n", noBreakHyphen: "-" };
const WORD_EXTRAS = /\/(footnotes|endnotes|header|footer|comments)$/;

interface Link {
  id: string | null;
  type: string;
  part: string;
}

class Archive {
  readonly #parts: Record<string, Uint8Array>;

  constructor(bytes: Uint8Array) {
    this.#parts = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
  }

  read(part: string): Element {
    const xml = new TextDecoder().decode(this.#parts[part]);
    const parser = new DOMParser({ onError: onErrorStopParsing });
    const root = parser.parseFromString(xml, "text/xml").documentElement;
    if (!root) {
      throw new Error(`${part} is empty`);
    }
    return root;
  }

  /** The parts that this one refers to. The archive itself is the part without a name. */
  linksOf(part: string): Link[] {
    const folder = posix.dirname(part);
    const list = posix.join(folder, "_rels", `${posix.basename(part)}.rels`);
    return (this.#parts[list] ? [...this.read(list).children] : []).map((link) => ({
      id: link.getAttribute("Id"),
      type: link.getAttribute("Type") ?? "",
      part: posix.resolve("/", folder, link.getAttribute("Target") ?? "").slice(1),
    }));
  }

  get mainPart(): string {
    return this.linksOf("").find(({ type }) => type.endsWith("/officeDocument"))?.part ?? "";
  }
}

/** A paragraph is a line, and so is a row of a table, with tabs between its cells. */
function textOf(element: Element): string {
  const name = element.localName ?? "";
  if (name === "t") {
    return element.textContent ?? "";
  }
  if (SKIPPED.test(name)) {
    return "";
  }

  const inside = [...element.children].map(textOf).join("");
  if (name === "tc") {
    return `${inside.trim().replace(/[\t\n]+/g, " ")}\t`;
  }
  return name === "p" || name === "tr" ? `${inside}\n` : (SIGNS[name] ?? inside);
}

export function readWordFile(bytes: Uint8Array): string {
  const archive = new Archive(bytes);
  const { mainPart } = archive;
  const extras = archive.linksOf(mainPart).filter(({ type }) => WORD_EXTRAS.test(type));
  const parts = [mainPart, ...extras.map(({ part }) => part).sort()];
  return parts.map((part) => textOf(archive.read(part))).join("");
}

/** Each with the speaker's notes. */
export function readSlides(bytes: Uint8Array): string[] {
  const archive = new Archive(bytes);
  const links = archive.linksOf(archive.mainPart);
  const list = [...archive.read(archive.mainPart).children].find(
    ({ localName }) => localName === "sldIdLst",
  );

  return [...(list?.children ?? [])].map((listed) => {
    const slide = links.find(({ id }) => id === listed.getAttribute("r:id"))?.part ?? "";
    const notes = archive.linksOf(slide).filter(({ type }) => type.endsWith("/notesSlide"));
    return [slide, ...notes.map(({ part }) => part)]
      .map((part) => textOf(archive.read(part)))
      .join("");
  });
}
