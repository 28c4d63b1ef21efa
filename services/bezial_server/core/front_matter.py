"""The YAML block at the top of a note.

No YAML parser runs here. A block that does not parse must still be seen to say `visibility: private`, and
patterns that never backtrack are linear whatever the aliases or nesting.
"""

import re

_MOST_SEARCHED = 256 * 1024  # characters: a search holds up every other call of the process

_OPENING = re.compile(r"[\ufeff\s]*+---[ \t]*+(?:\r\n?|\n)")
_CLOSING = re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*+(?![^\r\n])")
_PARAGRAPH_END = re.compile(r"\S[ \t]*+(?>\r\n?|\n)[ \t]*+[\r\n]")
_STARTS_WITH_KEY = re.compile(r"""(?>(?:\s*+#[^\n]*+){0,50})\s*+["']?\w[^:\n]{0,80}+:(?:\s|\Z)""")
_PRIVATE = re.compile(
    r"""
    [\r\n{,] [^\S\r\n]*+ ["']? visibility ["']? [ \t]*+ :
    # Before the value YAML allows comments, a tag, an anchor, a block mark, a list mark and a quote.
    (?> (?: \s++ | \#[^\r\n]{0,200}+ | [!&][!\w]++ | [-|>+\["'] ){0,16} )
    private (?![\w:-])
    """,
    re.IGNORECASE | re.VERBOSE,
)


def declares_private(text: str) -> bool:
    """Whether the front matter says `visibility: private`, even if it is malformed or never closed."""
    opening = _OPENING.match(text)
    if not opening:
        return False
    start = opening.end() - 1  # at the line break, with which the patterns begin
    top = text[start : start + _MOST_SEARCHED]
    closing = _CLOSING.search(top)
    end = closing or _PARAGRAPH_END.search(top)
    ends_at = end.end() if end else len(top)
    may_go_on = ends_at == len(top) or (not closing and _STARTS_WITH_KEY.match(top))
    if may_go_on and start + len(top) < len(text):
        # Too long to read as front matter, so the two words anywhere are enough.
        lowered = text.encode().lower()
        return b"visibility" in lowered and b"private" in lowered
    block = top[:ends_at]
    return "private" in block.lower() and _PRIVATE.search(block) is not None


def front_matter_end(text: str) -> int:
    """The offset just after the closing `---`, or 0 if there is no front matter.

    The block must begin with a key: otherwise the note merely starts with a rule.
    """
    opening = _OPENING.match(text)
    if not opening or not _STARTS_WITH_KEY.match(text, opening.end()):
        return 0
    closing = _CLOSING.search(text, opening.end())
    return closing.end() if closing else 0
