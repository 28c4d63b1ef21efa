"""What the index keeps of a fact."""

import re
from dataclasses import dataclass
from enum import StrEnum

from bezial_server.graph.models.types import Vector
from bezial_server.graph.ranking.english import FIRST_PERSON, TIME_WORDS
from bezial_server.graph.ranking.terms import Tokeniser, Word, fold, phrases

# "Thanks, Ana!" and "Hi Ana, ..." speak to Ana and say nothing of her.
_ADDRESSED = re.compile(r"(?:^|, |\b(?:hey|hi|hello|thanks|bye|yes|yeah|wow|ok) )(\w+)(?=[,!?]|\.?$)")


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    context: str
    author: str
    entities: tuple[str, ...]  # normalised keys; a member's key is its id
    vector: Vector | None
    coarse: bool = False


class Mark(StrEnum):
    """Prefixes of the terms that stand for something other than a word. No word holds their colon."""

    AUTHOR = "author:"
    ENTITY = "entity:"
    ADDRESSEE = "addressee:"
    FIRST_PERSON = "first person:"
    TELLS_TIME = "tells time:"


@dataclass(frozen=True, slots=True)
class Analysis:
    terms: list[str]
    length: int  # in words that are not stop words
    is_question: bool


def name_of(words: list[Word]) -> str:
    return " ".join([word.spelling for word in words])


def analyse(row: Row, tokeniser: Tokeniser) -> Analysis:
    if row.coarse:
        bare = tokeniser.bare_terms(f"{row.text} {row.context}")
        return Analysis([*bare, *_author_terms(row.author, tokeniser)], len(bare), False)
    own, context = tokeniser.words(row.text), tokeniser.words(row.context)
    words = own + context
    terms = [word.term for word in words] + phrases(own) + phrases(context)
    terms += _author_terms(row.author, tokeniser)
    entities = [tokeniser.words(key) for key in row.entities]
    # A link's label may not spell out its target.
    terms += {word.term for entity in entities for word in entity}.difference(terms)
    terms += [Mark.ENTITY + name_of(entity) for entity in entities if len(entity) > 1]
    terms += [Mark.ADDRESSEE + name for name in _ADDRESSED.findall(fold(row.text))]
    spellings = {word.spelling for word in words}
    if not FIRST_PERSON.isdisjoint(spellings):
        terms.append(Mark.FIRST_PERSON.value)
    if not TIME_WORDS.isdisjoint(spellings):
        terms.append(Mark.TELLS_TIME.value)
    length = len([word for word in words if not word.is_stop])
    return Analysis(terms, length, row.text.rstrip().endswith(("?", "？", "؟")))


def _author_terms(author: str, tokeniser: Tokeniser) -> set[str]:
    """A query may call ana.silva@example.com "Ana Silva" or "Ana"."""
    user = author.partition("@")[0]
    return {Mark.AUTHOR + name_of(tokeniser.words(name)) for name in (user, user.partition(".")[0])}
