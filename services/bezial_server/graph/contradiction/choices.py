"""Claims of which tool or product, among others of its kind, is the one in use."""

from collections.abc import Iterator

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import (
    AFFIRMED,
    IMPLIED,
    IN_USE,
    REVISED,
    STATED,
    Claim,
    slot,
    topic_of,
    topic_of_phrases,
)
from bezial_server.graph.contradiction.clauses import Clause
from bezial_server.graph.contradiction.naming import name_claim, read_name
from bezial_server.graph.contradiction.values import PLACE, Style


def choice_claims(clause: Clause) -> Iterator[Claim]:
    """As in "we use Jenkins for CI", "I prefer tabs" and "I switched to Zed"."""
    if clause.verb not in lexicon.CHOOSING_VERBS or clause.passive:
        return
    phrase = clause.phrases[0]
    name = read_name(
        phrase.words, Style.PROPER if clause.verb == "prefer" or clause.is_change else Style.DESCRIPTION
    )
    preposition = "to" if clause.verb in ("switch", "migrate", "move") else ""
    if name is None or name.style is not Style.PROPER or phrase.preposition != preposition:
        return
    topic = topic_of(clause.subject) | topic_of_phrases(clause.without(phrase, clause.phrase("over")))
    purpose = clause.phrase("for", "as")
    if clause.verb == "drive":
        yield Claim(slot("car", topic), REVISED if clause.revised else IMPLIED, name)
    elif purpose and name.kind != PLACE:
        yield name_claim(clause, topic, name)
        if name.kind and name.kind in topic:  # "Zed as my editor" narrows nothing
            yield Claim(slot(f"choice {name.kind}", topic - {name.kind}), IMPLIED, name)
    elif sort := name.kind or (name.roots[-1] if clause.verb == "prefer" and len(name.roots) > 1 else ""):
        stance = REVISED if clause.revised else STATED if clause.verb == "prefer" else IMPLIED
        yield Claim(slot(f"choice {sort}", topic), stance, name)


def reliance_claims(clause: Clause) -> Iterator[Claim]:
    """What a thing is built on, in whatever words: "images come from S3", "images now go through Fastly"."""
    first = clause.phrases[0]
    name = read_name(first.words)
    if name is None or name.style is not Style.PROPER or name.kind == PLACE or clause.is_first_person:
        return
    is_used = clause.verb == "use" or bool(first.preposition and clause.verb not in lexicon.MANY_VALUED_VERBS)
    if is_used or clause.verb == "be":
        yield Claim(slot(IN_USE, topic_of(first.words)), AFFIRMED)
    topic = topic_of(clause.subject) | topic_of_phrases(clause.phrases[1:])
    is_switch = clause.is_change and clause.verb in ("switch", "migrate") and first.preposition == "to"
    if clause.subject and (is_switch or (clause.verb == "use" and not clause.revised)):
        yield Claim(slot("choice", topic), REVISED if is_switch else IMPLIED, name)
    if clause.verb == "run" and clause.direct and name.kind == "system":
        yield name_claim(clause, topic | {"os"}, name)
    elif is_used and name.kind and clause.subject:
        stance = REVISED if clause.revised else IMPLIED
        yield Claim(slot(f"choice {name.kind}", topic), stance, name)
