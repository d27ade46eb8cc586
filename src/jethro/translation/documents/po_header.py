"""A PO file's header: its charset, language and plural forms, and a template's blanks for them."""

import gettext
import re
from functools import cached_property

from babel import UnknownLocaleError
from babel.messages.plurals import get_plural

from jethro.corpus.formats.catalogue import header_fields
from jethro.corpus.formats.original import Edit, Original
from jethro.corpus.formats.po_entries import OPEN_CHARSETS, Entry, write_field
from jethro.text.languages import base_language
from jethro.translation.documents.languages import same_language, warn_of_other_variant

_LANGUAGE_CODE = re.compile(r"[a-zA-Z]{2,3}(?:[_@.-][\w@.-]+)?")
_PLURAL_FORMS = re.compile(r"nplurals\s*=\s*([1-9]\d?)\s*;\s*plural\s*=([^;]+)")
_GETTEXT_DEFAULT = "nplurals=2; plural=(n != 1);"


class Header:
    def __init__(self, file: Original, entries: list[Entry], target: str) -> None:
        self._file = file
        self._entries = entries
        self._target = target
        self._field = next((entry.translations[0] for entry in entries if entry.is_header), None)
        self._offset = self._field.start if self._field else 0
        self._values = header_fields(self._field.value) if self._field else {}

    def check_languages(self, source: str) -> None:
        for name, modelled, direction in (
            ("X-Source-Language", source, "from"),
            ("Language", self._target, "into"),
        ):
            if (code := self._language(name)) and not same_language(code, modelled):
                raise self._file.error(
                    self._offset,
                    f"the file translates {direction} {code}, and the model {direction} "
                    f"{modelled}. Use another model, or correct the header's {name}.",
                )
        if code := self._language("Language"):
            warn_of_other_variant(code, self._target, self._file.place(self._offset))

    @cached_property
    def plural_forms(self) -> list[set[int]]:
        """For each form, the small numbers that choose it."""
        rule = self._stated_plurals or self._usual_plurals()
        try:
            if match := _PLURAL_FORMS.search(rule):
                form_of = gettext.c2py(match[2].strip())
                return [{n for n in range(200) if form_of(n) == i} for i in range(int(match[1]))]
        except (ValueError, ZeroDivisionError):
            pass
        raise self._file.error(
            self._offset, f"Plural-Forms is {rule!r}. Write it like {_GETTEXT_DEFAULT!r}."
        )

    def completion(self) -> list[Edit]:
        """Edits that state what gettext needs to read the translations, where the file does not."""
        values = {}
        if self._values.get("language", "") in ("", "LANGUAGE"):
            values["Language"] = self._target.replace("-", "_")
        charset = self._values.get("content-type", "").partition("charset=")[2]
        if charset.upper() in OPEN_CHARSETS:
            values["Content-Type"] = f"text/plain; charset={_gettext_name(self._file.encoding)}"
        if not self._stated_plurals and (
            "plural-forms" in self._values or any(entry.is_plural for entry in self._entries)
        ):
            values["Plural-Forms"] = self._usual_plurals()
        return self._set(values)

    def _language(self, name: str) -> str:
        """The field's value, if that is a code. Old files have "German" there."""
        value = self._values.get(name.lower(), "")
        return value if _LANGUAGE_CODE.fullmatch(value) else ""

    @property
    def _stated_plurals(self) -> str:
        stated = self._values.get("plural-forms", "")
        return "" if "INTEGER" in stated else stated

    def _usual_plurals(self) -> str:
        if any(each.is_plural and each.translations[0].value for each in self._entries):
            return _GETTEXT_DEFAULT  # The rule that those translations have been read by.
        for code in (self._target.replace("-", "_"), base_language(self._target)):
            try:
                return str(get_plural(code))
            except (UnknownLocaleError, ValueError):
                continue
        return _GETTEXT_DEFAULT

    def _set(self, values: dict[str, str]) -> list[Edit]:
        newline = self._file.newline(self._offset)
        if not self._field:
            text = "".join(f"{name}: {value}\n" for name, value in values.items())
            return [Edit(0, 0, newline.join(['msgid ""', *write_field("msgstr", text), "", ""]))]
        start, end = self._field.start, self._field.end
        edits, added = [], []
        for name, value in values.items():
            # A value may go on in the next string.
            line = re.compile(rf'(?:"|\\n){name}:((?:[^"\\]|"\s*")*)', re.IGNORECASE)
            if match := line.search(self._file.text, start, end):
                edits.append(Edit(*match.span(1), f" {value}"))
            else:
                added.append(f'{newline}"{name}: {value}\\n"')
        if added and self._field.value[-1:] not in ("", "\n"):
            edits.append(Edit(end - 1, end - 1, "\\n"))
        return [*edits, Edit(end, end, "".join(added))]


def _gettext_name(codec: str) -> str:
    return codec.upper().replace("ISO8859", "ISO-8859").replace("EUC_", "EUC-")
