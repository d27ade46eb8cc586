"""The regular expressions of tokens. Every one runs in linear time."""

import re

from jethro.text.tokens import Mask

HAN = r"\p{Script=Han}"
# Scripts that put no spaces between words.
_KANA = r"[\p{Script=Hiragana}\p{Script=Katakana}ーｰﾞﾟ]"
_SOUTH_EAST_ASIAN = r"[[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]&&\p{L}]"
UNSPACED = f"[{HAN}{_KANA}{_SOUTH_EAST_ASIAN}]"
# Korean joins its endings to numbers and to foreign words, which must come apart from them.
_HANGUL = r"\p{Script=Hangul}"
# Zero-width joiners and soft hyphens belong to the spelling of a word.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d\xad]--[{UNSPACED}{_HANGUL}]]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_IN_LINE = r"[^\p{Cc}\u2028\u2029]"
_MODIFIERS = r"[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_JOINED = rf"{_MODIFIERS}(?:\u200d\p{{Extended_Pictographic}}{_MODIFIERS})*+"

_SWITCH = r"checked|disabled|download|hidden|readonly|required|selected|\w++-[\w-]++"
# Words in angle brackets are prose, unless one is given a value or is a placeholder.
_ATTRIBUTES = rf"\s(?=[^<>]*?(?:\w\s?=|[%{{]))[^<>]++|(?:[ ](?:{_SWITCH}))*+[ ]?/?"
_BB_CODE = r"\[/?(?:[bisu]|url|color|size|quote)(?:=[^\s\[\]]++)?\]"
_TAG = rf"</?[A-Za-z][A-Za-z0-9_:.-]*+(?:{_ATTRIBUTES})>|</?\d{{1,3}}/?>|<!--[^<>]*+>|{_BB_CODE}"

# Other letters, as in a date's format, count only where no word goes on.
_CONVERSION = (
    r"[-+#'_]{0,3}(?:\*|\d*+)(?:\.(?:\*|\d++))?"
    r"(?:(?:hh?|ll?|[jtzL])?[sdiufFgGeExXcopr@]|[A-Za-z](?![A-Za-z]))"
)
_PRINTF = (
    rf"(?:(?<!\d)|(?<=%\d))%(?:{_NAME}%(?![\w(])|#@\w++@"
    rf"|(?:\d++\$|\(\w++\)|<\w++>)?{_CONVERSION}(?:%%)?|\d\d?(?!\d)|%)"
)
_IN_BRACES = rf"[{_IN_LINE}--[{{}}]]"
# An ICU message may choose among others, which may choose again.
_NESTED = f"{_IN_BRACES}*+"
for _ in range(4):
    _NESTED = rf"(?:{_IN_BRACES}|\{{{_NESTED}\}})*+"
_BRACES = (
    rf"\{{\{{\{{?{_IN_BRACES}++\}}\}}\}}?|\{{%{_IN_BRACES}++(?<=%)\}}"
    rf"|\{{[ ]?\w++,[ ]?(?:plural|select|selectordinal|number|date|time|choice)\b{_NESTED}\}}"
    r"|[$#%]?\{[\w.\[\]-]*+(?:![rsa]|,-?\d++)?(?::[\w.,<>^+#%=/ -]{0,40}+)?\}"
)

_NO_TICK = rf"[{_IN_LINE}--`]"
_TICKED = rf"`(?!\s){_NO_TICK}++(?<!\s)`"
_ROLE = rf"(?::[A-Za-z][A-Za-z0-9_.+-]*+){{1,3}}:{_TICKED}"
_CODE_ELEMENT = r"<(?:code|kbd|samp|tt)(?:\s[^<>]*+)?>[^<]*+</(?:code|kbd|samp|tt)>"
_FOLDER = r"[A-Za-z0-9_.-]*[A-Za-z0-9_]"
# The end of a link in Markdown.
LINK_END = r"\]\([^\s()]++\)"
_CODE = "|".join(
    [
        rf"(?<!`)``(?![`\s])(?:{_NO_TICK}|`(?!`))++`{{2,3}}",
        rf"(?<!`)```{_NO_TICK}++```",
        rf"(?<![`A-Za-z]){_TICKED}(?!`)_{{0,2}}",
        _CODE_ELEMENT,
        LINK_END,
        # An entity, an escape and a menu's key.
        r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#x[0-9A-Fa-f]{1,6});|\\[nrt]|\([&_][A-Z0-9]\)",
        # A call, a dotted name, a path and an option.
        rf"{_NAME}(?:\.{_NAME}){{0,5}}\(\)",
        rf"(?=\w\w){_NAME}(?:\.[a-z_][A-Za-z0-9_]++){{1,8}}(?:/{_FOLDER})*+(?![A-Za-z0-9])",
        rf"(?<![A-Za-z0-9_/.])(?:(?:~|\.\.?)(?:/{_FOLDER})++|(?:/{_FOLDER}){{2,}}+)/?",
        rf"[A-Z]:(?:\\{_FOLDER})++|(?<![A-Za-z0-9-])--[a-z][A-Za-z0-9_-]++",
        # An index or a citation, but no words in brackets.
        rf"[A-Za-z]?[\p{{Ps}}--[({{（「『《〈【„‚]]"
        rf"(?:(?!\p{{L}}{{2}})[\S--[\p{{Ps}}\p{{Pe}}{UNSPACED}`%$<]]){{0,20}}+\p{{Pe}}(?!\()",
        # Operators, and the likes of `°C`, but no bullet, arrow or note.
        *(f"{re.escape(sign)}{{2,}}+" for sign in "@|&"),
        rf"[\p{{So}}--[\u2190-\u21ff\u25a0-\u27bf]](?=\p{{L}}){_LETTER}++",
    ]
)

