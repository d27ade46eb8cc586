"""The calls of OPUS-CAT's engine that its plug-ins make."""

from fastapi import APIRouter, Request

from jethro.server.service import Service
from jethro.server.worker import Order


def routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/MTRestService")

    @router.get("/TranslateJson")
    async def translate(request: Request) -> dict[str, str]:
        async with service.serving(request, key="tokenCode") as fields:
            languages = fields.text("srcLangCode"), fields.text("trgLangCode")
            served, *_ = service.catalogue.find(*languages, fields.text("modelTag", ""))
            [result] = await service.translate(Order(served), [fields.text("input", "")])
        return {"translation": result.text}

    # OmegaT tests its connection with this.
    @router.get("/ListSupportedLanguagePairs")
    async def pairs() -> list[str]:
        return [*dict.fromkeys(f"{each.source}-{each.target}" for each in service.catalogue.models)]

    return router
