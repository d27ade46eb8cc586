"""Finishing a translation that someone has begun to type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, product

from rapidfuzz.distance import Levenshtein

from jethro.corpus.numbering import Numbering
from jethro.corpus.typed import Typed
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.text.masking import NO_PARTNER
from jethro.text.projection import project, with_tags
from jethro.text.segmenting import Segment
from jethro.text.tags import Lifted, Wrap
from jethro.text.terms import folded
from jethro.translation.reading import Line
from jethro.translation.translator import Pipeline
from jethro.translation.writing import Written

# This many letters of a term or a name are taken for its start, unless they are a word.
_TELLING_LETTERS = 3
# The sentence that is being typed starts at one of the last few of these.
_SENTENCE_START, _STARTS_TRIED = re.compile(r"^|[.!?]\s+|[。！？\n]\s*"), 4


def complete(pipeline: Pipeline, line: str, prefix: str) -> list[str]:
    """Distinct whole translations that start with the prefix, best first."""
    count = pipeline.request.nbest or 1
    [read] = pipeline.reader.readings(line, with_rival=False)
    texts = []
    if read.stored and all(read.stored):
        stored = pipeline.assembler.render(read, [], confidence=False).text
        texts += [stored] * stored.startswith(prefix)
    if len(texts) < count:
        texts += _completions(pipeline, pipeline.reader.read(line, recalls=True), prefix)
    return [*dict.fromkeys(texts)][:count] or [prefix]


def _completions(pipeline: Pipeline, line: Line, prefix: str) -> Iterator[str]:
    searcher, assembler = pipeline.searcher, pipeline.assembler
    if not line.segments:
        return
    tags = [*_tags_of(line.lifted.wraps)]
    free = []
    if len(line.segments) > 1:
        free = assembler.sentences(line, [found[0] for found in searcher.search(line.new_segments)])
    start, done = _current_sentence(_without_tags(prefix, tags)[0], free)
    segment = line.segments[done]
    whole = _with_begun_term(prefix, segment, tags, assembler.numbering)
    bare, typed_tags = _without_tags(whole, tags)
    is_finished = whole != prefix or whole[-1:] != bare[-1:]
    if (typed := _typed(bare[start:], segment, assembler.numbering, is_finished)) is None:
        return

    def finished(written: Written, cut: int) -> str:
        rest = Line(line.lifted, line.segments[done:], line.stored[done:])
        joined = assembler.join(rest, [written, *free[done + 1 :]])
        shift = joined.cells[0].span[0] - written.cells[0].span[0] if written.cells else 0
        return whole + _tagged_from(cut + shift, joined, line.lifted, typed_tags)

    if free and line.stored[done] and free[done].text.startswith(bare[start:]):
        yield finished(free[done], len(bare) - start)
    [hypotheses] = searcher.engine.search(searcher.task([segment], typed), pipeline.request)
    for hypothesis in hypotheses:
        written = assembler.writer.write(hypothesis, segment, line.lifted.text, len(typed))
        yield finished(written, _end_of_typing(typed, bare, written))


def _tags_of(wraps: Sequence[Wrap]) -> Iterator[str]:
    for wrap in wraps:
        yield from (wrap.opening.strip(), *_tags_of(wrap.inner), wrap.closing.strip())


def _without_tags(prefix: str, tags: Sequence[str]) -> tuple[str, Counter[str]]:
    """The prefix without the source's paired tags, and those of them that it had."""
    found: Counter[str] = Counter()
    for tag in tags:
        found[tag] += tag in prefix
        prefix = prefix.replace(tag, "", 1)
    return prefix, found


def _tagged_from(cut: int, written: Written, lifted: Lifted, typed: Counter[str]) -> str:
    """The text from `cut` on, with the tags that are not yet typed. None goes into a begun word."""
    begun = next((cell.span for cell in written.cells if cell.span[0] < cut < cell.span[1]), None)
    first, skipped, tags = begun[1] if begun else cut, typed.copy(), []
    for place, tag in project(lifted, written.cells, len(written.text.rstrip())):
        skipped[tag.strip()] -= 1
        if skipped[tag.strip()] < 0:
            tags.append((max(place, first) - cut, tag))
    return with_tags(written.text[cut:], tags)


def _current_sentence(prefix: str, free: list[Written]) -> tuple[int, int]:
    """Where in the prefix the sentence that is being typed starts, and how many come before it."""
    before = [*accumulate((each.text + " " for each in free), initial="")]

    def edits(choice: tuple[int, int]) -> float:
        """A finished sentence may differ more, since its last sign speaks for it."""
        start, done = choice
        head, tail = prefix[:start], prefix[start:]
        own = free[done].text[: len(tail)]
        return Levenshtein.distance(head, before[done]) / 2 + Levenshtein.distance(tail, own)

    starts = [match.end() for match in _SENTENCE_START.finditer(prefix)][-_STARTS_TRIED:]
    return min(product(starts, range(len(free))), key=edits, default=(0, 0))


def _with_begun_term(
    prefix: str, segment: Segment, tags: Sequence[str], numbering: Numbering
) -> str:
    """A mask, a tag or a term is typed as a whole."""
    texts = Counter([*tags, *(token.surface for token in segment.tokens if token.mask)])
    texts.update(form.text for term in segment.terms for form in term.forms)
    lower = prefix.lower()

    def is_begun(text: str, length: int) -> bool:
        start, before = text[:length].lower(), prefix[:-length][-1:]
        if not lower.endswith(start) or length == len(text):
            return lower.endswith(start)
        if text[0].isalnum() and before.isascii() and before.isalnum():
            return False
        is_vague = length < _TELLING_LETTERS or start in numbering.target_vocabulary
        return not (start.isalpha() and is_vague) and lower.count(text.lower()) < texts[text]

    begun = [(n, text) for text in texts for n in range(1, len(text) + 1) if is_begun(text, n)]
    # Of those that fit as far, one that is finished needs no more.
    length, text = max(begun, key=lambda each: (each[0], each[0] == len(each[1])), default=(0, ""))
    return prefix + text[length:]


def _typed(text: str, segment: Segment, numbering: Numbering, is_finished: bool) -> Typed | None:
    """None if it is longer than any translation of a sentence."""
    words, copies = numbering.target_codec.words(text), {}
    if len(words) > 2 * MAX_SOURCE_WORDS:
        return None
    last = words[-1] if words else ""
    if numbering.masker:
        masked = numbering.masker.mask_pair([token.word for token in segment.tokens], words)
        words = masked.target
        for position, (token, at) in enumerate(zip(segment.tokens, masked.partners, strict=True)):
            if at != NO_PARTNER and token.mask:
                copies[at] = position
            elif at != NO_PARTNER:  # A term takes the mask off its words.
                words[at] = token.word
    if is_finished or words[-1:] != [last] or unicodedata.category(text[-1])[0] not in "LMN":
        return Typed(tuple(words), copies)
    return Typed(tuple(words[:-1]), copies, folded(last))


def _end_of_typing(typed: Typed, prefix: str, written: Written) -> int:
    text, spans, count = written.text, [cell.span for cell in written.cells], len(typed.words)
    if typed.partial:
        start, end = spans[count]
        ends = (at for at in range(start, end) if len(folded(text[start:at])) >= len(typed.partial))
        return next(ends, end)
    if count and not prefix[-1].isspace():
        return spans[count - 1][1]
    return spans[count][0] if count < len(spans) else len(text)
