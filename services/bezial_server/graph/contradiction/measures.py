"""Claims whose value is an amount, a frequency or a time."""

from collections.abc import Iterator
from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    IMPLIED,
    REVISED,
    STATED,
    Claim,
    Topic,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, content, head_of
from bezial_server.graph.contradiction.values import ORDINAL, PERIOD, Moment, Quantity
from bezial_server.graph.contradiction.words import Word

_MOST_AMOUNTS = 3
_BOUNDS = frozenset({"over", "under", "above", "below", "between", "than"})
_LIMITS = frozenset({"minimum", "maximum"})
_BEFORE_NEW_VALUE = frozenset({"to", "at", "for", "until"})
# "Is valid for an hour" and "expires after an hour" both mean "lasts an hour".
_UNSAID = {
    "duration": frozenset({"end", "after", "valid", "ttl"}),
    "time": frozenset({"start", "next"}),
    PERIOD: frozenset({"interval"}),
}


def measure_claims(clause: Clause) -> Iterator[Claim]:
    if clause.verb == "require":
        clause = clause.about_doer()
    if clause.negated or clause.added or not any(w.value for phrase in clause.phrases for w in phrase.words):
        return
    if not (clause.holds_now or _is_record(clause)) or _is_one_of_many(clause):
        return
    if clause.is_change:
        clause = clause.about_object()
        clause = replace(clause, phrases=clause.without(clause.phrase("from"), clause.phrase("by")))
    figures = [(phrase, word) for phrase in clause.phrases for word in phrase.words if word.value]
    quantities = [(phrase, word, word.value) for phrase, word in figures if isinstance(word.value, Quantity)]
    periods = {word: value for _, word, value in quantities if value.dimension == PERIOD}
    amounts = [entry for entry in quantities if entry[1] not in periods]
    if len(amounts) > _MOST_AMOUNTS or len(periods) > 1:
        return
    period = next(iter(periods.values()), None)
    for phrase, word, amount in amounts:
        rate = replace(amount, per=period.unit * (period.amount or 1)) if period else amount
        yield from _amount_claims(clause, phrase, word, rate, _rest(clause, word, *periods))
    if not amounts:
        times = [(phrase, word) for phrase, word in figures if isinstance(word.value, Moment)]
        yield from _time_claims(clause, times, list(periods))
        if period:
            yield from _claims(clause, period, _rest(clause, *(word for _, word in figures)))


def _is_record(clause: Clause) -> bool:
    """A birth has one date and "Q1 revenue" one value, but "the ride was $20" may be of any ride."""
    if clause.passive and clause.verb in ("bear", "find"):
        return True
    is_dated = any(word.value for word in clause.subject) and len(clause.subject) > 1
    return is_dated and clause.verb in ("be", "last", "start", "begin", "end", "cost", "total")


def _is_one_of_many(clause: Clause) -> bool:
    if clause.labelled:
        return head_of(clause.subject) in lexicon.MANY_VALUED_NOUNS
    is_errand = clause.progressive and clause.may_be_personal and not clause.revised
    return is_errand and clause.verb not in lexicon.ONE_OFF_VERBS | {"run", "use"}


def _rest(clause: Clause, *taken: Word) -> Topic:
    return topic_of_phrases(
        Phrase("" if clause.is_change else phrase.preposition, [w for w in phrase.words if w not in taken])
        for phrase in clause.phrases
        if not (phrase.preposition == "per" and phrase.words[0] in taken)
    )


def _amount_claims(
    clause: Clause, phrase: Phrase, word: Word, amount: Quantity, rest: Topic
) -> Iterator[Claim]:
    if phrase.preposition in _BOUNDS or (clause.is_change and phrase.preposition not in _BEFORE_NEW_VALUE):
        return
    words = [each for each in content(phrase.words) if each.root not in _LIMITS]
    before, after = words[: words.index(word)], words[words.index(word) + 1 :]
    is_many = clause.verb in lexicon.MANY_VALUED_VERBS
    if amount.dimension == ORDINAL or (before and not amount.dimension):
        label = after[:1] if amount.dimension else before[-1:]
        if label and _is_numbered(label[0].root) and _has_one_number(clause, label[0].root):
            yield from _claims(
                replace(clause, verb="be", past=clause.past and not clause.is_change),
                replace(amount, dimension=""),
                rest,
            )
        return
    is_modifier = bool(after) and (phrase.is_indefinite or (is_many and bool(amount.dimension)))
    if (is_modifier and after[-1].root not in lexicon.MEASURES) or (
        is_many and not after and not amount.dimension
    ):
        return
    if amount.dimension == "duration" and "interval" in topic_of(clause.subject):
        yield from _claims(clause, replace(amount, dimension=PERIOD), rest)
    if head_of(clause.subject) in lexicon.MEASURES and clause.verb != "have":
        rest -= topic_of(after)
    if clause.verb != "be":
        rest -= {"maximum"}  # "allows 5" and "allows up to 5"
    yield from _claims(clause, amount, rest)
    if (
        clause.verb in lexicon.RESCHEDULING_VERBS
        and amount.digits.isdecimal()
        and not (amount.dimension or after)
    ):
        yield from _claims(clause, Moment.at(int(amount.digits), 0, None), rest)


