"""Claims whose value is a name: where a thing is, what it is, and who holds a post."""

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
from bezial_server.graph.contradiction.clauses import Clause, Phrase, Words, content, head_of
from bezial_server.graph.contradiction.values import Name, Quantity

_LONGEST_NAME = 5
_ADJECTIVE_ENDINGS = ("ed", "ing", "ful", "less", "ous", "able", "ible", "ive", "ly", "ent", "ant")
_DEFINITE = frozenset({"the", "our", "my", "its", "his", "her", "their", "'s"})
_RENEWALS = frozenset({"new", "current"})
_RESETTING_VERBS = frozenset(
    {"change", "switch", "set", "rename", "update", "revert", "upgrade", "downgrade"}
)
# A program runs on several of these.
_PLATFORM_KINDS = frozenset({"system", "mobile", "browser"})


def relation_claims(clause: Clause) -> Iterator[Claim]:
    if clause.negated or clause.added or clause.able or not clause.phrases:
        return
    if clause.is_change:
        clause = replace(clause, phrases=clause.without(clause.phrase("from")))
    about_object = clause.about_object()
    yield from _frame_claims(about_object)
    if clause.holds_now or head_of(clause.subject) == "cause":
        yield from _identity_claims(about_object)
    if clause.holds_now or (clause.passive and clause.verb == "assign"):
        yield from _post_claims(clause)
        yield from _holder_claims(clause)
        yield from _choice_claims(clause)
        yield from _occupation_claims(clause)


def _name(words: Words, *, bare_is_label: bool = False) -> Name | None:
    kept = [word for word in content(words) if word.text != "and"]
    if not 0 < len(kept) <= _LONGEST_NAME or any(word.text in lexicon.NEGATORS for word in kept):
        return None
    if kept[0].value or any(
        w.value and not (isinstance(w.value, Quantity) and not w.value.dimension) for w in kept
    ):
        return None
    if kept[-1].root in lexicon.VAGUE_PLACES and not kept[-1].proper:
        return None
    name = Name(tuple(word.root for word in kept), is_label=True)
    is_bare = bare_is_label and words[0].text not in lexicon.DETERMINERS and words[0].text != "my"
    is_proper = any((word.proper and word.text != "my") or word.value for word in kept)
    return name if is_bare or is_proper or name.kind or name.is_known_place else replace(name, is_label=False)


def _claim(clause: Clause, topic: Topic, name: Name) -> Claim:
    return Claim(slot("name", topic), REVISED if clause.revised else STATED, name)


def _frame_claims(clause: Clause) -> Iterator[Claim]:
    """ "Ana lives in Oslo", "the site is hosted on Netlify"."""
    if not clause.phrases:
        return
    first, *others = clause.phrases
    frame = clause.verb, clause.passive and not clause.is_change, first.preposition
    name = _name(first.words, bare_is_label=clause.verb != "be")
    if name is None or not (clause.holds_now or frame in lexicon.LASTING_FRAMES):
        return
    subject = topic_of(clause.subject)
    topic = subject | topic_of_phrases(others)
    if frame in lexicon.LASTING_FRAMES:
        yield _claim(clause, topic | set(lexicon.LASTING_FRAMES[frame]), replace(name, is_label=True))
    elif first.is_indefinite:
        return
    elif classified := _classified(clause, first, name):
        yield _claim(clause, topic | {classified[0]}, classified[1])
    elif frame in lexicon.FRAMES:
        is_detail = all(
            phrase.preposition in ("with", "as", "in") and not phrase.words[0].value for phrase in others
        )
        for attribute in lexicon.FRAMES[frame]:
            if _can_be_value(clause, first, attribute, name):
                about = subject if is_detail and attribute in lexicon.PERSONAL_ATTRIBUTES else topic
                yield _claim(clause, about | {lexicon.root_of(attribute)}, name)
    elif first.preposition and clause.verb != "be" and clause.verb not in lexicon.MANY_VALUED_VERBS:
        if topic and not clause.is_first_person and not clause.is_change:
            open_frame = slot(f"name {clause.verb} {first.preposition}", topic)
            yield Claim(open_frame, REVISED if clause.revised else IMPLIED, name)


