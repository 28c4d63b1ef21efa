"""Claims that something is so or is not, and claims of a state that has an opposite."""

from collections.abc import Iterator
from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    AFFIRMED,
    DENIED,
    Claim,
    Stance,
    Topic,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, content
from bezial_server.graph.contradiction.lexicon import Form
from bezial_server.graph.contradiction.values import Moment, Name
from bezial_server.graph.contradiction.words import Word

_EMPTY_VERBS = frozenset({"be", "have", "do", "remain"})
_LINKING_VERBS = lexicon.COPULAS | {"go", "turn", "work", "promote", "demote", "make", "mark", "set"}
_NEGATING_PREFIXES = ("non-", "un")
# Two qualities that are both on a scale are settled by the scales; any other pair is the model's to judge.
_LISTED = Stance("l", ("u",))
_UNLISTED = Stance("u", ("l", "u"))


def polarity_claims(clause: Clause) -> Iterator[Claim]:
    if clause.verb in lexicon.CEASING_VERBS and clause.past and not clause.negated:
        yield from _ending_claims(clause.about_doer())
    elif clause.is_change and (old := _replaced(clause)):
        yield Claim(slot("has", topic_of(clause.subject), topic_of(old.words)), DENIED)
    clause = _without_negating_prefix(clause)
    if clause.past and clause.verb not in lexicon.ONCE_ONLY_VERBS:
        return
    clause = clause.about_doer()
    subject = topic_of(clause.subject)
    verb = frozenset(() if clause.verb in _EMPTY_VERBS else [lexicon.root_of(clause.verb)])
    whole = verb | topic_of_phrases(clause.phrases)
    if not whole or (not subject and not clause.phrases):
        return
    if clause.past:
        if not any(phrase.is_indefinite for phrase in clause.phrases):
            yield Claim(slot("did", subject, whole), DENIED if clause.negated else AFFIRMED)
    elif clause.negated:
        yield Claim(slot("is", subject, whole), DENIED)
        if clause.able:
            yield Claim(slot("can", subject, whole), DENIED)
    else:
        yield from _affirmations(clause, subject, verb, whole)


def _affirmations(clause: Clause, subject: Topic, verb: Topic, whole: Topic) -> Iterator[Claim]:
    """ "Eats red meat on Sundays" also affirms "eats red meat" and "eats meat"."""
    objects = []
    if clause.phrases:
        first = clause.phrases[0]
        objects.append(topic_of(first.words, first.preposition))
        if not first.preposition and not any(word.proper or word.text == "of" for word in first.words):
            objects.append(topic_of(first.words[-1:]))
    sort = "can" if clause.able else "is"
    entailed = [whole, *(verb | each for each in objects)]
    if verb and subject and not clause.direct and clause.verb in lexicon.HOLDING_VERBS:
        entailed.append(verb)
    yield from (Claim(slot(sort, subject, topic), AFFIRMED) for topic in entailed if topic)
    if clause.verb in lexicon.HOLDING_VERBS or clause.verb == "have" or (not verb and not clause.labelled):
        yield from (Claim(slot("has", subject, topic), AFFIRMED) for topic in objects[:1])


def _replaced(clause: Clause) -> Phrase | None:
    if clause.verb == "replace":
        return clause.direct if clause.phrase("with") else None
    return (
        clause.phrase("from") if clause.verb in ("switch", "migrate", "move") and not clause.direct else None
    )


def _ending_claims(clause: Clause) -> Iterator[Claim]:
    """ "Stopped using Slack", "sold her car", "left the board"."""
    phrases = [phrase for phrase in clause.phrases if not _tells_when(phrase)]
    subject = topic_of(clause.subject)
    if not phrases or phrases[0].preposition:
        return
    first = phrases[0].words[0]
    if len(phrases) == 2 and phrases[1].preposition == "from":
        # What is removed from a group is no longer in it, and the group no longer has it.
        member, group = topic_of(phrases[0].words), topic_of(phrases[1].words)
        yield from (Claim(slot("has", *pair), DENIED) for pair in ((member, group), (group, member)))
    elif lexicon.VERB_FORMS.get(first.text, ("", None))[1] is Form.GERUND and clause.verb in ("stop", "quit"):
        yield Claim(slot("is", subject, topic_of_phrases(phrases)), DENIED)
    elif _is_given_up(clause.verb, phrases[0]):
        yield Claim(
            slot("has", subject, topic_of_phrases(phrases) - (subject if first.text == "my" else set())),
            DENIED,
        )
        if phrases[0].words[0].root == "support" or phrases[0].words[-1].root == "support":
            yield Claim(slot("is", subject, topic_of_phrases(phrases)), DENIED)


