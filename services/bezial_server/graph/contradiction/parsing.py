"""Finds the clause in a run of words."""

from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.clauses import Clause, Phrase, Words, head_of
from bezial_server.graph.contradiction.lexicon import Form
from bezial_server.graph.contradiction.values import PERIOD, Moment, Quantity
from bezial_server.graph.contradiction.verbs import (
    BE,
    DO,
    FINITE,
    HAVE,
    LONGEST_SUBJECT,
    NO_VERB,
    SKIPPED,
    has_verb,
    verb_form,
    verb_position,
)
from bezial_server.graph.contradiction.words import FIGURE, Word

_GET = frozenset({"get", "gets", "got"})
_PAST = frozenset({"was", "were", "had", "did", "got"})
_AUXILIARIES = FINITE | BE | _GET
_OFTEN_NUMBERED = lexicon.NUMBERED | lexicon.LIGHT_MEASURES | lexicon.MANY_VALUED_NOUNS
_NUMBERED_THINGS = lexicon.NUMBERED | {"code"}
_AFTER_A_PERFECT = lexicon.DETERMINERS | lexicon.PREPOSITIONS | lexicon.NUMBERED | {"", FIGURE}
_KNOWN_NOUNS = lexicon.NAMED_ATTRIBUTES | lexicon.EMPTY_HEADS | lexicon.KINDS.keys()
# "A ticket costs $5" speaks of every ticket.
_DEFINING_VERBS = frozenset({"cost", "last", "require", "expire"})
_IS = Word("is", "is")
_CLAUSE_OPENERS = frozenset({"i", "we", "it", "he", "she", "they", "not"})


def parse_clause(words: Words, *, implied_subject: Words, ongoing: bool) -> Clause | None:
    """`implied_subject` is that of "Lives in Oslo". `ongoing` makes "has lived" speak of the present."""
    texts = {word.text for word in words}
    is_rule = bool(words) and words[0].text in ("always", "never", "do", "use", "using")
    words = [word for word in _main_clause(words) if word.text not in SKIPPED]
    start = 0 if is_rule else verb_position(words)
    if _counts(words[:2]) and len(words) > 3 and words[2].text in ("in", "on") and start in (None, 1):
        clause: Clause | None = _joined(words[:2], words[2:])
    elif start is None:
        clause = _verbless(words)
    else:
        clause = _with_verb(words[:start] if start or is_rule else implied_subject, words[start:], ongoing)
    if clause is None or len(clause.subject) > LONGEST_SUBJECT:
        return None
    opening = clause.subject[0].text if clause.subject else ""
    is_generic = clause.verb in _DEFINING_VERBS and not (clause.past or clause.passive or clause.progressive)
    if opening == "here" or (opening in ("a", "an") and not is_generic):
        return None
    if opening == "they" and clause.verb in lexicon.CHANGE_VERBS and _has_definite_object(clause):
        clause = replace(clause, subject=())  # who moved the demo does not matter
    if opening == "there":
        clause = _as_possession(clause)
    elif _is_head_count(clause):
        clause = _as_possession(replace(clause, phrases=[Phrase("", clause.subject), *clause.phrases]))
    clause = _with_particle(clause)
    is_change = clause.verb in lexicon.CHANGE_VERBS and _tells_of_change(clause)
    return replace(
        clause,
        phrases=_without_time_of_change(clause) if is_change else clause.phrases,
        revised=is_change or "instead-of" in texts or not texts.isdisjoint(lexicon.REVISERS),
        added=not texts.isdisjoint(lexicon.ADDERS),
    )


def _has_definite_object(clause: Clause) -> bool:
    return clause.direct is not None and clause.direct.words[0].text in ("the", "our", "my")