def _classified(clause: Clause, phrase: Phrase, name: Name) -> tuple[str, Name] | None:
    """In "is on the search team", the attribute is "team" and the value "search"."""
    if clause.verb not in lexicon.PLACING_VERBS or len(name.roots) < 2:
        return None
    if phrase.preposition not in ("on", "in", "to") and clause.verb != "join":
        return None
    *modifiers, head = name.roots
    if head in lexicon.CLASSIFIERS and head not in ("room", "office", "building"):
        return head, Name(tuple(modifiers), is_label=True)
    return None


def _can_be_value(clause: Clause, phrase: Phrase, attribute: str, name: Name) -> bool:
    if not name.is_label:
        is_thing = not clause.is_first_person and bool(clause.subject)
        return attribute in ("location", "material") and is_thing and phrase.words[0].text in _DEFINITE
    if attribute in lexicon.TECHNICAL_ATTRIBUTES:
        if name.kind in _PLATFORM_KINDS and not clause.revised:
            return False
        is_vague = (
            clause.may_be_personal
            and not clause.passive
            and (clause.verb in ("be", "go") or clause.is_change)
        )
        return bool(name.kind) or not is_vague
    if clause.verb == "join":
        return phrase.words[0].proper and phrase.words[0].text != "my"
    return attribute == "name" or attribute == "employer" or not name.kind


def _identity_claims(clause: Clause) -> Iterator[Claim]:
    """ "Our database is Postgres", "Theme: dark"."""
    is_reset = clause.is_change and (clause.verb in _RESETTING_VERBS or clause.verb in ("move", "migrate"))
    phrase = clause.phrase("to") if is_reset else clause.direct if clause.verb in lexicon.COPULAS else None
    if phrase is None or not clause.subject or clause.is_first_person:
        return
    head, subject = head_of(clause.subject), topic_of(clause.subject)
    is_selected = not subject.isdisjoint(lexicon.SELECTORS)
    is_setting = clause.labelled and len(clause.subject) == 1 and not clause.subject[0].text.isalpha()
    takes_any_word = is_selected or is_setting or head in lexicon.NAMED_ATTRIBUTES
    if head in lexicon.MANY_VALUED_NOUNS and not is_selected:
        return
    name = _name(phrase.words, bare_is_label=(takes_any_word or (head in lexicon.ROLES and clause.labelled)))
    if name and head in lexicon.ROLES and name.roots[-1] in lexicon.GROUPS:
        name = replace(name, is_label=True)
    if name is None or not name.is_label or (phrase.is_indefinite and not name.kind and head != "cause"):
        return
    if _describes(phrase) and not (clause.labelled and (is_setting or len(clause.subject) == 1)):
        return
    if is_reset and clause.verb not in _RESETTING_VERBS and not (name.kind or takes_any_word):
        return
    is_definite = (
        any(word.text in _DEFINITE for word in clause.subject)
        and clause.subject[-1].root == clause.subject[-1].text
    )
    if (
        takes_any_word
        or head in lexicon.ROLES
        or (name.kind and is_reset)
        or (is_definite and phrase.words[0].text not in _DEFINITE)
    ):
        topic = (subject - _RENEWALS) | topic_of_phrases(clause.without(phrase))
        yield _claim(clause, topic, name)


def _describes(phrase: Phrase) -> bool:
    """Whether a complement tells what its subject is like, and not which one it is."""
    word = phrase.words[-1]
    if word.proper or word.root in lexicon.KINDS:
        return False
    return (
        word.text in lexicon.ADJECTIVES
        or word.text in lexicon.STATES
        or word.text.endswith(_ADJECTIVE_ENDINGS)
    )


def _holder(words: Words) -> Name | None:
    """A person or a team."""
    name = _name(words, bare_is_label=len(words) == 1)
    if name and name.roots[-1] in lexicon.GROUPS:
        return replace(name, is_label=True)
    return name if name and name.is_label else None


