"""A simple sentence: its subject, its verb, and the phrases after the verb."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.values import Moment
from bezial_server.graph.contradiction.words import Word

Words = Sequence[Word]


class Phrase(NamedTuple):
    preposition: str  # empty for a direct object or a complement
    words: Words

    @property
    def is_indefinite(self) -> bool:
        return self.words[0].text in ("a", "an")

    @property
    def tells_when(self) -> bool:
        word = self.words[0]
        return word.is_past_time or word.text in lexicon.RELATIVE_TIMES or isinstance(word.value, Moment)


@dataclass(frozen=True, slots=True)
class Clause:
    subject: Words  # empty for "we" and for an instruction
    verb: str  # base form
    phrases: Sequence[Phrase]
    words: Words = ()  # all of it in order, with the verb that a jotting leaves out
    verb_as_written: str = ""
    past: bool = False
    passive: bool = False
    progressive: bool = False
    negated: bool = False
    future: bool = False
    able: bool = False  # "can"
    revised: bool = False  # "now", "instead", "moved to"
    added: bool = False  # "also"
    labelled: bool = False  # "label: value"
    assigned: bool = False  # "label = value"

    @property
    def direct(self) -> Phrase | None:
        return self.phrases[0] if self.phrases and not self.phrases[0].preposition else None

    @property
    def is_change(self) -> bool:
        return self.revised and self.verb in lexicon.CHANGE_VERBS

    @property
    def holds_now(self) -> bool:
        if (
            self.is_change
        ):  # one who will move still lives in the old place, but a date that will move has moved
            return not (self.future and self.subject and self.may_be_personal)
        return not self.past

    @property
    def is_first_person(self) -> bool:
        return len(self.subject) == 1 and self.subject[0].text == "i"

    @property
    def may_be_personal(self) -> bool:
        """Whether the subject is "I", "we" or a lone name."""
        if len(self.subject) != 1:
            return not self.subject
        return (
            self.subject[0].proper and self.subject[0].root == self.subject[0].text
        ) or self.is_first_person

    def phrase(self, *prepositions: str) -> Phrase | None:
        return next((phrase for phrase in self.phrases if phrase.preposition in prepositions), None)

    def without(self, *phrases: Phrase | None) -> list[Phrase]:
        return [phrase for phrase in self.phrases if phrase not in phrases]

    def about_object(self) -> "Clause":
        """Reads "we keep logs" as "logs are kept", and "Ana moved the demo" as "the demo was moved"."""
        direct = self.direct
        if not direct or self.passive or self.verb in ("be", "have") or direct.words[0].value:
            return self
        if self.is_change and self.phrase("to", "for", "until", "in") and self.verb not in ("join", "become"):
            is_own = direct.words[0].text in ("its", "his", "her", "their") or (
                self.is_first_person and direct.words[0].text not in ("the", "our", "my")
            )
            subject = [*self.subject, *direct.words] if is_own else direct.words
            return replace(self, subject=subject, phrases=self.phrases[1:], passive=True)
        if not self.subject and not direct.is_indefinite:
            return replace(self, subject=direct.words, phrases=self.phrases[1:], passive=True)
        return self

    def about_doer(self) -> "Clause":
        """Reads "logs are kept by Ana" as "Ana keeps logs". With no doer named, the doer is "we"."""
        if not self.passive:
            return self
        doer = self.phrase("by")
        if doer and doer.words[0].value:
            doer = None
        phrases = [Phrase("", self.subject), *self.without(doer)] if self.subject else self.without(doer)
        return replace(self, subject=doer.words if doer else (), phrases=phrases, passive=False)


def content(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.text not in lexicon.DETERMINERS and word.text not in lexicon.GLUE]


def head_of(words: Words) -> str:
    """The root of the noun that a phrase is built on: "contact" in "our contact at Oxbow"."""
    head = ""
    for word in words:
        if word.text in lexicon.PREPOSITIONS or word.text in lexicon.RELATIVE_TIMES:
            break
        head = word.root
    return head.rpartition("_")[2]
