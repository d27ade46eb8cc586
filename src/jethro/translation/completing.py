"""Finishing a translation that someone has begun to type."""

import unicodedata
from itertools import accumulate

from rapidfuzz.distance import Levenshtein

from jethro.corpus.numbering import Numbering
from jethro.corpus.typed import Typed
from jethro.smt.decoder import MAX_SOURCE_WORDS
from jethro.text.masking import NO_PARTNER
from jethro.text.segmenting import Segment, segments
from jethro.text.terms import folded
from jethro.translation.reading import Line
from jethro.translation.translator import Pipeline
from jethro.translation.writing import Written

# This much of a term or a mask is taken for its start. Letters start many other words too.
_TELLING_LETTERS, _TELLING_SIGNS = 3, 2


def complete(pipeline: Pipeline, line: str, prefix: str) -> list[str]:
    """Distinct whole translations that start with the prefix, best first."""
    count, assembler = pipeline.request.nbest or 1, pipeline.assembler
    texts = []
    for read in pipeline.reader.readings(line, with_rival=False):
        if read.stored and all(read.stored):
            texts.append(assembler.render(read, [], confidence=False).text)
    texts = [text for text in texts if text.startswith(prefix)]
    if len(texts) < count:
        # Paired tags are masks here, since some of them may have been typed.
        texts += _completions(
            pipeline, pipeline.reader.read(line, recalls=True, lifts_tags=False), prefix
        )
    return [*dict.fromkeys(texts)][:count]


def _completions(pipeline: Pipeline, line: Line, prefix: str) -> list[str]:
    searcher, assembler, numbering = (
        pipeline.searcher,
        pipeline.assembler,
        pipeline.assembler.numbering,
    )
    if not line.segments:
        return [prefix]
    start, done, free = 0, 0, []
    if len(line.segments) > 1:
        best = [found[0] for found in searcher.search(line.new_segments)]
        free = assembler.sentences(line, best)
        start, done = _current_sentence(prefix, free, numbering)
    segment = line.segments[done]
    whole = _with_begun_term(prefix, segment)
    typed = _typed(whole[start:], segment, numbering, is_finished=whole != prefix)
    if typed is None:
        return [prefix]
    rest = Line(line.lifted, line.segments[done:], line.stored[done:])
    [hypotheses] = searcher.engine.search(searcher.task([segment], typed), pipeline.request)
    texts = []
    for hypothesis in hypotheses:
        written = assembler.writer.write(hypothesis, segment, line.lifted.text, len(typed))
        texts.append(
            whole + _after(typed, whole, assembler.join(rest, [written, *free[done + 1 :]]))
        )
    return texts


def _current_sentence(prefix: str, free: list[Written], numbering: Numbering) -> tuple[int, int]:
    """Where in the prefix the sentence that is being typed starts, and how many come before it."""
    codec = numbering.target_codec
    tokens = codec.encode(prefix)
    starts = [each.span[0] for each in segments(prefix, tokens, codec, MAX_SOURCE_WORDS)]
    before = [*accumulate((each.text for each in free[:-1]), "{} {}".format, initial="")]
    start = starts[-1] if starts else 0
    head = prefix[:start].strip()
    distances = [Levenshtein.normalized_distance(head, each.strip()) for each in before]
    return start, distances.index(min(distances))


def _with_begun_term(prefix: str, segment: Segment) -> str:
    texts = [token.surface for token in segment.tokens if token.mask]
    texts += [form.text for term in segment.terms for form in term.forms]
    lower = prefix.lower()
    begun = [
        (length, text)
        for text in texts
        for length in range(
            _TELLING_LETTERS if text[0].isalpha() else _TELLING_SIGNS, len(text) + 1
        )
        if lower.endswith(text[:length].lower())
        and not ((before := prefix[:-length][-1:]).isascii() and before.isalnum())
    ]
    # Of those that fit as far, one that is finished needs no more.
    length, text = max(begun, key=lambda each: (each[0], each[0] == len(each[1])), default=(0, ""))
    return prefix + text[length:]


def _typed(text: str, segment: Segment, numbering: Numbering, *, is_finished: bool) -> Typed | None:
    """None if it is longer than any translation of a sentence."""
    words, copies = numbering.target_codec.words(text), {}
    if len(words) > 2 * MAX_SOURCE_WORDS:
        return None
    last = words[-1] if words else ""
    if numbering.masker:
        source = [token.word for token in segment.tokens]
        masked = numbering.masker.mask_pair(source, words)
        partners = zip(segment.tokens, masked.partners, strict=True)
        copies = {at: place for place, (_, at) in enumerate(partners) if at != NO_PARTNER}
        # A term takes the mask off its words.
        words = [
            segment.tokens[copies.pop(at)].word
            if at in copies and not segment.tokens[copies[at]].mask
            else word
            for at, word in enumerate(masked.target)
        ]
    is_begun = (
        not is_finished and words[-1:] == [last] and unicodedata.category(text[-1])[0] in "LMN"
    )
    return (
        Typed(tuple(words[:-1]), copies, folded(last)) if is_begun else Typed(tuple(words), copies)
    )


def _after(typed: Typed, prefix: str, written: Written) -> str:
    """The text that follows what was typed."""
    text, spans, count = written.text, [cell.span for cell in written.cells], len(typed.words)
    if typed.partial:
        word = text[slice(*spans[count])]
        length = next(
            n
            for n in range(len(word) + 1)
            if n == len(word) or len(folded(word[:n])) >= len(typed.partial)
        )
        return text[spans[count][0] + length :]
    if count and not prefix[-1].isspace():
        return text[spans[count - 1][1] :]
    return text[spans[count][0] :] if count < len(spans) else ""
