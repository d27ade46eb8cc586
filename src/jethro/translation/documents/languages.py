"""Whether the languages that a document names are the model's."""

import logging

from jethro.text.languages import base_language, best_matches

log = logging.getLogger(__name__)


def same_language(named: str, modelled: str) -> bool:
    """Region and script aside: a model of `en-GB` reads `en-US` well enough."""
    return bool(best_matches(base_language(modelled), [base_language(named)]))


def warn_of_other_variant(named: str, target: str, place: str) -> None:
    if not best_matches(target, [named]):
        log.warning("%s: the file asks for %s, and the model writes %s.", place, named, target)


def language_tag(code: str) -> str:
    """The code as XML and HTML spell it."""
    return code.replace("_", "-")