def _with_particle(clause: Clause) -> Clause:
    """Reads "turned the pump off" as "disabled the pump"."""
    direct = clause.direct if clause.verb in ("turn", "switch") else None
    if not direct or len(direct.words) < 2 or direct.words[-1].text not in ("on", "off"):
        return clause
    verb = "enable" if direct.words[-1].text == "on" else "disable"
    phrases = [Phrase("", direct.words[:-1]), *clause.phrases[1:]]
    return replace(clause, verb=verb, verb_as_written=f"{verb}d", phrases=phrases)


def _is_head_count(clause: Clause) -> bool:
    """As in "8 nodes are in the cluster"."""
    if clause.verb != "be" or not _counts(clause.subject) or len(clause.phrases) != 1:
        return False
    preposition, place = clause.phrases[0]
    return preposition in ("in", "on") and not any(word.value for word in place)


def _counts(words: Words) -> bool:
    if len(words) != 2 or not isinstance(count := words[0].value, Quantity):
        return False
    return not count.dimension and words[1].root != words[1].text


def _as_possession(clause: Clause) -> Clause:
    """Reads "there are 8 nodes in the cluster" as "the cluster has 8 nodes"."""
    place = clause.phrase("in", "on", "at")
    if place and any(word.value for word in place.words):
        place = None
    return replace(clause, subject=place.words if place else (), verb="have", phrases=clause.without(place))


def parse_labelled(label: Words, value: Words) -> Clause:
    revised = any(word.text in lexicon.REVISERS for word in value)
    kept = [word for word in _main_clause(value) if word.text not in SKIPPED] or value
    negated = len(kept) > 1 and kept[0].text == "not"
    phrases, words = _phrases(kept[negated:]), [*label, _IS, *kept]
    return Clause(label, "be", phrases, words, negated=negated, revised=revised, labelled=True)


def rejected_alternative(clause: Clause, words: Words) -> Clause | None:
    """To say "uses gRPC instead of REST" is also to say "does not use REST"."""
    texts = [word.text for word in words]
    if "instead-of" not in texts[2:] or clause.negated or not clause.phrases:
        return None
    rejected = _phrases([word for word in words[texts.index("instead-of") + 1 :] if word.text not in SKIPPED])
    if len(rejected) != 1:
        return None
    phrase = Phrase(rejected[0].preposition or clause.phrases[-1].preposition, rejected[0].words)
    return replace(clause, phrases=[*clause.phrases[:-1], phrase], words=(), negated=True)


def _main_clause(words: Words) -> Words:
    """Leaves out a leading "since ...," and everything from the first reason or second clause."""
    texts = [word.text for word in words]
    start = texts.index(",") + 1 if texts[:1] in (["since"], [","]) and "," in texts else 0
    for index in range(start + 2, len(words)):
        if texts[index] in lexicon.ASIDES or texts[index] == "since":
            return words[start:index]
        is_joint = texts[index] in ("and", ",") and _opens_clause(words[index + 1 :])
        if is_joint and has_verb(words[start:index]):
            return words[start:index]
    return words[start:]


def _opens_clause(words: Words) -> bool:
    if not words:
        return False
    base, form = verb_form(words[0])
    if base in lexicon.PLAIN_VERBS and form in (Form.THIRD_PERSON, Form.PAST):
        return True
    return words[0].text in _CLAUSE_OPENERS or any(word.text in FINITE for word in words[:4])


