"""What every route shares: the key, the models, and the way to the worker."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import TypeVar

from fastapi import HTTPException, Request

from jethro.batching import batches_within
from jethro.corpus.lines import read_lines
from jethro.errors import InputError
from jethro.memory.glossary import Glossary
from jethro.server.access import Access
from jethro.server.catalogue import Catalogue, Served
from jethro.server.fields import Fields
from jethro.server.worker import MAX_WAITING_CHARACTERS, Order, Worker
from jethro.translation.documents import is_document, translate_document
from jethro.translation.glossaries import glossary_of
from jethro.translation.results import Translation

T = TypeVar("T")

# A long request goes to the worker in parts, between which the short ones get their turn.
_CHARACTERS_A_TURN = 3_000


@dataclass(frozen=True)
class Service:
    catalogue: Catalogue
    access: Access
    worker: Worker = field(default_factory=Worker)

    @asynccontextmanager
    async def serving(self, request: Request, key: str = "api_key") -> AsyncIterator[Fields]:
        """The fields of a request that has the key, and for which there is room."""
        fields = await Fields.of(request)
        self.access.check_key(fields.values.get(key))
        with self.worker.admitting(fields.characters):
            yield fields

    def served(self, fields: Fields) -> Served:
        return self.catalogue.find(
            fields.text("source"), fields.text("target"), fields.text("model", "")
        )[0]

    def glossary(self, fields: Fields) -> Glossary | None:
        return glossary_of(fields.terms("glossary")) or None

    async def call(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self.worker.call(work))

    async def translate(self, order: Order, lines: list[str]) -> list[Translation]:
        results = []
        for turn in batches_within(lines, lambda line: len(line) + 1, _CHARACTERS_A_TURN):
            if len(turn[0]) > _CHARACTERS_A_TURN:
                results.append(await self._translate_long(order, turn[0]))
            else:
                results += await asyncio.wrap_future(self.worker.translate(order, turn))
        return results

    async def _translate_long(self, order: Order, line: str) -> Translation:
        """The model divides it, since tags and alternatives reach across sentences."""
        served, nbest, glossary = order
        turns = await self.call(
            lambda: served.model.translate_in_turns(
                line, _CHARACTERS_A_TURN, nbest=nbest, **served.options(glossary)
            )
        )
        while (translation := await self.call(lambda: next(turns))) is None:
            pass
        return translation

    async def translate_file(self, order: Order, name: str, content: bytes) -> bytes:
        """A document, or a `.txt` file in UTF-8."""
        loop, suffix = asyncio.get_running_loop(), PurePath(name).suffix.lower()
        # The name of the file is the client's, so only a known suffix of it is used.
        if suffix != ".txt" and not is_document(Path(f"file{suffix}")):
            raise InputError(f"{name} must be a PO, XLIFF, HTML, SRT or TXT file.")

        def translate(texts: list[str]) -> list[str]:
            if sum(map(len, texts)) > MAX_WAITING_CHARACTERS:
                raise HTTPException(413, f"A file may have {MAX_WAITING_CHARACTERS:,} characters.")
            results = asyncio.run_coroutine_threadsafe(self.translate(order, texts), loop).result()
            return [each.text for each in results]

        def fill(path: Path) -> bytes:
            path.write_bytes(content)
            if suffix == ".txt":
                return "".join(f"{line}\n" for line in translate(read_lines(path))).encode()
            served = order.served
            return translate_document(path, translate, source=served.source, target=served.target)

        with TemporaryDirectory() as folder:
            try:
                return await asyncio.to_thread(fill, path := Path(folder, f"file{suffix}"))
            except InputError as error:
                raise InputError(str(error).replace(str(path), name)) from None
