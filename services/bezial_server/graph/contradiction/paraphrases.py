"""Claims that meet whatever the verb or the word order, and clash only if the model finds a paraphrase.

Asked outright, the model calls any two numbers or names a contradiction. So the rules tell that the values
differ, and the model is asked only whether the sentences would mean the same if the values did not.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import Stemmer

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    AFFIRMED,
    DENIED,
    REVISED,
    STATED,
    Claim,
    Stance,
    Topic,
    Wording,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, Words
from bezial_server.graph.contradiction.measures import is_side_sum
from bezial_server.graph.contradiction.naming import RENEWALS, read_name
from bezial_server.graph.contradiction.values import PERIOD, Moment, Name, Quantity, Style, Value
from bezial_server.graph.contradiction.words import FIRST_PERSON, Word

# If one wording leaves room for one value only, so does any other that means the same.
_SOLE = Stance("s", ("s", "i"))
_OPEN = Stance("i", ("s",))
# What a value should be, or may be at most, is not what it is.
_BOUNDS = frozenset({"maximum", "minimum", "target", "goal", "threshold", "budget"})
_ATTRIBUTES = (lexicon.MEASURES | lexicon.NAMED_ATTRIBUTES | lexicon.ROLES) - _BOUNDS
_UNSAID = lexicon.LIGHT_MEASURES | RENEWALS
# The model takes "leaves at nine" and "lands at nine" for the same.
_ENDINGS = frozenset({"end", "until", "close", "land", "arrive", "return"})
_SHARED_VERBS = lexicon.MANY_VALUED_VERBS - lexicon.SHARED_DUTIES
_EMPTY_VERBS = lexicon.COPULAS | {"have", "do", "happen"}
_ANY_NAME = "Orion"
_ANY_TIME = "Monday"
_ANY_AMOUNT = {"": "10", "duration": "10 minutes", "share": "10%", PERIOD: "weekly"}


def paraphrase_claims(clause: Clause, found: Sequence[Claim]) -> Iterator[Claim]:
    """`found` are the claims that the rules made of this clause."""
    if not (clause.words and clause.holds_now):
        return
    if not clause.is_change:
        yield from _polarity_claims(clause)
    if not (clause.negated or clause.added or clause.able):
        # A choice is the only one of its kind, but not the only one: "we now use Zed".
        sole = [
            claim.value
            for claim in found
            if claim.stance in (STATED, REVISED) and not claim.slot.startswith("choice")
        ]
        yield from _figure_claims(clause, found, sole)
        yield from _name_claims(clause, sole)


def sentence(words: Words, value: Words = (), stand_in: str = "") -> str:
    """For the model, with `stand_in` in place of the words of `value`."""
    texts = []
    for word in words:
        if not any(word is each for each in value):
            texts.append(_spelling(word))
        elif word is value[0]:
            texts.append(stand_in)
    text = " ".join(texts).replace(" 's", "'s")
    return f"{text[:1].upper()}{text[1:]}."


def _spelling(word: Word) -> str:
    if word.text in FIRST_PERSON:
        return word.root.title() + "'s" * (word.text == "my")
    if word.value:
        return word.root
    return "is" if word.text == "am" else word.text.capitalize() if word.proper else word.text


def _polarity_claims(clause: Clause) -> Iterator[Claim]:
    # One who can do a thing need not be doing it.
    sorts = ("can",) if clause.able and not clause.negated else ("can", "is") if clause.able else ("is",)
    negators = [word for word in clause.words if word.text in lexicon.NEGATORS]
    if len(negators) == clause.negated:
        wording = _wording(clause, [word for word in clause.words if word not in negators])
        for topic in _topics(clause, (), of_attribute=False):
            for sort in sorts:
                yield Claim(slot(f"any {sort}", topic), DENIED if clause.negated else AFFIRMED, None, wording)


def _figure_claims(clause: Clause, found: Sequence[Claim], sole: Sequence[Value | None]) -> Iterator[Claim]:
    figures = {claim.value for claim in found if isinstance(claim.value, Quantity | Moment)}
    # The model takes what a thing has for what it uses or needs.
    if len(figures) != 1 or (clause.verb == "have" and _ATTRIBUTES.isdisjoint(w.root for w in clause.words)):
        return
    (figure,) = figures
    if is_side_sum(clause, figure):  # the model takes any two verbs of money for the same
        return
    words = [word for phrase in clause.phrases for word in phrase.words if _is_part_of(word, figure)]
    if isinstance(figure, Moment):
        said = {lexicon.root_of(clause.verb), *(word.root for word in clause.words)}
        sort, stand_in = "time" if said.isdisjoint(_ENDINGS) else "end", _ANY_TIME
    else:
        sort = f"amount {figure.dimension}"
        stand_in = _ANY_AMOUNT.get(
            figure.dimension, "$10" if figure.dimension in lexicon.CURRENCIES else "10"
        )
    if words:
        yield from _value_claims(clause, sort, figure, words, stand_in, _SOLE if figure in sole else _OPEN)


def _is_part_of(word: Word, figure: Quantity | Moment) -> bool:
    if isinstance(figure, Moment):
        return isinstance(word.value, Moment) and figure.joined(word.value) is None
    return isinstance(word.value, Quantity) and word.value.digits in (figure.digits, "")


def _name_claims(clause: Clause, sole: Sequence[Value | None]) -> Iterator[Claim]:
    sole_names = {value.roots for value in sole if isinstance(value, Name)}
    for preposition, words in (Phrase("by", clause.subject), *clause.phrases):
        name = read_name(words)
        if name is None or name.style is not Style.PROPER or words[0].text in ("a", "an"):
            continue
        is_sole = name.roots in sole_names
        if not is_sole and (clause.is_change or clause.progressive or clause.verb in _SHARED_VERBS):
            continue
        # "By Orion" never gives the same attribute as "in Orion", but "is Orion" may give either.
        is_either = not preposition or clause.is_change
        for sort in ("who", "where") if is_either else ("who",) if preposition == "by" else ("where",):
            yield from _value_claims(clause, sort, name, words, _ANY_NAME, _SOLE if is_sole else _OPEN)


def _value_claims(
    clause: Clause, sort: str, value: Value, words: Words, stand_in: str, stance: Stance
) -> Iterator[Claim]:
    old = clause.phrase("from") if clause.is_change else None
    kept = [word for word in clause.words if not (old and (word.text == "from" or word in old.words))]
    wording = _wording(clause, kept, words, stand_in)
    for topic in _topics(clause, [*words, *(old.words if old else ())], of_attribute=not clause.is_change):
        yield Claim(slot(f"any {sort}", topic), stance, value, wording)


def _wording(clause: Clause, words: Words, value: Words = (), stand_in: str = "") -> Wording:
    doer = clause.about_doer().subject
    return Wording(
        sentence(words, value, stand_in),
        doer=(stand_in,) if value and doer is value else tuple(sorted(_stems(topic_of(doer)))),
        verb=_telling_verb(clause),
        is_copula=clause.verb in lexicon.COPULAS,
        is_change=clause.is_change,
    )


def _telling_verb(clause: Clause) -> str:
    if any(word.text == "due" for word in clause.words):
        return "expire"
    return "" if clause.is_change or clause.verb in _EMPTY_VERBS else clause.verb


def _topics(clause: Clause, value: Words, *, of_attribute: bool) -> set[Topic]:
    """The nouns: alone, with the verb, and without the attribute.

    No other word may differ, or notes from one template would all be put to the model in pairs.
    """
    phrases = [Phrase("", clause.subject), *clause.phrases]
    rest = [Phrase(each.preposition, [word for word in each.words if word not in value]) for each in phrases]
    nouns = topic_of_phrases(each for each in rest if each.words)
    nouns |= {each.preposition for each in rest if not each.words and each.preposition in ("from", "before")}
    nouns = (nouns - _UNSAID - _ENDINGS if of_attribute else nouns - RENEWALS) or nouns
    nouns = frozenset("maximum" if noun in ("limit", "cap") else noun for noun in nouns)
    topics = {nouns}
    if clause.verb not in lexicon.LIGHT_VERBS and not clause.is_change:
        topics.add(nouns | {lexicon.root_of(clause.verb)})
    if of_attribute:
        topics.update(nouns - {attribute} for attribute in nouns & _ATTRIBUTES)
    # All that a person does is too much to put to the model, which takes "is in Rome" for "lives in Rome".
    is_personal = clause.may_be_personal and not clause.passive and not any(word.value for word in value)
    person = topic_of(clause.subject) if is_personal or clause.is_first_person else None
    return {_stems(topic) for topic in topics if topic and topic != person}


def _stems(topic: Topic) -> Topic:
    return frozenset(map(_stem, topic))


@lru_cache(maxsize=16_384)
def _stem(root: str) -> str:
    if not root.isalpha():
        return root
    # A stemmer cannot be shared between threads.
    stem: str = Stemmer.Stemmer("english", 0).stemWord(root.removesuffix("er") if len(root) > 6 else root)
    return stem
