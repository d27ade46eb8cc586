"""What LibreTranslate's API has no call for. The fields are named as it names them."""

from dataclasses import asdict

from fastapi import APIRouter, HTTPException, Request

from jethro.server.service import Service
from jethro.translation.model import MAX_EXPLAINED_CHARACTERS

_MAX_LISTED = 20


def routes(service: Service) -> APIRouter:
    router = APIRouter()

    @router.post("/models")
    async def models(request: Request) -> list[dict[str, str]]:
        async with service.serving(request):
            found = service.catalogue.models
        return [{"model": each.tag, "source": each.source, "target": each.target} for each in found]

    @router.post("/explain")
    async def explain(request: Request) -> dict[str, object]:
        async with service.serving(request) as fields:
            served, line = service.served(fields), _short(fields.text("q"))
            glossary = service.glossary(fields)
            examples = fields.count("examples", 2, _MAX_LISTED)
            explanation = await service.call(
                lambda: served.model.explain(line, examples=examples, **served.options(glossary))
            )
        return asdict(explanation)

    @router.post("/complete")
    async def complete(request: Request) -> dict[str, list[str]]:
        async with service.serving(request) as fields:
            served, line = service.served(fields), _short(fields.text("q"))
            glossary = service.glossary(fields)
            prefix = _short(fields.text("prefix", ""))
            nbest = 1 + fields.count("alternatives", 0, _MAX_LISTED)
            completions = await service.call(
                lambda: served.model.complete(line, prefix, nbest=nbest, **served.options(glossary))
            )
        return {"completions": completions}

    @router.post("/taught")
    async def taught(request: Request) -> list[dict[str, str]]:
        async with service.serving(request) as fields:
            served = service.served(fields)
            pairs = await service.call(lambda: served.model.taught)
        return [{"q": pair.source, "s": pair.target} for pair in pairs]

    @router.post("/forget")
    async def forget(request: Request) -> dict[str, int]:
        async with service.serving(request) as fields:
            served, sources = service.served(fields), fields.texts("q")
            return {"forgotten": await service.call(lambda: served.model.forget(sources))}

    return router


def _short(text: str) -> str:
    """These calls hold the worker until they are done."""
    if len(text) > MAX_EXPLAINED_CHARACTERS:
        raise HTTPException(413, f"This call takes {MAX_EXPLAINED_CHARACTERS:,} characters.")
    return text
