"""A request's fields, from its query string, its form or its JSON."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile

from jethro.errors import InputError
from jethro.server.access import MAX_BODY_BYTES

MAX_CHARACTERS, MAX_TEXTS = 100_000, 1_000


@dataclass(frozen=True)
class Fields:
    values: Mapping[str, object]

    @classmethod
    async def of(cls, request: Request) -> "Fields":
        values: dict[str, object] = dict(request.query_params)
        if "json" not in request.headers.get("content-type", "").lower():
            async with request.form(max_files=1, max_part_size=MAX_BODY_BYTES) as form:
                for name, value in form.items():
                    if isinstance(value, UploadFile):
                        values[name] = value.filename or "", await value.read()
                    else:
                        values[name] = value
        elif body := await request.body():
            try:
                values |= json.loads(body).items()
                json.dumps(values, ensure_ascii=False).encode()  # It refuses half a character.
            except (ValueError, AttributeError, RecursionError):
                raise InputError("The body must be a JSON object, in UTF-8.") from None
        return cls(values)

    @property
    def characters(self) -> int:
        """Roughly how much there is to do. A file is mostly markup, and is translated in turns."""
        sizes = (len(v[1] if isinstance(v, tuple) else str(v)) for v in self.values.values())
        return min(sum(sizes), MAX_CHARACTERS)

    def text(self, name: str, default: str | None = None) -> str:
        """Without a default, it may be neither missing nor empty."""
        value = self.values.get(name)
        if value in (None, "") and default is not None:
            return default
        if not isinstance(value, str) or not value:
            raise InputError(f"The field {name} must hold some text.")
        return _within_limits([value])[0]

    def texts(self, name: str) -> list[str]:
        """One, or a list of them."""
        value = self.values.get(name)
        if not isinstance(value, list):
            return [self.text(name)]
        if not value or not all(isinstance(each, str) for each in value):
            raise InputError(f"The field {name} must hold some text, or a list of texts.")
        return _within_limits(value)

    def count(self, name: str, default: int, most: int) -> int:
        value = self.values.get(name)
        digits = str(default if value in (None, "") else value)
        if not (digits.isascii() and digits.isdigit() and len(digits) < 10 and int(digits) <= most):
            raise InputError(f"The field {name} must be a whole number from 0 to {most}.")
        return int(digits)

    def file(self, name: str) -> tuple[str, bytes]:
        """Its name and its content."""
        if not isinstance(value := self.values.get(name), tuple):
            raise InputError(f"The field {name} must be a file, sent as multipart/form-data.")
        return value

    def terms(self, name: str) -> dict[str, str | list[str]]:
        value = self.values.get(name) or {}
        if not isinstance(value, dict) or not all(
            isinstance(forms, str | list) and all(isinstance(form, str) for form in forms)
            for forms in value.values()
        ):
            raise InputError(f"The field {name} must map each term to a text, or a list of them.")
        return value


def _within_limits(texts: list[str]) -> list[str]:
    if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_CHARACTERS:
        raise HTTPException(
            413,
            f"A request may have {MAX_TEXTS:,} texts, and {MAX_CHARACTERS:,} characters in all.",
        )
    return texts
