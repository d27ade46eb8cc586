"""Drawing into a PNG file, with fonts that have the letters of any language."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from jethro.files import replacing_bytes

log = logging.getLogger(__name__)

BLUE = "#1f5fbf"
# Matplotlib brings this one along.
_FIRST_FONT = "DejaVu Sans"
_DOTS_AN_INCH = 130


@contextmanager
def drawing(path: Path, size: tuple[float, float], text: str = "") -> Iterator[Figure]:
    """The figure is saved when the block ends. `text` has all that is not ASCII in its labels."""
    # A label such as `$5 or $6` is no formula.
    with rc_context({"font.family": _fonts_for(text), "text.parse_math": False}):
        figure = Figure(size, _DOTS_AN_INCH, layout="constrained")
        yield figure
        with replacing_bytes(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(file, format="png")


def _fonts_for(text: str) -> list[str]:
    missing = {ord(each) for each in text if each.isprintable()}
    names: list[str] = []
    # Matplotlib's own list of fonts lacks any that were installed after it was made.
    for path in [
        font_manager.findfont(_FIRST_FONT),
        *sorted(font_manager.findSystemFonts(), key=_rank),
    ]:
        try:
            font = FT2Font(path)
            if found := {code for code in missing if font.get_char_index(code)}:
                font_manager.fontManager.addfont(path)
        except (RuntimeError, OSError):  # Such as a font of bitmaps.
            continue
        names += [font.family_name] * bool(found)
        if not (missing := missing - found):
            return names or [_FIRST_FONT]
    letters = "".join(map(chr, sorted(missing)[:10]))
    log.warning("No font has %s, so boxes stand for them. Install one, such as Noto Sans.", letters)
    return names or [_FIRST_FONT]


def _rank(path: str) -> tuple[bool, bool, str]:
    return "Sans" not in path, "Regular" not in path, path
