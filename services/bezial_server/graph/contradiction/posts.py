"""Claims of who holds a post or has charge of a thing."""

from collections.abc import Iterator

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    IMPLIED,
    REVISED,
    STATED,
    Claim,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Words, head_of
from bezial_server.graph.contradiction.naming import DEFINITE, RENEWALS, name_claim, read_name
from bezial_server.graph.contradiction.values import Name, Style


def post_claims(clause: Clause) -> Iterator[Claim]:
    """As in "Ana is the treasurer" and "Ben replaced Ana as treasurer"."""
    if clause.labelled or not (clause.verb in lexicon.COPULAS or clause.verb in lexicon.APPOINTING_VERBS):
        return
    successor = clause.phrase("by") if clause.passive and clause.verb in ("replace", "succeed") else None
    phrase = clause.phrase("as") or (clause.phrase("to") if clause.passive else None) or clause.phrases[0]
    if phrase.is_indefinite or phrase.preposition not in ("", "as", "to"):
        return
    is_post = head_of(phrase.words) in lexicon.ROLES or not topic_of(phrase.words).isdisjoint(
        lexicon.SELECTORS
    )
    is_post = is_post or any(word.text == "on-call" for word in phrase.words)
    is_definite = phrase.words[0].text in DEFINITE  # "Postgres is our database"
    is_post = is_post or (is_definite and head_of(phrase.words) in lexicon.NAMED_ATTRIBUTES)
    if is_post and (holder := _holder(successor.words if successor else clause.subject)):
        post = [each for each in clause.phrases[clause.phrases.index(phrase) :] if each is not successor]
        topic = topic_of_phrases(post) - RENEWALS
        # Many are promoted to "manager"; one is made "manager of the shop".
        if clause.verb != "promote" or topic.isdisjoint(lexicon.OCCUPATIONS) or len(topic) > 1:
            yield name_claim(clause, topic, holder)


def holder_claims(clause: Clause) -> Iterator[Claim]:
    """As in "Ana owns billing", "the ticket is assigned to Ben"."""
    given, done = clause.about_object(), clause.about_doer()
    recipient = given.phrase("to")
    if recipient and (posts := lexicon.HOLDERS.get((clause.verb, False, "to"))) and not given.direct:
        holder, thing, others = recipient.words, given.subject, given.without(recipient)
        if (
            clause.verb == "assign"
            and given.may_be_personal
            and thing
            and thing[0].text.isalpha()
            and len(holder) > 1
        ):
            holder, thing = thing, holder  # "Ana is assigned to ticket 88"
    elif clause.direct and clause.direct.words[0].text == "responsible" and (duty := clause.phrase("for")):
        posts = lexicon.HOLDERS["responsible", False, "for"]
        holder, thing, others = clause.subject, duty.words, clause.without(clause.direct, duty)
    elif clause.direct and [word.text for word in clause.direct.words[-2:]] == ["'s", "responsibility"]:
        posts = lexicon.HOLDERS["responsible", False, "for"]
        holder, thing, others = clause.direct.words[:-2], clause.subject, clause.without(clause.direct)
    elif done.direct and (posts := lexicon.HOLDERS.get((clause.verb, False, ""))):
        holder, thing, others = done.subject, done.direct.words, list(done.phrases[1:])
    else:
        yield from _duty_claims(done, is_exclusive=clause.passive)
        return
    if _is_one_thing(thing, clause.verb) and (name := _holder(holder)):
        topic = topic_of(thing) | topic_of_phrases(others)
        yield from (name_claim(clause, topic | {lexicon.root_of(post)}, name) for post in posts)


def _duty_claims(clause: Clause, *, is_exclusive: bool) -> Iterator[Claim]:
    """Unlike "billing is handled by Ana", "Ana handles billing" leaves room for others."""
    duty = clause.direct if clause.verb in lexicon.SHARED_DUTIES else None
    if duty and _is_one_thing(duty.words, clause.verb) and (name := _holder(clause.subject)):
        is_taken_over = clause.revised and (is_exclusive or (clause.may_be_personal and not name.kind))
        stance = REVISED if is_taken_over else STATED if is_exclusive else IMPLIED
        yield Claim(slot(f"duty {clause.verb}", topic_of_phrases(clause.phrases)), stance, name)


def occupation_claims(clause: Clause) -> Iterator[Claim]:
    """A person can be a nurse and a writer, until one is said to have taken the other's place."""
    is_job = clause.verb == "work" or (clause.is_change and clause.verb in ("promote", "demote"))
    phrase = (
        clause.phrase("as", "to") if is_job else clause.direct if clause.verb in lexicon.COPULAS else None
    )
    if phrase and len(clause.subject) == 1 and (head := head_of(phrase.words)) in lexicon.OCCUPATIONS:
        stance = REVISED if clause.revised else STATED if is_job else IMPLIED
        yield Claim(slot("occupation", topic_of(clause.subject)), stance, Name((head,)))


def _holder(words: Words) -> Name | None:
    """A person or a team."""
    name = read_name(words, Style.PROPER if len(words) == 1 else Style.DESCRIPTION)
    is_named = name is not None and (name.style is Style.PROPER or name.roots[-1] in lexicon.GROUPS)
    return Name(name.roots) if name and is_named else None


def _is_one_thing(words: Words, verb: str) -> bool:
    """Many people own "a car" or "shares", and many machines run "Linux"."""
    if not words or words[0].text in ("a", "an") or words[0].value:
        return False
    if words[0].text in DEFINITE:
        return True
    return verb not in ("run", "do") and words[-1].root not in lexicon.POSSESSIONS
