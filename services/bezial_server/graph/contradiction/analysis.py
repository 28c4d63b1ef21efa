"""Finds all the claims in one statement."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.claims import Claim, Topic, Wording, topic_of
from bezial_server.graph.contradiction.clauses import Clause, Words, head_of
from bezial_server.graph.contradiction.measures import measure_claims
from bezial_server.graph.contradiction.paraphrases import paraphrase_claims, sentence
from bezial_server.graph.contradiction.parsing import (
    parse_clause,
    parse_labelled,
    rejected_alternative,
)
from bezial_server.graph.contradiction.polarity import polarity_claims
from bezial_server.graph.contradiction.relations import relation_claims
from bezial_server.graph.contradiction.states import state_claims
from bezial_server.graph.contradiction.values import Name, Style
from bezial_server.graph.contradiction.verbs import has_verb
from bezial_server.graph.contradiction.words import read_words, without_links
from bezial_server.graph.extraction.dates import normalise_dates, validity

MAX_CHARS = 300
MAX_WORDS = 24
_LONGEST_LABEL = 8
_CELL_SEPARATOR = " | "
_LABEL_END = re.compile(r":\s+|\s*(?:=>?|->|→)\s*")
_NOT_AN_ASSERTION = re.compile(r"""[?!][\s"'’”)*_]*$|:\s*$|^\W*["“]""")
_UNSURE = lexicon.HEDGES | lexicon.PRONOUNS


@lru_cache(maxsize=8192)
def claims_of(author: str, text: str, context: str) -> tuple[Claim, ...]:
    if len(text) > MAX_CHARS or _NOT_AN_ASSERTION.search(text):
        return ()
    scope = _scope(author, context)
    if scope is None:
        return ()
    claims = (
        claim._replace(slot=f"{claim.slot}|{' '.join(sorted(narrowed))}") if narrowed else claim
        for clause, narrowed in _clauses(author, without_links(text), scope)
        for claim in _clause_claims(clause)
    )
    # The graph stores a digest of this, so the order must not depend on the process's hash seed.
    return tuple(sorted(dict.fromkeys(claims), key=lambda claim: claim.slot))


def _clause_claims(clause: Clause) -> Iterator[Claim]:
    finders = measure_claims, relation_claims, state_claims, polarity_claims
    found = [claim for find in finders for claim in find(clause)]
    for claim in found:
        is_described = isinstance(claim.value, Name) and claim.value.style is Style.DESCRIPTION
        yield claim._replace(wording=Wording(sentence(clause.words))) if is_described else claim
    yield from paraphrase_claims(clause, found)


def _plain_text(text: str) -> str:
    """Without link marks and the dates between which it holds, and with one spelling for other dates."""
    return normalise_dates(validity(without_links(text)).rest)


@lru_cache(maxsize=1024)
def _scope(author: str, context: str) -> Topic | None:
    """What a context narrows its statements to, or None if nothing is asserted under it."""
    scope: set[str] = set()
    for part in normalise_dates(without_links(context)).split(" > "):
        words = read_words(part, author)
        if any(word.text in lexicon.SPECULATIVE_HEADINGS for word in words):
            return None
        # A row repeats its table's header, so the header adds nothing.
        if _CELL_SEPARATOR not in part and not all(word.text in lexicon.NEUTRAL_HEADINGS for word in words):
            scope |= topic_of(words) or {part.casefold()}
    return frozenset(scope)


def _clauses(author: str, text: str, scope: Topic) -> Iterator[tuple[Clause, Topic]]:
    if _CELL_SEPARATOR in text:
        yield from ((clause, scope | case) for clause, case in _row_clauses(author, _plain_text(text)))
        return
    plain = _plain_text(text)
    label, dash, value = plain.replace(" – ", " - ").replace(" — ", " - ").partition(" - ")
    if dash and not has_verb(read_words(label, author)):
        plain = f"{label}: {value}"
    *labels, body = (read_words(part, author) for part in _LABEL_END.split(plain, maxsplit=2))
    labels = [label for label in labels if not all(word.text in lexicon.LEAD_INS for word in label)]
    if not body or len(body) > MAX_WORDS or any(_is_unfit_label(label) for label in labels):
        return
    if labels and not has_verb(body):
        clause: Clause | None = replace(parse_labelled(labels.pop(), body), assigned="=" in plain)
    else:
        ongoing = " since " in f" {text.casefold()}"
        clause = parse_clause(body, implied_subject=() if scope else read_words("I", author), ongoing=ongoing)
        # In "Ana: I am away", "I" is not the author.
        if labels and any(word.text in ("i", "my") for word in body):
            return
    if clause and not _is_unsure(clause, body):
        narrowed = scope.union(*map(topic_of, labels))
        yield clause, narrowed
        if denial := rejected_alternative(clause, body):
            yield denial, narrowed


def _is_unfit_label(label: Words) -> bool:
    return len(label) > _LONGEST_LABEL or any(
        word.text in _UNSURE or word.text in lexicon.SPECULATIVE_HEADINGS for word in label
    )


def _is_unsure(clause: Clause, body: Words) -> bool:
    """A hedge counts anywhere in the sentence. A pronoun counts only in the part that makes the claim."""
    if any(word.text in lexicon.HEDGES for word in body):
        return True
    if clause.subject and clause.subject[0].text in ("his", "her", "their", "its"):
        return True
    parts = [clause.subject, *(phrase.words for phrase in clause.phrases)]
    return any(word.text in lexicon.PRONOUNS for words in parts for word in words)


def _row_clauses(author: str, row: str) -> Iterator[tuple[Clause, Topic]]:
    """A row's first cell names what the others describe, unless the table is a log of events or people."""
    (key, _, name), *cells = (cell.partition(": ") for cell in row.split(_CELL_SEPARATOR))
    subject = read_words(name, author)
    if not subject or subject[0].value or head_of(read_words(key, author)) in lexicon.LOG_COLUMNS:
        return
    cases = {
        column: text
        for column, _, text in cells
        if len(cells) > 1
        and " ".join(word.root for word in read_words(column, author)) in lexicon.CASE_COLUMNS
    }
    case = frozenset(f"{column}={text}".casefold() for column, text in cases.items())
    for column, _, text in (cell for cell in cells if cell[0] not in cases):
        label, value = read_words(column, author), read_words(text, author)
        head = head_of(label)
        is_attribute = head in lexicon.MEASURES or head in lexicon.NAMED_ATTRIBUTES or head in lexicon.ROLES
        if value and (is_attribute or head in ("value", "default")):
            clause = parse_labelled(subject if head == "value" else [*subject, *label], value)
            if not _is_unsure(clause, value):
                yield clause, case
