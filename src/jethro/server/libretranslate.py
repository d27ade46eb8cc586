"""The calls of LibreTranslate's API."""

import codecs
import secrets
import time
from collections import defaultdict
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Request, Response

from jethro.errors import InputError
from jethro.server.catalogue import Served
from jethro.server.fields import Fields
from jethro.server.service import Service
from jethro.server.worker import Order

_MAX_ALTERNATIVES = 20
# A translated file is held in memory for this long, or until this many newer ones are.
_FILE_SECONDS, _FILES = 1800, 50


class _File(NamedTuple):
    name: str
    content: bytes
    expires: float


def routes(service: Service) -> APIRouter:
    router, files = APIRouter(), dict[str, _File]()

    @router.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @router.get("/languages")
    async def languages() -> list[dict[str, object]]:
        return service.catalogue.languages()

    @router.post("/translate")
    async def translate(request: Request) -> dict[str, object]:
        async with service.serving(request) as fields:
            replies = await _translate(service, fields)
        if isinstance(fields.values["q"], list):
            return {name: [reply[name] for reply in replies] for name in replies[0]}
        return replies[0]

    @router.post("/detect")
    async def detect(request: Request) -> list[dict[str, object]]:
        async with service.serving(request) as fields:
            text = fields.text("q")
            ranked = await service.call(lambda: _ranked(service.catalogue.models, text))
        best = {served.source: detection for served, detection in reversed(ranked)}
        return [detection for served, detection in ranked if best[served.source] is detection]

    @router.post("/suggest")
    async def suggest(request: Request) -> dict[str, bool]:
        async with service.serving(request) as fields:
            source, target = fields.text("q"), fields.text("s")
            [(served, _)] = await _choose(service, fields, [source])
            await service.call(lambda: served.model.learn(source, target))
        return {"success": True}

    @router.post("/translate_file")
    async def translate_file(request: Request) -> dict[str, str]:
        async with service.serving(request) as fields:
            name, content = fields.file("file")
            [(served, _)] = await _choose(service, fields, [content.decode(errors="ignore")])
            filled = await service.translate_file(Order(served), name, content)
        token, now = secrets.token_urlsafe(), time.monotonic()
        files[token] = _File(PurePath(name).name, filled, now + _FILE_SECONDS)
        for old, file in [*files.items()]:
            if len(files) > _FILES or file.expires < now:
                del files[old]
        return {"translatedFileUrl": str(request.url_for("download_file", token=token))}

    @router.get("/download_file/{token}")
    async def download_file(token: str) -> Response:
        if token not in files or files[token].expires < time.monotonic():
            raise HTTPException(404, "There is no such file, or it has expired.")
        name, content, _ = files[token]
        disposition = {
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"
        }
        return Response(content, media_type="application/octet-stream", headers=disposition)

    return router


async def _translate(service: Service, fields: Fields) -> list[dict[str, object]]:
    texts, markup = fields.texts("q"), fields.text("format", "text").lower()
    wanted, glossary = fields.count("alternatives", 0, _MAX_ALTERNATIVES), service.glossary(fields)
    if markup not in ("text", "html"):
        raise InputError("The field format must be text or html.")
    chosen, rows_of = await _choose(service, fields, texts), defaultdict(list)
    nbest = wanted + 1 if wanted and markup == "text" else None
    for row, (served, _) in enumerate(chosen):
        rows_of[Order(served, nbest, glossary)].append(row)
    found: dict[int, list[str]] = {}
    for order, rows in rows_of.items():
        if markup == "html":
            found |= {row: [await _translate_html(service, order, texts[row])] for row in rows}
            continue
        results = await service.translate(order, [texts[row] for row in rows])
        for row, result in zip(rows, results, strict=True):
            found[row] = [each.text for each in result.alternatives or [result]]
    return [
        {"translatedText": found[row][0]}
        | ({"detectedLanguage": detection} if detection else {})
        | ({"alternatives": [*filter(None, found[row][1:])]} if wanted else {})
        for row, (_, detection) in enumerate(chosen)
    ]


async def _translate_html(service: Service, order: Order, text: str) -> str:
    # The mark overrules any encoding that the text declares.
    filled = await service.translate_file(order, "q.html", codecs.BOM_UTF8 + text.encode())
    return filled.decode("utf-8-sig")


async def _choose(
    service: Service, fields: Fields, texts: list[str]
) -> list[tuple[Served, dict[str, object]]]:
    """The model for each text and, if its language was to be detected, how that came out."""
    if fields.text("source").lower() != "auto":
        return [(service.served(fields), {})] * len(texts)
    models = service.catalogue.find(None, fields.text("target"), fields.text("model", ""))
    return await service.call(lambda: [_ranked(models, text)[0] for text in texts])


def _ranked(models: list[Served], text: str) -> list[tuple[Served, dict[str, object]]]:
    confidences = {served: round(100 * served.familiarity(text)) for served in models}
    return [
        (served, {"confidence": confidences[served], "language": served.source})
        for served in sorted(models, key=lambda served: -confidences[served])
    ]