_IN_URL = (
    rf"(?:[{_LETTER}/#=&%~+@$\-]|\{{[\w.-]*+\}}|\[[A-Za-z0-9]*+\]"
    # Chinese may also be the sentence that goes on.
    rf"|(?<=[/=])[{UNSPACED}{_HANGUL}]++(?![^\s/#?&_]))"
)
# Punctuation is part of an address only when more of the address follows.
_URL = rf"(?:[a-z][a-z0-9+]{{1,15}}://|www\.){_IN_URL}(?:[.,:;?!*]*+{_IN_URL}|\({_IN_URL}*+\))*+"
_EMAIL = rf"{_LETTER}[{_LETTER}.+-]{{0,63}}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"

# After a word or a quantity, as in `UTF-8`, `3%-5` and `3月-5月`, a dash is no minus.
_MINUS = rf"[-−](?<![{_LETTER}\p{{Pe}}\p{{Sc}}%>\-].|\d{HAN}{{1,2}}.)"
_DECIMAL = r"\d++(?:[.,]\d++)?+"
_STAGE = r"[-.]?(?:alpha|beta|rc|dev|post)\.?\d*+|[ab]\d++|\.[x*]"
_DIGITS = "|".join(
    [
        rf"{_DECIMAL}(?:[-–/:^]{_DECIMAL}){{1,5}}(?!{_LETTER}|[.,]\d)",
        r"\d{1,3}(?:[ \xa0\u2009\u202f]\d{3}(?!\d))++(?:[.,]\d++)?",
        r"\d++(?:\.\d++)?[eE][-+]?\d++",
        rf"v?\d++(?:\.\d++){{1,5}}(?:{_STAGE}){{1,3}}(?!{_LETTER})|\d++\.x(?!{_LETTER})",
        rf"v?\d++(?:[.,]\d++)++|\d++(?!{_LETTER})",
    ]
)
# The case of such a unit is its meaning: nM, kB, mPa.
_UNIT = rf"[ \xa0][pnµμmk][A-Z][a-z]?(?!{_LETTER})"
_NUMBER = rf"(?:{_MINUS})?\p{{Sc}}?(?:{_DIGITS})(?:%%?|[％‰]|\p{{Sc}}(?![\d{{])|{_UNIT})?"

MASKS = {
    Mask.ROLE: _ROLE,
    Mask.URL: _URL,
    Mask.EMAIL: _EMAIL,
    Mask.TAG: _TAG,
    Mask.PLACEHOLDER: rf"{_PRINTF}(?:[:/.-]{_PRINTF})*+|{_BRACES}|\${_NAME}|\$\({_NAME}\)",
    Mask.EMOJI: rf"\p{{Regional_Indicator}}{{2}}|[#*\d]\ufe0f?\u20e3"
    rf"|\p{{Extended_Pictographic}}{_JOINED}",
    Mask.CODE: _CODE,
    Mask.NUMBER: _NUMBER,
}
TOKEN = "|".join(
    [
        _CODE_ELEMENT,
        *MASKS.values(),
        rf"(?:{HAN}(?!\p{{M}}))++",
        rf"(?:{_KANA}\p{{M}}*+)++",
        rf"(?:{_SOUTH_EAST_ASIAN}\p{{M}}*+)++",
        rf"(?:{_HANGUL}\p{{M}}*+)++",
        rf"{_LETTER}++",
        # Runs that are read as one sign.
        *(rf"{re.escape(sign)}{{2,}}+(?!\p{{M}})" for sign in "`*.-=—…"),
        rf"[^\s\x1c-\x1f]{_JOINED}",
    ]
)
# Only these can begin a token that holds a space.
MAY_SPAN = r"[<{`]|\d\s(?:\d{3}|[pnµμmk][A-Z])"
