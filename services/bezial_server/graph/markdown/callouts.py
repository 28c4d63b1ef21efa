"""Callouts: block quotes that start with a type, such as `> [!warning]`."""

import re

from markdown_it.token import Token

_TYPE = re.compile(r"\[!([\w-]{1,40})\][+-]?[ \t]*+")
_QUOTING_TYPES = ("quote", "cite")


def without_callout_type(text: str) -> tuple[str, str]:
    """The rest of a block quote's first text, and its type, if it has one."""
    found = _TYPE.match(text)
    return (text[found.end() :], found[1].lower()) if found else (text, "")


def is_own_words(inside: list[Token]) -> bool:
    """Of a block quote, given its first tokens. A callout is, unless its type says that it quotes."""
    return bool(inside) and without_callout_type(inside[-1].content)[1] not in ("", *_QUOTING_TYPES)
