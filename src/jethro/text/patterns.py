"""The regular expressions of tokens. Every one runs in linear time."""

import re

from jethro.text.tokens import Mask

HAN = r"\p{Script=Han}"
# Scripts that put no spaces between words.
_KANA = r"[\p{Script=Hiragana}\p{Script=Katakana}ーｰﾞﾟ]"
_SOUTH_EAST_ASIAN = r"[[\p{Script=Thai}\p{Script=Lao}\p{Script=Khmer}\p{Script=Myanmar}]&&\p{L}]"
UNSPACED = f"[{HAN}{_KANA}{_SOUTH_EAST_ASIAN}]"
# Zero-width joiners and soft hyphens belong to the spelling of a word.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}_\u200c\u200d\xad]--{UNSPACED}]"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_IN_LINE = r"[^\p{Cc}\u2028\u2029]"
_MODIFIERS = r"[\p{M}\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_JOINED = rf"{_MODIFIERS}(?:\u200d\p{{Extended_Pictographic}}{_MODIFIERS})*+"

_IN_TAG = rf"[{_IN_LINE}--[<>]]"
_VALUE = rf"""(?:"[{_IN_TAG}--"]*+"|'[{_IN_TAG}--']*+'|[\w.%#-]++)"""
_SWITCH = "(?:checked|disabled|download|hidden|readonly|required|selected)"
_TAG = rf"</?[A-Za-z][A-Za-z0-9_:.-]*+(?:[ ]++(?:[\w:.-]++={_VALUE}|{_SWITCH}))*+[ ]?/?>"

_CONVERSION = r"[-+#']?(?:\*|\d*+)(?:\.(?:\*|\d++))?(?:hh?|ll?|[zL])?[sdiufFgGeExXcopr@]"
_PRINTF = rf"(?<!\d)%(?:{_NAME}%(?![\w(])|(?:\d++\$|\(\w++\))?{_CONVERSION}(?:%%)?|\d\d?(?!\d))"
_IN_BRACES = rf"[{_IN_LINE}--[{{}}]]"
# An ICU message may choose among others, which may choose again.
_NESTED = f"{_IN_BRACES}*+"
for _ in range(4):
    _NESTED = rf"(?:{_IN_BRACES}|\{{{_NESTED}\}})*+"
_BRACES = (
    rf"\{{\{{\{{?{_IN_BRACES}++\}}\}}\}}?|\{{%{_IN_BRACES}++(?<=%)\}}"
    rf"|\{{[ ]?\w++,[ ]?(?:plural|select|selectordinal|number|date|time|choice)\b{_NESTED}\}}"
    r"|[$#%]?\{[\w.\[\]]*+(?:![rsa])?(?::[\w.,<>^+#%=/ -]{0,40}+)?\}"
)

_NO_TICK = rf"[{_IN_LINE}--`]"
_TICKED = rf"`(?!\s){_NO_TICK}++(?<!\s)`"
_ROLE = rf"(?::[A-Za-z][A-Za-z0-9_.+-]*+){{1,3}}:{_TICKED}"
_CODE = "|".join(
    [
        rf"(?<!`)``(?![`\s])(?:{_NO_TICK}|`(?!`))++`{{2,3}}",
        rf"(?<!`)```{_NO_TICK}++```",
        rf"(?<!`){_TICKED}(?!`)_{{0,2}}",
        r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#\d{1,7}|#x[0-9A-Fa-f]{1,6});",
        rf"{_NAME}(?:\.{_NAME}){{0,5}}\(\)",
        # An index or a citation, but no words in brackets.
        rf"[A-Za-z]?[\p{{Ps}}--[({{（「『《〈【„‚]]"
        rf"(?:(?!\p{{Ll}}{{3}})[\S--[\p{{Ps}}\p{{Pe}}{UNSPACED}`%$<]]){{0,20}}+\p{{Pe}}",
        # Operators, and the likes of `°C`.
        *(f"{re.escape(sign)}{{2,}}+" for sign in "@|&"),
        rf"[\p{{So}}--\p{{Extended_Pictographic}}](?=\p{{L}}){_LETTER}++",
    ]
)

_IN_URL = rf"[{_LETTER}/#=&%~+@$\-]"
# Punctuation is part of an address only when more of the address follows.
_URL = rf"(?:(?:https?|ftp)://|www\.){_IN_URL}(?:[.,:;?!]*+{_IN_URL}|\({_IN_URL}*+\))*+"
_EMAIL = r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,63}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)++"

# After a word or a quantity, as in `UTF-8`, `3-5` and `3月-5月`, a dash is no minus.
_MINUS = rf"[-−](?<![{_LETTER}\p{{Pe}}\p{{Sc}}%>\-].|\d{HAN}{{1,2}}.)"
_STAGE = r"[-.]?(?:alpha|beta|rc|dev|post)\.?\d*+|[ab]\d++|\.[x*]"
_DIGITS = "|".join(
    [
        r"\d{4}-\d\d-\d\d(?!\d)|\d\d?(?::\d\d){1,2}(?!\d)",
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
    Mask.PLACEHOLDER: rf"{_PRINTF}|{_BRACES}|\${_NAME}",
    Mask.EMOJI: rf"\p{{Regional_Indicator}}{{2}}|[#*\d]\ufe0f?\u20e3"
    rf"|\p{{Extended_Pictographic}}{_JOINED}",
    Mask.CODE: _CODE,
    Mask.NUMBER: _NUMBER,
}
TOKEN = "|".join(
    [
        *MASKS.values(),
        rf"(?:{HAN}(?!\p{{M}}))++",
        rf"(?:{_KANA}\p{{M}}*+)++",
        rf"(?:{_SOUTH_EAST_ASIAN}\p{{M}}*+)++",
        rf"{_LETTER}++",
        # Runs that are read as one sign.
        *(rf"{re.escape(sign)}{{2,}}+(?!\p{{M}})" for sign in "`*.-=%—…"),
        rf"[^\s\x1c-\x1f]{_JOINED}",
    ]
)
# Only these can begin a token that holds a space.
MAY_SPAN = r"[<{`]|\d[ \xa0][pnµμmk][A-Z]"
