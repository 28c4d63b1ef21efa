"""Claims that something is so, or is not."""

from collections.abc import Iterator
from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    AFFIRMED,
    DENIED,
    IN_USE,
    Claim,
    Topic,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, Words, content
from bezial_server.graph.contradiction.lexicon import Form
from bezial_server.graph.contradiction.words import Word

_EMPTY_VERBS = frozenset({"be", "have", "do", "remain"})
_NEGATING_PREFIXES = ("non-", "un")


def polarity_claims(clause: Clause) -> Iterator[Claim]:
    if clause.verb in lexicon.CEASING_VERBS and clause.past and not clause.negated:
        yield from _ending_claims(clause.about_doer())
    elif clause.is_change and (old := _replaced(clause)):
        yield Claim(slot("has", topic_of(clause.subject), topic_of(old.words)), DENIED)
        if not clause.subject and len(clause.phrases) == 2:
            yield Claim(slot(IN_USE, topic_of(old.words)), DENIED)
    clause = _as_requirement(_without_negating_prefix(clause))
    if not clause.past or clause.verb in lexicon.ONCE_ONLY_VERBS:
        yield from _plain_claims(clause.about_doer())
    if clause.past and clause.passive and clause.verb_as_written in lexicon.LASTING_STATES:
        lasting = [phrase for phrase in clause.phrases if clause.negated or not phrase.tells_when]
        yield from _plain_claims(replace(clause, past=False, phrases=lasting).about_doer())


def _proposition(sort: str, clause: Clause, predicate: Topic) -> str:
    """It does not depend on where the subject ends, which "the service logs requests" leaves in doubt."""
    doer = [word.root for word in content(clause.subject)[:1]]
    return slot(sort, doer, topic_of(clause.subject) | predicate)


def _plain_claims(clause: Clause) -> Iterator[Claim]:
    verb = frozenset(() if clause.verb in _EMPTY_VERBS else [lexicon.root_of(clause.verb)])
    whole = verb | topic_of_phrases(clause.phrases)
    if not whole:
        return
    if clause.past:
        if not any(phrase.is_indefinite for phrase in clause.phrases):
            yield Claim(_proposition("did", clause, whole), DENIED if clause.negated else AFFIRMED)
    elif clause.negated:
        yield Claim(_proposition("is", clause, whole), DENIED)
        if clause.able:
            yield Claim(_proposition("can", clause, whole), DENIED)
    else:
        yield from _affirmations(clause, verb, whole)


def _affirmations(clause: Clause, verb: Topic, whole: Topic) -> Iterator[Claim]:
    """To eat red meat on Sundays is also to eat red meat, and to eat meat."""
    objects = []
    if clause.phrases:
        first = clause.phrases[0]
        objects.append(topic_of(first.words, first.preposition))
        if clause.direct and not any(word.proper or word.text == "of" for word in first.words):
            objects.append(topic_of(first.words[-1:]))
    entailed = [whole, *(verb | each for each in objects)]
    is_held = clause.verb in lexicon.HOLDING_VERBS
    if clause.subject and not clause.direct and (is_held or clause.verb not in lexicon.MANY_VALUED_VERBS):
        entailed.append(verb)
    for predicate in filter(None, entailed):
        yield Claim(_proposition("can" if clause.able else "is", clause, predicate), AFFIRMED)
    if objects and (is_held or not (verb or clause.labelled)):
        yield Claim(slot("has", topic_of(clause.subject), objects[0]), AFFIRMED)


def _replaced(clause: Clause) -> Phrase | None:
    if clause.verb == "replace":
        return clause.direct if clause.phrase("with") else None
    return (
        clause.phrase("from") if clause.verb in ("switch", "migrate", "move") and not clause.direct else None
    )


def _ending_claims(clause: Clause) -> Iterator[Claim]:
    """As in "stopped using Slack", "sold her car" and "left the board"."""
    phrases = [phrase for phrase in clause.phrases if not phrase.tells_when]
    if not phrases or phrases[0].preposition:
        return
    words, ended = phrases[0].words, topic_of_phrases(phrases)
    is_gerund = lexicon.VERB_FORMS.get(words[0].text, ("", None))[1] is Form.GERUND
    if len(phrases) == 2 and phrases[1].preposition == "from":
        # What is removed from a group is no longer in it, and the group no longer has it.
        member, group = topic_of(words), topic_of(phrases[1].words)
        yield from (Claim(slot("has", *pair), DENIED) for pair in ((member, group), (group, member)))
    elif (is_gerund and clause.verb in ("stop", "quit")) or "support" in ended:
        yield Claim(_proposition("is", clause, ended), DENIED)
    elif _is_given_up(clause.verb, phrases[0]):
        owner = topic_of(_possessor(words) or clause.subject)
        yield Claim(slot("has", owner, ended - owner), DENIED)
        yield Claim(
            _proposition("is", replace(clause, subject=_possessor(words) or clause.subject), ended), DENIED
        )


def _possessor(words: Words) -> Words:
    texts = [word.text for word in words]
    return words[: texts.index("'s")] if "'s" in texts else words[:1] if texts[0] == "my" else ()


def _is_given_up(verb: str, phrase: Phrase) -> bool:
    last = phrase.words[-1]
    if verb == "leave":
        return last.root in lexicon.GROUPS or (last.proper and len(phrase.words) <= 2)
    if verb in ("sell", "lose"):
        return phrase.words[0].text in ("my", "our", "his", "her", "their", "its") or last.root == "access"
    return not phrase.is_indefinite


def _as_requirement(clause: Clause) -> Clause:
    """Reads "runs without root" as "does not require root"."""
    if len(clause.phrases) != 1 or clause.phrases[0].preposition != "without" or clause.passive:
        return clause
    if clause.verb not in ("run", "work", "operate", "start"):
        return clause
    phrases = [Phrase("", clause.phrases[0].words)]
    return replace(clause, verb="require", phrases=phrases, negated=not clause.negated, able=False)


def _without_negating_prefix(clause: Clause) -> Clause:
    """Reads "is unencrypted" as "is not encrypted"."""
    if clause.verb != "be" or not clause.direct or len(clause.direct.words) != 1:
        return clause
    word = clause.direct.words[0]
    stem = next((word.text[len(p) :] for p in _NEGATING_PREFIXES if word.text.startswith(p)), "")
    if not stem or word.proper:
        return clause
    clause = replace(clause, negated=not clause.negated)
    base, form = lexicon.VERB_FORMS.get(stem, ("", None))
    if form is Form.PAST:
        return replace(clause, verb=base, passive=True, phrases=clause.phrases[1:])
    return replace(clause, phrases=[Phrase("", [Word(stem, lexicon.root_of(stem))]), *clause.phrases[1:]])
