"""Turns a statement's text into words, with set phrases and figures each as one word."""

import re
from functools import lru_cache
from typing import NamedTuple

from bezial_server.graph.contradiction import figures, lexicon
from bezial_server.graph.contradiction.values import Moment, Quantity

FIGURE = "#"  # the text of a word that is a figure
FIRST_PERSON = frozenset({"i", "me", "my", "myself", "mine"})

_WIKI_LINK = re.compile(r"\[\[([^\[\]|#]*)[^\[\]]*\]\]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_OLD_VALUE = re.compile(r"\((?:was|previously|formerly|up from|down from|not)\b[^()]*\)", re.IGNORECASE)
_PAST_TIME = re.compile(
    r"\b(?:last (?:night|week|weekend|month|quarter|year|sprint|\w+day)|(?:a )?\w+ \w+ ago)\b", re.IGNORECASE
)
_RATE = re.compile(r"/ ?(?=(?:s|sec|second|min|minute|h|hr|hour|day|week|mo|month|yr|year|user|seat)\b(?!/))")
_TOKEN = re.compile(
    r"""[a-z]+://[^\s)>]*[^\s)>.,;] | [0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? | (?<![\w)])-[0-9][0-9.]*\b
      | [#@/]?\w+(?:(?:[-./@'+]|(?<=[0-9]),(?=[0-9]{3}\b)|:(?=[0-9]))\w+)*[+#]* | °[cCfF]?
      | [,;—–$€£¥₹%~&<>≤≥] | (?<=\s)-(?=\s)""",
    re.VERBOSE,
)
_NUMBER_WITH_UNIT = re.compile(r"([0-9][0-9,.:]*|[a-z]+(?=-))-?([a-z.]+)")
_ATTACHED = frozenset().union(lexicon.UNITS, lexicon.MULTIPLIERS, figures.ORDINAL_ENDINGS, figures.MERIDIEMS)
_CONTRACTIONS = {
    "n't": "not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "'s": "'s",
}
_SYMBOLS = {"&": "and", "<": "under", "≤": "maximum", ">": "over", "≥": "minimum"}
# These are a month or a day only with a capital or beside a number.
_ALSO_COMMON_WORDS = frozenset({"may", "march", "mar", "sat", "sun", "wed", "mon", "august"})


class Word(NamedTuple):
    text: str  # in lower case
    root: str
    proper: bool = False  # looks like a name or an identifier
    value: Quantity | Moment | None = None

    @property
    def is_past_time(self) -> bool:
        return self.text == "yesterday" or self.text.startswith("last-") or self.text.endswith("-ago")


def without_links(text: str) -> str:
    return _MARKDOWN_LINK.sub(r"\1", _WIKI_LINK.sub(r"\1", text)) if "[" in text else text


def read_words(text: str, author: str) -> list[Word]:
    """The words "I" and "my" take the root that the author's name would have."""
    text = _RATE.sub(" per ", _OLD_VALUE.sub("", text.replace("’", "'")))
    if "ast " in text or " ago" in text:
        text = _PAST_TIME.sub(lambda found: found[0].replace(" ", "-"), text)
    words = _rewritten([word for token in _TOKEN.findall(text) for word in _split(token)])
    me = lexicon.root_of(author.casefold())
    return _with_figures([Word(w.text, me, proper=True) if w.text in FIRST_PERSON else w for w in words])


@lru_cache(maxsize=16_384)
def _split(token: str) -> tuple[Word, ...]:
    text = token.casefold()
    if text in lexicon.REWRITES or text == "let's":
        return (_word(token),)
    for ending, meaning in _CONTRACTIONS.items():
        if text.endswith(ending) and text != ending:
            return _word(token[: -len(ending)]), _word(meaning)
    found = _NUMBER_WITH_UNIT.fullmatch(text)
    if found and found[2] in _ATTACHED and (text[0].isdigit() or found[1] in lexicon.NUMBERS):
        return _word(found[1]), _word(found[2])
    return (_word(_SYMBOLS.get(token, token)),)


def _word(token: str) -> Word:
    text = token.casefold()
    if len(text) > 1 and (text[0] == "@" or (text[0] == "#" and text[1:].isdecimal())):
        text = text[1:]
    if len(token) == 3 and token[:2].isupper() and token[2] == "s":  # "PRs"
        return Word(text, lexicon.root_of(text[:2]), proper=True)
    is_identifier = not token.replace("-", "").replace("'", "").isalpha() and len(token) > 1
    return Word(text, lexicon.root_of(text), is_identifier or not (token.islower() or token == ","))


def _rewritten(words: list[Word]) -> list[Word]:
    texts = [word.text for word in words]
    result: list[Word] = []
    index = 0
    while index < len(words):
        for phrase, replacement in lexicon.REWRITES.get(texts[index], ()):
            if texts[index : index + len(phrase)] == phrase:
                result += (Word(text, lexicon.root_of(text)) for text in replacement)
                index += len(phrase)
                break
        else:
            result.append(_as_letter(words[index], index))
            index += 1
    return result


def _as_letter(word: Word, index: int) -> Word:
    """The "A" of "Plan A" is no article, and "US" and "IT" are no pronouns."""
    if index and word.proper and word.text in ("a", "us", "it"):
        return Word(word.text.upper(), "usa" if word.text == "us" else word.text, proper=True)
    return word


def _with_figures(words: list[Word]) -> list[Word]:
    result: list[Word] = []
    index = 0
    while index < len(words):
        if figures.may_open_figure(words[index].text) and (figure := _figure_at(words, index, result)):
            _append_figure(result, figure[0])
            index += figure[1]
        else:
            result.append(words[index])
            index += 1
    return result


def _append_figure(words: list[Word], value: Quantity | Moment) -> None:
    """The figure takes in the word before it in "about 5", "this Friday" and "Friday 9:00"."""
    before = words[-1] if words else Word("", "")
    if isinstance(value, Quantity):
        if value.rough:
            words.pop()
    elif isinstance(before.value, Moment) and (joined := before.value.joined(value)):
        value = joined
        words.pop()
    elif before.text == "this":
        words.pop()
    words.append(Word(FIGURE, str(value), value=value))


def _figure_at(words: list[Word], index: int, read: list[Word]) -> figures.Figure | None:
    tokens = [word.text for word in words[index : index + figures.LONGEST_FIGURE]]
    if tokens[0] in _ALSO_COMMON_WORDS and not (words[index].proper or "".join(tokens[1:2]).isdecimal()):
        return None
    before = words[index - 1].text if index else ""
    if tokens[0] in lexicon.FREQUENCIES and before in ("", "the", "our", "my", "'s") and len(tokens) > 1:
        return None  # "the weekly sync" is a name
    follows_amount = any(isinstance(word.value, Quantity) for word in read)
    return figures.read_figure(before, tokens, follows_amount=follows_amount)
