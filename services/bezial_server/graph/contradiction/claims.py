"""A claim is one thing that a statement commits to. Only claims in the same slot can clash."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.clauses import Phrase, Words
from bezial_server.graph.contradiction.values import Quantity, Value, Verdict, compare

Topic = frozenset[str]

_COMPOUND = re.compile(r"[a-z]{2,}(?:[_-][a-z]{2,})+")


class Stance(NamedTuple):
    """How a claim is made, and the stances that it can clash with. Rivalry is always mutual."""

    name: str
    rivals: tuple[str, ...]


# A value that is plainly the only one; one given as a change; and one that only a change rules out.
STATED = Stance("s", ("s", "r"))
REVISED = Stance("r", ("s", "r", "i"))
IMPLIED = Stance("i", ("r",))
AFFIRMED = Stance("+", ("-",))
DENIED = Stance("-", ("+",))


# The sort of slot in which "we replaced Sentry" meets "our error tracker is Sentry".
IN_USE = "in use"


class Claim(NamedTuple):
    slot: str
    stance: Stance
    value: Value | None = None  # without one, rival stances clash by themselves

    def against(self, other: "Claim") -> Verdict:
        if self.slot != other.slot or other.stance.name not in self.stance.rivals:
            return Verdict.COMPATIBLE
        if self.value is None or other.value is None:
            return Verdict.CONTRADICTORY
        return compare(self.value, other.value)


def slot(sort: str, *topics: Iterable[str]) -> str:
    return "|".join([sort, *(" ".join(sorted(topic)) for topic in topics)])


def topic_of(words: Words, preposition: str = "") -> Topic:
    """The roots that say what is spoken of, in no order: "the port of the gateway" is "gateway port".

    Where order carries meaning, as in "rack 1 slot 2" or "from Oslo", the root is tied to the word before it.
    """
    roots = []
    tie = "" if preposition in lexicon.GLUE else preposition
    before = ""
    for index, word in enumerate(words):
        follows_noun = index > 0 and words[index - 1].root == before and words[index - 1].text != "my"
        if word.text in lexicon.DETERMINERS or word.text in lexicon.GLUE:
            if word.text == "to" and before:
                tie = "to"
            continue
        if word.root in lexicon.EMPTY_HEADS and follows_noun:
            continue
        if word.text in lexicon.PREPOSITIONS and word is not words[-1]:
            tie = word.text
            continue
        if before and (
            len(word.root) == 1 or (isinstance(word.value, Quantity) and not word.value.dimension)
        ):
            tie = before
        if tie:
            roots.append(f"{tie}:{word.root}")
        elif not word.root.isalnum() and _COMPOUND.fullmatch(word.root):
            roots += map(lexicon.root_of, re.split("[_-]", word.root))
        else:
            roots.append(word.root)
        tie, before = "", word.root
    return frozenset([*roots, tie] if tie else roots)


def topic_of_phrases(phrases: Iterable[Phrase]) -> Topic:
    return frozenset().union(*(topic_of(phrase.words, phrase.preposition) for phrase in phrases))