def _with_verb(subject: Words, rest: Words, ongoing: bool) -> Clause | None:
    end = 0
    while end < len(rest) and (rest[end].text in _AUXILIARIES or rest[end].text in ("not", "never")):
        end += 1
    group = [word.text for word in rest[:end]]
    auxiliaries = [text for text in group if text in _AUXILIARIES]
    last = auxiliaries[-1] if auxiliaries else ""
    base, form, written = _main_verb(rest[end:], last)
    if not base and not auxiliaries:
        base = "be"
    elif base:
        end += 1
    is_linked = last in BE or (last in _GET and bool(base))
    is_perfect = not HAVE.isdisjoint(auxiliaries) and form is Form.PAST and not ongoing
    is_simple_past = not auxiliaries and form is Form.PAST
    tail = rest[end:]
    has_no = bool(tail) and tail[0].text == "no" and len(tail) > 1
    subject_no = bool(subject) and subject[0].text == "no"
    negations = group.count("not") + group.count("never") + has_no + subject_no
    if negations > 1:
        return None
    is_standing = is_simple_past and written in lexicon.STANDING_PARTICIPLES and _lacks_object(tail)
    return Clause(
        subject=[word for word in subject[subject_no:] if word.text != "we"],
        verb=base or ("be" if is_linked else "have" if last in HAVE | _GET else "do"),
        phrases=_phrases(tail[has_no:]),
        words=[*subject, *rest],
        verb_as_written=written,
        past=is_perfect or (is_simple_past and not is_standing) or not _PAST.isdisjoint(auxiliaries),
        passive=form is Form.PAST
        and (is_linked or is_standing or (is_simple_past and _is_clipped_passive(base, tail))),
        progressive=form is Form.GERUND,
        negated=bool(negations),
        future="will" in group,
        able="can" in group,
    )


def _lacks_object(tail: Words) -> bool:
    """In "Ana hosted on Friday" and "Ana led by 3", the object is only left unsaid."""
    if not tail or tail[0].text == "for":
        return True
    return tail[0].text in ("on", "in", "at", "by", "with", "under") and not any(w.value for w in tail[:2])


def _is_clipped_passive(verb: str, tail: Words) -> bool:
    """As in "Billing owned by Ana"."""
    return bool(tail) and tail[0].text == "by" and verb not in lexicon.CHANGE_VERBS


def _main_verb(words: Words, auxiliary: str) -> tuple[str, Form | None, str]:
    """The first word's base, form and text, if it can be the verb after this auxiliary."""
    if not words or words[0].value or (auxiliary and words[0].proper):
        return "", None, ""
    word = words[0]
    base, form = lexicon.VERB_FORMS.get(word.text, NO_VERB)
    unchanging = lexicon.UNCHANGING_PARTICIPLES if auxiliary else lexicon.UNCHANGING_VERBS
    if base in unchanging and form is Form.BASE and auxiliary not in DO | lexicon.MODALS:
        form = Form.PAST
    if auxiliary in BE | _GET | HAVE:
        following = words[1].text if len(words) > 1 else ""
        # Before most nouns it is an adjective: "has unlimited storage".
        is_verb = following in _AFTER_A_PERFECT if auxiliary in HAVE else following == "by"
        if is_verb and lexicon.is_unlisted_past(word.text):
            return word.root, Form.PAST, word.text
        fits = form is Form.PAST or (form is Form.GERUND and auxiliary in BE)
        return (base, form, word.text) if fits else ("", None, "")
    if lexicon.is_unlisted_past(word.text):
        form = Form.PAST
    return base or word.root, form, word.text


def _verbless(words: Words) -> Clause | None:
    """A jotting such as "Standup 9:30" or "Dark mode off"."""
    if len(words) < 2 or words[0].text == "not":
        return None
    if words[0].text in lexicon.VERB_FORMS and words[1].text in lexicon.DETERMINERS:
        return None  # an errand: "Call the vendor at 3"
    if words[0].text == "no":
        return Clause((), "have", _phrases(words[1:]), words, negated=True)
    for index in range(1, len(words)):
        if _opens_value(words, index):
            start = index - (words[index - 1].text in lexicon.PREPOSITIONS)
            return _joined(words[:start], words[start:]) if _is_label(words[:start]) else None
    if words[-1].text in lexicon.STATES:
        return _joined(words[:-1], words[-1:])
    if len(words) > 3 and words[-3].text in lexicon.STATES and words[-2].text == "for":
        return _joined(words[:-3], words[-3:])
    # No verb that the lists know, but "staging mirrors production" has the shape of one.
    guess = next(
        (i for i in range(1, len(words) - 1) if words[i].text.endswith("s") and not words[i].proper), 0
    )
    return _with_verb(words[:guess], words[guess:], ongoing=False) if guess else None


