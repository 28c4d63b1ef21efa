"""Decides whether two assertions cannot both hold, from those two alone."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.analysis import claims_of
from bezial_server.graph.contradiction.claims import Claim, Wording
from bezial_server.graph.contradiction.values import Verdict
from bezial_server.graph.models.types import Entailment

# Raise it with any change to the code that alters a key or a verdict. The word lists have their own digest.
_RULES_VERSION = 3
# The model finds contradictions far too readily.
_SURELY_OPPOSED = 0.99
_SURELY_FOLLOWS = 0.9
_REMEMBERED_ANSWERS = 16_384


@dataclass(frozen=True, slots=True)
class Assertion:
    """One sentence, list item or table row. `context` is its heading or table header, often empty."""

    author: str
    text: str
    context: str


def blocking_keys(assertion: Assertion) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The keys to file an assertion under, and the keys under which all that can contradict it are filed."""
    filed_under, looks_in = set[str](), set[str]()
    for claim in _claims(assertion):
        digest = hashlib.blake2b(claim.slot.encode(errors="replace"), digest_size=8).hexdigest()
        filed_under.add(digest + claim.stance.name)
        looks_in.update(digest + rival for rival in claim.stance.rivals)
    return tuple(sorted(filed_under)), tuple(sorted(looks_in))


class Judge:
    """Without a model it finds fewer contradictions, and no others."""

    def __init__(self, entailment: Entailment | None) -> None:
        self._model = _Model(entailment) if entailment else None
        rules = f"rules-{_RULES_VERSION}-{lexicon.DIGEST}"
        self.name = f"{rules}+{entailment.name}" if entailment else rules

    def contradicts(self, earlier: Assertion, later: Assertion) -> bool:
        """The verdict is the same in either order."""
        ours, theirs = _claims(earlier), _claims(later)
        if ours == theirs:  # a sentence at odds with itself can still be repeated
            return False
        doubts = []
        for one, other in product(ours, theirs):
            verdict = one.against(other)
            if verdict is Verdict.CONTRADICTORY:
                return True
            if verdict is not Verdict.COMPATIBLE and one.wording and other.wording:
                doubts.append((verdict, one.wording, other.wording))
        return self._model is not None and any(self._model.confirms(*doubt) for doubt in doubts)


class _Model:
    """Notes from one template have one wording, so the model is asked about them once."""

    def __init__(self, entailment: Entailment) -> None:
        self._contradiction = lru_cache(_REMEMBERED_ANSWERS)(entailment.contradiction)
        self._entailment = lru_cache(_REMEMBERED_ANSWERS)(entailment.entailment)

    def confirms(self, verdict: Verdict, one: Wording, other: Wording) -> bool:
        both_ways = (one, other), (other, one)
        if verdict is Verdict.IF_OPPOSED:
            return all(self._contradiction(a.text, b.text) >= _SURELY_OPPOSED for a, b in both_ways)
        # In sentences that are otherwise alike, the model takes almost any two verbs for synonyms.
        steps = [(f"They {a.verb}.", f"They {b.verb}.") for a, b in both_ways if a.verb and b.verb]
        # A state follows from the change that led to it, but not the change from the state.
        steps += [(a.text, b.text) for a, b in both_ways if a.is_change or not b.is_change]
        return all(a == b or self._entailment(a, b) >= _SURELY_FOLLOWS for a, b in steps)


def _claims(assertion: Assertion) -> tuple[Claim, ...]:
    return claims_of(assertion.author, assertion.text, assertion.context)