def _is_numbered(root: str) -> bool:
    return root in lexicon.NUMBERED or root in lexicon.MEASURES or root in lexicon.KINDS


def _has_one_number(clause: Clause, noun: str) -> bool:
    """A server listens on one port, but a firewall blocks many."""
    if clause.verb in lexicon.MANY_VALUED_VERBS:
        return clause.verb == "work"
    if clause.labelled and clause.subject and lexicon.is_past(clause.subject[-1].text):  # "Checked: port 80"
        return False
    return noun not in lexicon.NUMBERED or clause.verb in lexicon.STATIONING_VERBS


def _time_claims(clause: Clause, times: list[tuple[Phrase, Word]], periods: list[Word]) -> Iterator[Claim]:
    if any(phrase.is_indefinite for phrase in clause.phrases):
        return
    if len(times) == 2 and times[1][0].preposition in ("to", "until") and not clause.is_change:
        rest = _rest(clause, *(word for _, word in times)) - {"from", "until"}
        for (_, word), edge in zip(times, ("from", "until"), strict=True):
            if isinstance(word.value, Moment) and (word.value.minute is not None or not rest):
                yield from _claims(clause, word.value, rest | {edge})
        return
    moment, taken = _moment(times)
    if moment is None:
        return
    rest = _rest(clause, *taken, *periods)
    if _happens_many_times(clause, moment) and rest.isdisjoint({"from", "until"}):
        topic = topic_of(clause.subject) | rest | _verb(clause)
        yield Claim(slot("time", topic), REVISED if clause.revised else IMPLIED, moment)
    elif clause.verb == "extend":
        for ending in ("end", "deadline"):
            yield from _claims(clause, moment, rest | {ending})
    else:
        yield from _claims(clause, moment, rest)


def _moment(times: list[tuple[Phrase, Word]]) -> tuple[Moment | None, list[Word]]:
    """The one moment that the words add up to, and which of them it took."""
    moment: Moment | None = Moment()
    taken = []
    for phrase, word in times:
        if moment is None or not isinstance(word.value, Moment) or len(content(phrase.words)) > 2:
            return None, []
        if moment.minute is not None and word.value.weekday is not None:
            break  # in "opens at 8 on Sundays" the day narrows the claim
        moment = moment.joined(word.value)
        taken.append(word)
    return moment if taken else None, taken


def _happens_many_times(clause: Clause, moment: Moment) -> bool:
    if clause.is_change or clause.verb in lexicon.ONE_OFF_VERBS - {"open", "close", "ship"}:
        return False
    if clause.verb in lexicon.MANY_VALUED_VERBS or clause.able:
        return moment.weekday is not None or clause.verb not in lexicon.ONE_OFF_VERBS
    is_state = clause.verb_as_written in lexicon.STATES and clause.verb not in lexicon.LIGHT_VERBS
    if clause.is_first_person or is_state:
        return moment.minute is None
    complement = clause.direct.words[0] if clause.direct and clause.verb in ("be", "have") else None
    return complement is not None and not complement.value and complement.text not in ("due", "next", "every")


def _verb(clause: Clause) -> Topic:
    is_light = clause.verb in lexicon.LIGHT_VERBS or clause.is_change
    return frozenset() if is_light else frozenset({lexicon.root_of(clause.verb)})


def _claims(clause: Clause, value: Quantity | Moment, rest: Topic) -> Iterator[Claim]:
    sort = "time" if isinstance(value, Moment) else f"amount {value.dimension}"
    whole = topic_of(clause.subject) | rest | _verb(clause)
    if head_of(clause.subject) in lexicon.MEASURES:
        whole -= {"new", "current", "latest"}
    if clause.past and not clause.is_change:
        whole |= {"past"}
    if clause.verb in ("start", "begin") and sort == "amount duration":  # a delay, and not a length
        whole |= {"start"}
    if _is_between_people(clause):
        whole |= {f"by:{clause.subject[0].root}"}
    unsaid = _UNSAID.get("time" if isinstance(value, Moment) else value.dimension, frozenset())
    topic = (whole - lexicon.LIGHT_MEASURES - unsaid) or whole
    if topic:
        yield Claim(slot(sort, topic), REVISED if clause.revised else STATED, value)
    # "The flight moved to Friday" does not say which of its times moved.
    bare = topic - _verb(clause) - {"deadline"}
    could_be_age = clause.may_be_personal and isinstance(value, Quantity) and not value.dimension
    if bare and bare != topic and not (could_be_age or clause.passive or is_side_sum(clause, value)):
        yield Claim(slot(sort, bare), IMPLIED, value)


def is_side_sum(clause: Clause, value: Quantity | Moment) -> bool:
    """The money that a plan includes, pays or saves is not what it costs, or what it "was raised to"."""
    return isinstance(value, Quantity) and value.dimension in lexicon.CURRENCIES and bool(_verb(clause))


def _is_between_people(clause: Clause) -> bool:
    """What Ana owes Ben is not what Ben owes Ana."""
    if not (clause.subject and clause.may_be_personal and clause.direct and _verb(clause)):
        return False
    other = clause.direct.words[0]
    return other.proper and other.text != "my" and not _is_numbered(other.root)
