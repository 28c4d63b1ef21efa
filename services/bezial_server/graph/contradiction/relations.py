"""Claims whose value is a name: where a thing is, and what it is."""

from collections.abc import Iterator
from dataclasses import replace

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.choices import choice_claims, reliance_claims
from bezial_server.graph.contradiction.claims import (
    IMPLIED,
    REVISED,
    Claim,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause, Phrase, head_of
from bezial_server.graph.contradiction.naming import DEFINITE, RENEWALS, name_claim, read_name
from bezial_server.graph.contradiction.posts import holder_claims, occupation_claims, post_claims
from bezial_server.graph.contradiction.values import PLACE, Name, Style

_ADJECTIVE_ENDINGS = ("ed", "ing", "ful", "less", "ous", "able", "ible", "ive", "ly", "ent", "ant")
_RESETTING_VERBS = frozenset(
    {"change", "switch", "set", "rename", "update", "revert", "upgrade", "downgrade"}
)
# A program runs on several of these.
_PLATFORM_KINDS = frozenset({"system", "mobile", "browser"})


def relation_claims(clause: Clause) -> Iterator[Claim]:
    if clause.is_change:
        clause = replace(clause, phrases=clause.without(clause.phrase("from")))
    if clause.negated or clause.added or clause.able or not clause.phrases:
        return
    about_object = _with_new_name(clause).about_object()
    yield from _frame_claims(about_object)
    if clause.holds_now or head_of(clause.subject) == "cause":
        yield from _identity_claims(about_object)
    if clause.holds_now or (clause.passive and clause.verb == "assign"):
        yield from post_claims(clause)
        yield from holder_claims(clause)
        yield from choice_claims(clause)
        yield from occupation_claims(clause)
        yield from reliance_claims(clause)


def _with_new_name(clause: Clause) -> Clause:
    """Reads "renamed the project Kestrel" as "renamed the project to Kestrel"."""
    if (
        clause.verb != "rename"
        or not clause.direct
        or len(clause.phrases) > 1
        or len(clause.direct.words) < 3
    ):
        return clause
    *thing, name = clause.direct.words
    return replace(clause, phrases=[Phrase("", thing), Phrase("to", [name])])


def _frame_claims(clause: Clause) -> Iterator[Claim]:
    """As in "Ana lives in Oslo" and "the site is hosted on Netlify"."""
    if not clause.phrases:
        return
    first, *others = clause.phrases
    frame = clause.verb, clause.passive and not clause.is_change, first.preposition
    name = read_name(first.words, Style.DESCRIPTION if clause.verb == "be" else Style.BARE)
    if name is None:
        return
    topic = topic_of(clause.subject) | topic_of_phrases(others)
    if frame in lexicon.LASTING_FRAMES:
        yield name_claim(
            clause, topic | set(lexicon.LASTING_FRAMES[frame]), replace(name, style=Style.PROPER)
        )
    elif first.is_indefinite or not clause.holds_now:
        return
    elif _is_placement(clause, name):
        yield name_claim(clause, topic | {name.roots[-1]}, Name(name.roots[:-1]))
    elif frame in lexicon.FRAMES:
        for attribute in lexicon.FRAMES[frame]:
            if _can_be_value(clause, attribute, name):
                yield _attribute_claim(clause, attribute, name)
            elif attribute == "host" and name.style is Style.PROPER and not clause.may_be_personal:
                yield _attribute_claim(clause, attribute, name)._replace(stance=IMPLIED)
    elif first.preposition and _may_have_one_value(clause):
        open_frame = slot(f"name {clause.verb} {first.preposition}", topic)
        yield Claim(open_frame, REVISED if clause.revised else IMPLIED, name)


def _may_have_one_value(clause: Clause) -> bool:
    is_many = clause.verb == "be" or clause.verb in lexicon.MANY_VALUED_VERBS
    return not (is_many or clause.is_first_person or clause.is_change)


def _attribute_claim(clause: Clause, attribute: str, name: Name) -> Claim:
    others = clause.phrases[1:]
    if attribute in lexicon.PERSONAL_ATTRIBUTES:
        others = [
            each for each in others if each.preposition not in ("with", "as", "in") or each.words[0].value
        ]
    if attribute == "employer":  # Slack and Oracle are of one kind here
        name = replace(name, kind="")
    return name_claim(
        clause, topic_of(clause.subject) | topic_of_phrases(others) | {lexicon.root_of(attribute)}, name
    )


def _is_placement(clause: Clause, name: Name) -> bool:
    """In "is on the search team", the attribute is "team" and the value "search"."""
    if clause.verb not in lexicon.PLACING_VERBS or len(name.roots) < 2:
        return False
    is_placed = clause.phrases[0].preposition in ("on", "in", "to") or clause.verb == "join"
    return is_placed and name.roots[-1] in lexicon.CLASSIFIERS


def _can_be_value(clause: Clause, attribute: str, name: Name) -> bool:
    words = clause.phrases[0].words
    if name.style is Style.DESCRIPTION:
        is_thing = bool(clause.subject) and not clause.is_first_person
        return attribute in ("location", "venue") and is_thing and words[0].text in DEFINITE
    if attribute in lexicon.TECHNICAL_ATTRIBUTES:
        if name.kind in _PLATFORM_KINDS and not clause.revised:
            return False
        is_errand = (
            (clause.verb == "go" or clause.is_change) and clause.may_be_personal and not clause.passive
        )
        return name.kind not in ("", PLACE) or not (is_errand or clause.verb == "be")
    if attribute == "workplace" and clause.verb in ("move", "switch"):
        return name.style is Style.BARE  # "moved to sales"; one who moved to Bonn may still work in Cologne
    if clause.verb == "join":
        return all(word.proper and word.text != "my" for word in words)
    return attribute in ("name", "employer") or not name.kind or (name.kind == PLACE and attribute != "venue")


def _identity_claims(clause: Clause) -> Iterator[Claim]:
    """As in "our database is Postgres" and "Theme: dark"."""
    is_moved = clause.is_change and clause.verb in ("move", "migrate", "transfer")
    is_reset = is_moved or (clause.is_change and clause.verb in _RESETTING_VERBS)
    phrase = clause.phrase("to") if is_reset else clause.direct if clause.verb in lexicon.COPULAS else None
    if phrase is None or not clause.subject or clause.is_first_person:
        return
    head, takes_any_word = head_of(clause.subject), _takes_any_word(clause)
    name = read_name(phrase.words, Style.PROPER if takes_any_word else Style.DESCRIPTION)
    if name and head in lexicon.ROLES and name.roots[-1] in lexicon.GROUPS:
        name = replace(name, style=Style.PROPER)
    if name is None or name.style is not Style.PROPER or (phrase.is_indefinite and not name.kind):
        return
    if _describes(phrase) and not (clause.labelled and len(clause.subject) == 1):
        return
    is_attribute = takes_any_word or head in lexicon.NAMED_ATTRIBUTES or head == "owner"
    if (
        is_attribute
        or (is_reset and name.kind not in ("", PLACE))
        or (not is_moved and _names_one_thing(clause, phrase))
    ):
        topic = (topic_of(clause.subject) - RENEWALS) | topic_of_phrases(clause.without(phrase))
        yield name_claim(clause, topic, name)


def _takes_any_word(clause: Clause) -> bool:
    head = head_of(clause.subject)
    if head in lexicon.WORD_VALUED_ATTRIBUTES or any(
        word.root in lexicon.SELECTORS for word in clause.subject
    ):
        return True
    is_setting = clause.assigned or (len(clause.subject) == 1 and not clause.subject[0].text.isalpha())
    is_attribute = is_setting or head in lexicon.NAMED_ATTRIBUTES or head in lexicon.ROLES
    return clause.labelled and is_attribute and head not in lexicon.MANY_VALUED_NOUNS


def _names_one_thing(clause: Clause, complement: Phrase) -> bool:
    head, last = head_of(clause.subject), clause.subject[-1]
    if head in lexicon.ROLES or head in lexicon.MANY_VALUED_NOUNS:
        return head in lexicon.ROLES
    is_singular = last.root == last.text or not last.text.endswith("s")
    is_definite = any(word.text in DEFINITE for word in clause.subject)
    if clause.labelled:  # a lone word before a colon may be a speaker's name
        is_definite = len(clause.subject) > 1 and not last.proper and len(complement.words) <= 2
    return is_singular and is_definite and complement.words[0].text not in DEFINITE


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
