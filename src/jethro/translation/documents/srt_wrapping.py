"""Breaking a subtitle into lines of about equal width."""

from itertools import accumulate

import regex

# Chinese and Japanese break between any two characters, but not inside their punctuation.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\uff01-\uff60]"
_BREAK = regex.compile(
    rf"(?<=\S) +(?=\S)|(?<={UNSPACED})(?<![\p{{Ps}}\p{{Pi}}])(?={UNSPACED})(?![\p{{P}}\p{{Lm}}])"
)
_WIDE = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")
_PUNCTUATION = regex.compile(r"\p{Terminal_Punctuation}")
_PUNCTUATION_BONUS = 6  # Columns of imbalance that a break after a clause is worth.


def wrap(parts: list[tuple[str, bool]], line_count: int) -> list[str]:
    """Up to `line_count` lines. Each part is a string and whether it is text, not a tag."""
    whole = "".join(part for part, _ in parts)
    # Where in the whole each character of text stands.
    places: list[int] = []
    for (part, is_text), end in zip(parts, accumulate(len(part) for part, _ in parts), strict=True):
        places += range(end - len(part), end) if is_text else ()
    text = "".join(whole[at] for at in places)
    columns = [0, *accumulate(2 if _WIDE.match(character) else 1 for character in text)]
    breaks = [match.end() for match in _BREAK.finditer(text)]

    def cost(at: int, goal: float) -> float:
        after_clause = _PUNCTUATION.match(text[max(at - 2, 0) : at].rstrip()[-1:])
        return abs(columns[at] - goal) - _PUNCTUATION_BONUS * bool(after_clause)

    cuts = [0]
    for number in range(1, line_count):
        if not breaks:
            break
        goal = columns[-1] * number / line_count
        _, best = min((cost(at, goal), at) for at in breaks)
        # An opening tag goes down with its word.
        cuts.append(places[best - 1] + 1 if text[best - 1] == " " else places[best])
        breaks = [at for at in breaks if at > best]
    return [whole[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]
