"""A claim is one thing that a statement commits to. Only claims in the same slot can clash."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.clauses import Phrase, Words
from bezial_server.graph.contradiction.values import Name, Quantity, Value, Verdict, compare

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


class Wording(NamedTuple):
    """A clause as it is put to the model."""

    text: str
    doer: tuple[str, ...] = ()
    verb: str = ""  # empty if it says nothing of its own
    is_copula: bool = False
    is_change: bool = False

    def may_paraphrase(self, other: "Wording") -> bool:
        """The model does not tell "Ana owes Ben" from "Ben owes Ana"."""
        is_turned_round = self.doer and other.doer and set(self.doer).isdisjoint(other.doer)
        return not is_turned_round or self.is_copula != other.is_copula


class Claim(NamedTuple):
    slot: str
    stance: Stance
    value: Value | None = None  # without one, rival stances clash by themselves
    wording: Wording | None = None  # with one, it clashes only if the model agrees

    def against(self, other: "Claim") -> Verdict:
        if self.slot != other.slot or other.stance.name not in self.stance.rivals:
            return Verdict.COMPATIBLE
        verdict = compare(self.value, other.value) if self.value and other.value else Verdict.CONTRADICTORY
        if verdict is Verdict.CONTRADICTORY and self.wording and other.wording:
            # A thing is stored in one place and cached in another, however alike the model finds the verbs.
            verbs = {self.wording.verb, other.wording.verb} - {""}
            is_other_attribute = isinstance(self.value, Name) and len(verbs) > 1
            is_doubtful = not is_other_attribute and self.wording.may_paraphrase(other.wording)
            return Verdict.IF_PARAPHRASED if is_doubtful else Verdict.COMPATIBLE
        return verdict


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