def _post_claims(clause: Clause) -> Iterator[Claim]:
    """ "Ana is the treasurer", "Ben replaced Ana as treasurer"."""
    if clause.labelled or not (clause.verb in lexicon.COPULAS or clause.verb in lexicon.APPOINTING_VERBS):
        return
    phrase = clause.phrase("as") or (clause.phrase("to") if clause.passive else None) or clause.phrases[0]
    if phrase.is_indefinite or phrase.preposition not in ("", "as", "to"):
        return
    post = topic_of_phrases(clause.phrases[clause.phrases.index(phrase) :]) - _RENEWALS
    is_post = head_of(phrase.words) in lexicon.ROLES or not topic_of(phrase.words).isdisjoint(
        lexicon.SELECTORS
    )
    is_title = phrase.words[0].text not in _DEFINITE and len(phrase.words) > 1 and clause.verb != "be"
    doer = clause.phrase("by") if clause.passive and clause.verb in ("replace", "succeed") else None
    if (
        is_post
        and not (is_title and clause.verb == "promote")
        and (holder := _holder(doer.words if doer else clause.subject))
    ):
        yield _claim(clause, post - (topic_of(doer.words) if doer else frozenset()), holder)


def _holder_claims(clause: Clause) -> Iterator[Claim]:
    """ "Ana owns billing", "the ticket is assigned to Ben"."""
    given, done = clause.about_object(), clause.about_doer()
    recipient = given.phrase("to")
    if recipient and (posts := lexicon.HOLDERS.get((clause.verb, False, "to"))) and not given.direct:
        holder, thing, others = recipient.words, given.subject, given.without(recipient)
    elif clause.direct and clause.direct.words[0].text == "responsible" and (duty := clause.phrase("for")):
        posts = lexicon.HOLDERS["responsible", False, "for"]
        holder, thing, others = clause.subject, duty.words, clause.without(clause.direct, duty)
    elif done.direct and (posts := lexicon.HOLDERS.get((clause.verb, False, ""))):
        holder, thing, others = done.subject, done.direct.words, list(done.phrases[1:])
    else:
        return
    if _is_one_thing(thing, clause.verb) and (name := _holder(holder)):
        topic = topic_of(thing) | topic_of_phrases(others)
        yield from (_claim(clause, topic | {lexicon.root_of(post)}, name) for post in posts)


def _is_one_thing(words: Words, verb: str) -> bool:
    """Many people own "a car" or "shares", and many machines run "Linux"."""
    if not words or words[0].text in ("a", "an") or words[0].value:
        return False
    if verb == "run":
        return words[0].text in _DEFINITE and head_of(words) in lexicon.GROUPS | lexicon.CLASSIFIERS
    is_plural = words[-1].text.endswith("s") and words[-1].root != words[-1].text
    return (
        verb != "own"
        or not is_plural
        or words[-1].root not in lexicon.POSSESSIONS
        or words[0].text in _DEFINITE
    )


def _choice_claims(clause: Clause) -> Iterator[Claim]:
    """ "We use Jenkins for CI", "I prefer tabs", "I switched to Zed"."""
    if clause.verb not in lexicon.CHOOSING_VERBS or clause.passive:
        return
    phrase = clause.phrases[0]
    name = _name(phrase.words, bare_is_label=clause.verb == "prefer" or clause.is_change)
    if name is None or not name.is_label or phrase.preposition != ("to" if clause.is_change else ""):
        return
    topic = topic_of(clause.subject) | topic_of_phrases(clause.without(phrase, clause.phrase("over")))
    purpose = clause.phrase("for", "as")
    if purpose or clause.verb == "drive":
        yield _claim(clause, topic if purpose else topic | {"car"}, name)
    elif sort := name.kind or (name.roots[-1] if clause.verb == "prefer" and len(name.roots) > 1 else ""):
        stance = REVISED if clause.revised else STATED if clause.verb == "prefer" else IMPLIED
        yield Claim(slot(f"choice {sort}", topic), stance, name)


def _occupation_claims(clause: Clause) -> Iterator[Claim]:
    """A person can be a nurse and a writer, until one is said to have taken the other's place."""
    is_job = clause.verb == "work" or (clause.is_change and clause.verb in ("promote", "demote"))
    phrase = (
        clause.phrase("as", "to") if is_job else clause.direct if clause.verb in lexicon.COPULAS else None
    )
    if phrase and clause.may_be_personal and (head := head_of(phrase.words)) in lexicon.OCCUPATIONS:
        stance = REVISED if clause.revised else STATED if is_job else IMPLIED
        yield Claim(slot("occupation", topic_of(clause.subject)), stance, Name((head,), is_label=True))
