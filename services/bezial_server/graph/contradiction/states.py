"""Claims of a state that has an opposite, such as open and closed."""

import re
from collections.abc import Iterator

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    Claim,
    Stance,
    Topic,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, content
from bezial_server.graph.contradiction.values import Moment, Name, Quantity, Style

_LINKING_VERBS = lexicon.COPULAS | {"go", "turn", "work", "promote", "demote", "make", "mark", "set"}
_OPPOSING_AFFIXES = re.compile(
    r"^(?:non|un|in|im|ir|il|dis|de|anti|over|under|up|down|out|pre|post|uni|bi|multi|single)-?(?=\w{4})"
    r"|(?<=\w{3})-?(?:less|ful|free|y)$"
)
# Words of one stem are often opposites, but "valuable" and "invaluable" are not: the model decides.
_VARIANT = Stance("v", ("v", "p"))
_PLAIN = Stance("p", ("v",))
# The model also decides between a state that the lists know and a word that they do not.
_LISTED = Stance("l", ("u",))
_UNLISTED = Stance("u", ("l",))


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
        stem = _OPPOSING_AFFIXES.sub("", quality)
        stance = _PLAIN if stem == quality else _VARIANT
        name = Name((quality,), Style.DESCRIPTION)
        yield Claim(slot(f"quality {stem}", subject), stance, name)
        if not clause.may_be_personal:  # to the model, "senior" rules out "young"
            yield Claim(slot("quality", subject), _LISTED if quality in lexicon.STATES else _UNLISTED, name)


def _poles(sort: str, scales: list[tuple[int, int, int]], *topics: Topic) -> Iterator[Claim]:
    for scale, pole, count in scales:
        stance = Stance(str(pole), tuple(str(other) for other in range(count) if other != pole))
        yield Claim(slot(f"{sort} {scale}", *topics), stance)


def _states(clause: Clause) -> Iterator[tuple[str, Topic]]:
    """Each state that the subject is said to be in, with the words that narrow it."""
    written = clause.verb_as_written
    if _is_booked(clause):
        yield "scheduled", frozenset()
    if _is_priced(clause):
        yield "priced", frozenset()
    if clause.direct and not clause.past and (manner := clause.direct.words[0].text).endswith("ly"):
        verb = frozenset(() if clause.verb in ("do", "be") else [clause.verb])
        if manner in lexicon.STATES and len(clause.direct.words) == 1:
            yield manner, verb | topic_of_phrases(clause.phrases[1:])
    if (
        written in lexicon.STATES
        and not clause.direct
        and (clause.passive or clause.past or clause.progressive or not clause.phrases)
    ):
        is_lasting = clause.past and written in lexicon.LASTING_STATES
        rest = [p for p in clause.phrases if not (is_lasting and p.tells_when) and not _tells_why(p, written)]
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


def _is_booked(clause: Clause) -> bool:
    """Whether it gives an event's date. A time will not do: one cancelled standup leaves the rest at 9."""
    if clause.past or clause.verb not in lexicon.LIGHT_VERBS or len(clause.phrases) != 1:
        return False
    value = clause.phrases[0].words[-1].value
    return isinstance(value, Moment) and value.day is not None


def _is_priced(clause: Clause) -> bool:
    if clause.past or clause.verb not in ("be", "cost") or not clause.direct or len(clause.phrases) > 1:
        return False
    value = clause.direct.words[-1].value
    return isinstance(value, Quantity) and value.dimension in lexicon.CURRENCIES and bool(value.amount)


def _tells_why(phrase: Phrase, state: str) -> bool:
    return (phrase.preposition == "by" and not phrase.words[0].value) or (state, phrase.preposition) in (
        ("blocked", "on"),
        ("married", "to"),
        ("engaged", "to"),
    )


def _quality(clause: Clause) -> str:
    """The lone adjective of "the export job is idempotent"."""
    if clause.past or clause.labelled or clause.added:
        return ""
    if clause.verb == "be" and len(clause.phrases) == 1 and clause.direct and len(clause.direct.words) == 1:
        word = clause.direct.words[0]
        return word.text if word.text.replace("-", "").isalpha() and not word.proper else ""
    return clause.verb_as_written if (clause.passive or clause.progressive) and not clause.phrases else ""
