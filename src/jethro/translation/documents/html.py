"""Translating the text of an HTML page, and the attributes that a reader sees or hears."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from jethro.corpus.formats.original import Edit, Original
from jethro.translation.documents.attributes import Attribute
from jethro.translation.documents.html_passages import find_passages, has_words, plain_text
from jethro.translation.documents.html_tokens import Element, names, tokenize
from jethro.translation.documents.inline import Code, joined, render
from jethro.translation.documents.job import Filled, Job
from jethro.translation.documents.languages import language_tag, same_language
from jethro.translation.documents.segments import Segment, translate_segments
from jethro.translation.documents.xml_tree import declared_encoding, escape

_READABLE = names("alt aria-description aria-label aria-placeholder placeholder title")
_READABLE_ON = {"optgroup": "label", "option": "label", "track": "label", "th": "abbr"}
_READABLE_META = names(
    "description keywords og:description og:title twitter:description twitter:title"
)
_META_CHARSET = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.DOTALL
)
# Browsers read these labels as the wider encodings, and pages rely on it.
_BROWSER_ENCODINGS = {
    **dict.fromkeys(("ascii", "us-ascii", "iso-8859-1", "latin1"), "cp1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("euc-kr", "ks_c_5601-1987"), "cp949"),
    **dict.fromkeys(("tis-620", "windows-874"), "cp874"),
    **dict.fromkeys(("utf-16", "unicode"), "utf-8"),
}
_REFERENCE = re.compile(r"&#?\w+;")


def fill(job: Job) -> Filled:
    file = Original.read(job.path, job.encoding, _declared_encoding)
    tokens = list(tokenize(file))

    def is_open(element: Element) -> bool:
        in_source = not element.language or same_language(element.language, job.source)
        return element.may_translate and in_source

    def is_wanted(element: Element) -> bool:
        return is_open(element) and not element.is_verbatim

    elements = [token.element for token in tokens if token.kind in ("start", "void")]
    opened = [element for element in elements if is_open(element) and not element.in_verbatim]
    labels = [label for element in opened for label in _readable_attributes(element)]
    passages = sorted(find_passages(tokens, file, is_wanted), key=lambda passage: passage.start)
    if not labels and not passages:
        _check_language(elements, file, job)
    segments = [Segment(label.value_start, [plain_text(label.raw)]) for label in labels]
    segments += [Segment(passage.start, passage.pieces) for passage in passages]
    translations = translate_segments(segments, job.translate, file)

    in_tags = [
        label.set_to(render(pieces, _escaper(label.raw), str))
        for label, pieces in zip(labels, translations, strict=False)
        if pieces != [plain_text(label.raw)]
    ]
    in_tags += _relabel(list(filter(is_wanted, elements)), job.target) if segments else []
    in_tags.sort()
    moved: set[Edit] = set()

    def markup(code: Code) -> str:
        """An inline tag takes its translated attributes along."""
        own = in_tags[bisect_left(in_tags, (code.start,)) : bisect_left(in_tags, (code.end,))]
        moved.update(own)
        return file.edited(own, code.start, code.end)

    edits = [
        Edit(start, end, render(pieces, _escaper(file.text[start:end]), markup))
        for (start, end, source), pieces in zip(passages, translations[len(labels) :], strict=True)
        if pieces != joined(source)
    ]
    edits += [edit for edit in in_tags if edit not in moved]
    left = sum(
        kind == "text" and not is_wanted(element) and has_words(file.text[start:end])
        for kind, start, end, element in tokens
    )
    return Filled(file.encode(file.edited(edits), "xmlcharrefreplace"), len(segments), left)


def _declared_encoding(data: bytes) -> str | None:
    labels = (match[1].decode().lower() for match in _META_CHARSET.finditer(data) if match[1])
    label = next(labels, None)
    return _BROWSER_ENCODINGS.get(label, label) if label else declared_encoding(data)


def _readable_attributes(element: Element) -> Iterator[Attribute]:
    if element.name in ("link", "script", "style"):  # Their titles name sets of styles.
        return
    own = _READABLE_ON.get(element.name)
    if element.name == "meta":
        is_readable = (element.get("name") or element.get("property")).lower() in _READABLE_META
        own = "content" if is_readable else None
    elif element.name == "input":
        kind = element.get("type").lower()
        # A submit button that has a name sends its value to the server.
        is_label = kind in ("button", "reset") or (kind == "submit" and not element.get("name"))
        own = "value" if is_label else None
    for name, attribute in reversed(element.attributes.items()):
        if (name in _READABLE or name == own) and has_words(element.get(name)):
            yield attribute


def _relabel(translated: list[Element], target: str) -> list[Edit]:
    return [
        element.attributes[name].set_to(language_tag(target))
        for element in translated
        for name in ("lang", "xml:lang")
        if element.get(name)
    ]


def _check_language(elements: list[Element], file: Original, job: Job) -> None:
    page = next((element for element in elements if element.language), None)
    if page and not same_language(page.language, job.source):
        raise file.error(
            next(iter(page.attributes.values())).value_start,
            f"the page is in {page.language}, and the model translates from {job.source}. "
            "Use another model, or correct the lang attribute.",
        )


def _escaper(raw: str) -> Callable[[str], str]:
    """Escapes text, and spells `&nbsp;` or `&copy;` as the source did."""
    meanings = {html.unescape(reference): reference for reference in _REFERENCE.findall(raw)}
    spellings = {
        ord(character): reference
        for character, reference in meanings.items()
        if len(character) == 1 and not character.isascii()
    }
    return lambda text: escape(text).translate(spellings)