def _is_label(words: Words) -> bool:
    """Whether the words before a jotting's value name what has it, and tell of no deed or errand."""
    if not words or head_of(words) in lexicon.MANY_VALUED_NOUNS:
        return False
    first, last = words[0], words[-1]
    base, form = lexicon.VERB_FORMS.get(first.text, NO_VERB)
    is_past = lexicon.is_unlisted_past(first.text)
    if last.root in _NUMBERED_THINGS and len(words) > 1:
        # In "Check port 80" and "Ben sweeps level 2", the number tells which. An unknown word may be a verb.
        owner = [word for word in words[:-1] if word.text not in lexicon.DETERMINERS | lexicon.GLUE]
        may_be_verb = is_past or form in (Form.BASE, Form.PAST) or not all(map(_is_known_noun, owner[1:]))
        return not (may_be_verb or first.text == "we" or first.root in lexicon.MANY_VALUED_NOUNS)
    is_errand = form is Form.BASE and base in lexicon.PLAIN_VERBS - lexicon.ONE_OFF_VERBS
    return last.root in lexicon.MEASURES or not (is_past or is_errand)


def _is_known_noun(word: Word) -> bool:
    return word.proper or word.root in _KNOWN_NOUNS


def _joined(subject: Words, complement: Words) -> Clause:
    return Clause(subject, "be", _phrases(complement), [*subject, _IS, *complement])


def _opens_value(words: Words, index: int) -> bool:
    """The "80" of "timeout 80" does. That of "rack 80" or "port 80" only names a thing."""
    word, before = words[index], words[index - 1]
    if word.root in lexicon.KINDS and before.text == "on":
        return True
    if word.value and (isinstance(word.value, Moment) or word.value.dimension):
        return True
    if before.root in ("number", "floor"):  # "note number 80", "leak on floor 2"
        return False
    if before.root in ("minimum", "maximum"):
        return word.value is not None
    is_attribute = before.root in lexicon.MEASURES and (index > 1 or before.root not in _OFTEN_NUMBERED)
    return is_attribute and index + 1 == len(words) and (word.value is not None or word.proper)


def _phrases(words: Words) -> list[Phrase]:
    phrases: list[Phrase] = []
    preposition, run = "", list[Word]()
    for index, word in enumerate(words):
        is_preposition = word.text in lexicon.PREPOSITIONS and index + 1 < len(words)
        if is_preposition and word.text == "of" and run and not run[-1].value:
            run.append(word)
        elif is_preposition or (run and _is_adverbial(word)):
            if run:
                phrases.append(Phrase(preposition, run))
            preposition, run = (word.text, []) if is_preposition else ("on", [word])
        elif word.text != "," or index + 1 < len(words):
            run.append(word)
    return [*phrases, Phrase(preposition, run)] if run else phrases


def _is_adverbial(word: Word) -> bool:
    is_period = isinstance(word.value, Quantity) and word.value.dimension == PERIOD
    return (
        is_period
        or word.is_past_time
        or word.text in lexicon.RELATIVE_TIMES
        or word.text in ("every", "next")
    )


def _tells_of_change(clause: Clause) -> bool:
    """True of "the demo moves to Friday"; "the script moves files to S3" tells of a habit."""
    if clause.negated or clause.able:
        return False
    return clause.past or clause.passive or not clause.direct or clause.verb in lexicon.APPOINTING_VERBS


def _without_time_of_change(clause: Clause) -> list[Phrase]:
    """The hour is the new value in "moved to Friday at 9", but not in "pushed to main at 9"."""
    goal = clause.phrase("to", "for", "until")
    sets_time = goal.tells_when if goal else clause.verb in lexicon.RESCHEDULING_VERBS | {"set"}
    prepositions = ("in", "on", "") if sets_time or not clause.past else ("in", "on", "", "at")
    return [each for each in clause.phrases if not (each.tells_when and each.preposition in prepositions)]
