"""The text of Word and PowerPoint files, whose XML has the same few elements."""

import re
from io import BytesIO
from typing import Any

import docx
import pptx
from docx.oxml.parser import parse_xml

# Properties, text that was moved away, and a second copy of a drawing for older programs.
_SKIPPED = re.compile("Pr$|^(moveFrom|del|Fallback)$")
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_WORD_EXTRAS = ("/footnotes", "/endnotes", "/header", "/footer", "/comments")


def _text_of(element: Any) -> str:
    """A paragraph is a line, and so is a row of a table, with tabs between its cells."""
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if _SKIPPED.search(name):
        return ""

    inside = "".join(map(_text_of, element))
    if name == "tc":
        return re.sub("[\t\n]+", " ", inside.strip()) + "\t"
    return f"{inside}\n" if name in ("p", "tr") else _SIGNS.get(name, inside)


def read_word_file(content: BytesIO) -> str:
    document = docx.Document(content)
    links = document.part.rels.values()
    extras = [link.target_part for link in links if link.reltype.endswith(_WORD_EXTRAS)]
    elements = [parse_xml(part.blob) for part in sorted(extras, key=lambda part: part.partname)]
    return "".join(map(_text_of, [document.element, *elements]))


def read_slides(content: BytesIO) -> list[str]:
    """Each with the speaker's notes."""
    return [
        _text_of(slide.element)
        + (_text_of(slide.notes_slide.element) if slide.has_notes_slide else "")
        for slide in pptx.Presentation(content).slides
    ]