def _is_given_up(verb: str, phrase: Phrase) -> bool:
    last = phrase.words[-1]
    if verb == "leave":
        return last.root in lexicon.GROUPS or (last.proper and len(phrase.words) <= 2)
    if verb in ("sell", "lose"):
        return phrase.words[0].text in ("my", "our", "his", "her", "their", "its") or last.root == "access"
    return not phrase.is_indefinite


def _tells_when(phrase: Phrase) -> bool:
    word = phrase.words[0]
    return word.is_past_time or word.text in lexicon.RELATIVE_TIMES or isinstance(word.value, Moment)


def _without_negating_prefix(clause: Clause) -> Clause:
    """ "Is unencrypted" as "is not encrypted"."""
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


def state_claims(clause: Clause) -> Iterator[Claim]:
    if clause.negated or clause.able:
        return
    if clause.verb in lexicon.OPPOSED_VERBS and (
        not clause.past or clause.verb in lexicon.ONCE_ONLY_VERBS | {"lose", "decline"}
    ):
        done = clause.about_doer()
        if not any(phrase.is_indefinite for phrase in done.phrases):
            topics = topic_of(done.subject), topic_of_phrases(done.phrases)
            yield from _poles("does", lexicon.OPPOSED_VERBS[clause.verb], *topics)
    clause = clause.about_object()
    subject = topic_of(clause.subject) - {"status", "state"} or topic_of(clause.subject)
    if not subject:
        return
    for state, rest in _states(clause):
        yield from _poles("state", lexicon.STATES[state], subject | rest)
    if quality := _quality(clause):
        stance = _LISTED if quality in lexicon.STATES else _UNLISTED
        yield Claim(slot("quality", subject), stance, Name((quality,), is_label=False))


def _poles(sort: str, scales: list[tuple[int, int, int]], *topics: Topic) -> Iterator[Claim]:
    for scale, pole, count in scales:
        stance = Stance(str(pole), tuple(str(other) for other in range(count) if other != pole))
        yield Claim(slot(f"{sort} {scale}", *topics), stance)


def _states(clause: Clause) -> Iterator[tuple[str, Topic]]:
    """Each state that the subject is said to be in, with the words that narrow it."""
    written = clause.verb_as_written
    if (
        written in lexicon.STATES
        and not clause.direct
        and (clause.passive or clause.past or clause.progressive or not clause.phrases)
    ):
        is_lasting = clause.past and written in lexicon.LASTING_STATES
        rest = [
            p for p in clause.phrases if not (is_lasting and _tells_when(p)) and not _tells_why(p, written)
        ]
        yield written, topic_of_phrases(rest)
    is_result = not clause.past or clause.verb not in ("be", "work")
    if (
        clause.verb in _LINKING_VERBS
        and clause.phrases
        and is_result
        and clause.phrases[0].preposition in ("", "to", "as")
    ):
        first, *others = clause.phrases
        words = content(first.words) or list(first.words)
        for word in words[:3]:
            if word.text in lexicon.STATES and (not word.proper or len(words) == 1):
                rest = [p for p in others if not _tells_why(p, word.text)]
                yield word.text, topic_of([w for w in words if w is not word]) | topic_of_phrases(rest)


def _tells_why(phrase: Phrase, state: str) -> bool:
    return (phrase.preposition == "by" and not phrase.words[0].value) or (state, phrase.preposition) in (
        ("blocked", "on"),
        ("married", "to"),
        ("engaged", "to"),
    )


def _quality(clause: Clause) -> str:
    """The lone adjective of "the export job is idempotent"."""
    if clause.past or clause.labelled or clause.added or len(clause.subject) < 2:
        return ""
    if clause.verb == "be" and len(clause.phrases) == 1 and clause.direct and len(clause.direct.words) == 1:
        word = clause.direct.words[0]
        return word.text if word.text.replace("-", "").isalpha() and not word.proper else ""
    return clause.verb_as_written if (clause.passive or clause.progressive) and not clause.phrases else ""
