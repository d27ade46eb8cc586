"""What gettext's PO and MO files share: messages, a header, and how they become pairs."""

import gettext
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jethro.corpus.collecting import Collector, MissingLanguageError
from jethro.corpus.lines import uncompressed
from jethro.corpus.pairs import Pair
from jethro.errors import InputError
from jethro.text.languages import best_matches, is_common_code

logger = logging.getLogger(__name__)

_PLURAL_RULE = re.compile(r"\bplural\s*=([^;]+)")


@dataclass(slots=True)
class Message:
    # The line of its `msgid` in a PO file, or its number in an MO file.
    place: int
    original: str = ""
    plural: str | None = None
    context: str | None = None
    # One, or one for each plural form.
    translations: list[str] = field(default_factory=list)
    fuzzy: bool = False
    obsolete: bool = False

    @property
    def is_header(self) -> bool:
        return not self.original and self.context is None and not self.obsolete


def header_fields(text: str) -> dict[str, str]:
    """By their names in lower case."""
    fields = (line.partition(":") for line in text.split("\n"))
    return {name.strip().lower(): value.strip() for name, _, value in fields}


def singular_form(header: dict[str, str]) -> int:
    """Which plural form is for one thing. In Arabic, the first is for none."""
    rule = _PLURAL_RULE.search(header.get("plural-forms", ""))
    try:
        return gettext.c2py(rule[1])(1) if rule else 0
    except (ValueError, ZeroDivisionError):  # Templates say `plural=EXPRESSION`.
        return 0


def add_messages(messages: Sequence[Message], path: Path, into: Collector) -> None:
    header = header_fields(next((m.translations[0] for m in messages if m.is_header), ""))
    name = into.name_of(path)
    sides = into.sides_among(_languages_of(path, header, into))
    if not sides:
        into.skip("being a file that lacks one of the languages", name)
        return
    singular = singular_form(header)
    for message in messages:
        origin = f"{name}:{message.place}"
        if message.is_header:
            continue
        if message.obsolete or message.fuzzy:
            into.skip("being obsolete" if message.obsolete else "being fuzzy", origin)
            continue
        for texts in _wordings(message, singular):
            if all(text.strip() for text in texts):
                into.add(Pair(texts[sides.source], texts[sides.target], origin), sides)
            else:
                into.skip("being untranslated", origin)


def _wordings(message: Message, singular: int) -> list[tuple[str, str]]:
    """Each original with each translation that stands for it."""
    forms = message.translations
    if message.plural is None:
        return [(message.original, forms[0])]
    if len(forms) == 1:
        return [(message.original, forms[0]), (message.plural, forms[0])]
    return [
        (message.original if at == singular else message.plural, form)
        for at, form in enumerate(forms)
    ]


def _languages_of(path: Path, header: dict[str, str], into: Collector) -> tuple[str, str]:
    """The codes of the originals and the translations. Originals are English by convention."""
    original = header.get("x-source-language", "")
    translation = header.get("language") or _language_in(path)
    if not translation:
        original = original or "en"
        if not (translation := into.partner_of(original)):
            raise InputError(
                f"{path} does not say which language it translates into. "
                'Add a line such as "Language: zh_CN\\n" to its header.'
            )
        logger.warning("%s names no language: reading its translations as '%s'", path, translation)
    return original or _unnamed_original(path, translation, into), translation


def _unnamed_original(path: Path, translation: str, into: Collector) -> str:
    partner = into.partner_of(translation)
    if not partner or best_matches("en", [partner]):
        return partner or "en"
    # In a folder, a catalogue into English is more likely the en_GB of an English program.
    if best_matches("en", [translation]) and path == into.corpus:
        logger.warning("%s translates into English: reading its msgids as '%s'", path, partner)
        return partner
    raise MissingLanguageError(
        f"{path} translates en into {translation}. If its msgids are in '{partner}', "
        f'add the line "X-Source-Language: {partner}\\n" to its header.'
    )


def _language_in(path: Path) -> str:
    """The code in `zh_CN/LC_MESSAGES/app.po`, `zh_CN.po`, `app.zh_CN.po` or `zh_CN/app.po`."""
    folder = path.absolute().parent
    if folder.name == "LC_MESSAGES":
        return folder.parent.name
    names = uncompressed(path).stem.rpartition(".")[2], folder.name
    return next(filter(is_common_code, names), "")
