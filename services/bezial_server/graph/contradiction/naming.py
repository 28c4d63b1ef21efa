"""Reads a name from a phrase, for the claims whose value is one."""

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    REVISED,
    STATED,
    Claim,
    Topic,
    slot,
)
from bezial_server.graph.contradiction.clauses import Clause, Words, content
from bezial_server.graph.contradiction.values import Name, Quantity, Style
from bezial_server.graph.contradiction.words import Word

DEFINITE = frozenset({"the", "our", "my", "its", "his", "her", "their", "'s"})
RENEWALS = frozenset({"new", "current"})
_LONGEST_NAME = 5


def read_name(words: Words, bare: Style = Style.DESCRIPTION) -> Name | None:
    """`bare` is how to take words with neither a capital nor an article."""
    kept = [word for word in content(words) if word.text != "and" and word.text not in lexicon.TITLES]
    if not 0 < len(kept) <= _LONGEST_NAME or kept[0].value or any(map(_is_no_part_of_a_name, kept)):
        return None
    if kept[0].root == "version" or (kept[-1].root in lexicon.VAGUE_PLACES and not kept[-1].proper):
        return None
    if any((word.proper and word.text != "my") or word.value for word in kept):
        style = Style.PROPER
    else:
        style = Style.DESCRIPTION if words[0].text in DEFINITE | lexicon.DETERMINERS else bare
    return Name.of(tuple(word.root for word in kept), style)


def _is_no_part_of_a_name(word: Word) -> bool:
    is_plain_number = isinstance(word.value, Quantity) and not word.value.dimension
    return word.text in lexicon.NEGATORS or (word.value is not None and not is_plain_number)


def name_claim(clause: Clause, topic: Topic, name: Name) -> Claim:
    return Claim(slot("name", topic), REVISED if clause.revised else STATED, name)
