"""Translation memories in TMX 1.1 to 1.4."""

from pathlib import Path

from jethro.corpus.collecting import Collector
from jethro.corpus.formats.segments import add_segments
from jethro.corpus.formats.xml_units import Element, language_of, place_of, stream_units


def read_tmx(path: Path, into: Collector) -> None:
    name = into.name_of(path)
    for number, unit in enumerate(stream_units(path, ["tmx"], {"tu"}), start=1):
        variants = list(unit.iterchildren("{*}tuv"))
        codes = tuple(map(language_of, variants))
        if not (sides := into.sides_among(codes)):
            reason = "lacking one of the languages" if all(codes) else "a <tuv> with no language"
            into.skip(reason, f"{name}:{place_of(unit, unit, str(number))}")
            continue
        # A unit may hold several wordings in one language.
        sources, targets = (
            [_segment_of(tuv) for tuv, code in zip(variants, codes, strict=True) if code == side]
            for side in sides.codes
        )
        wordings = [(sources[0], target) for target in targets]
        wordings += [(source, targets[0]) for source in sources[1:]]
        for source, target in wordings:
            origin = f"{name}:{place_of(unit if source is None else source, unit, str(number))}"
            if source is None or target is None:
                into.skip("a <tuv> without exactly one <seg>", origin)
            else:
                add_segments(source, target, sides, origin, into)


def _segment_of(variant: Element) -> Element | None:
    segments = list(variant.iterchildren("{*}seg"))
    return segments[0] if len(segments) == 1 else None
