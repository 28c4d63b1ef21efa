"""Decides whether two assertions cannot both hold, from those two alone."""

import hashlib
import re
from dataclasses import dataclass

from bezial_server.graph.contradiction import lexicon
from bezial_server.graph.contradiction.analysis import claims_of, plain_text
from bezial_server.graph.contradiction.claims import Claim
from bezial_server.graph.contradiction.values import Verdict
from bezial_server.graph.models.types import Entailment

# Raise it with any change to the code that alters a key or a verdict. The word lists have their own digest.
_RULES_VERSION = 1
_MODEL_THRESHOLD = 0.9
_MY = re.compile(r"\bmy\b", re.IGNORECASE)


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
        self._entailment = entailment
        rules = f"rules-{_RULES_VERSION}-{lexicon.DIGEST}"
        self.name = f"{rules}+{entailment.name}" if entailment else rules

    def contradicts(self, earlier: Assertion, later: Assertion) -> bool:
        """The verdict is the same in either order."""
        ours, theirs = _claims(earlier), _claims(later)
        if ours == theirs:  # a sentence at odds with itself can still be repeated
            return False
        verdicts = (one.against(other) for one in ours for other in theirs)
        verdict = max(verdicts, default=Verdict.COMPATIBLE)
        if verdict is Verdict.DOUBTFUL and self._entailment:
            one, other = _for_model(earlier), _for_model(later)
            return all(
                self._entailment.contradiction(premise, hypothesis) >= _MODEL_THRESHOLD
                for premise, hypothesis in ((one, other), (other, one))
            )
        return verdict is Verdict.CONTRADICTORY


def _claims(assertion: Assertion) -> tuple[Claim, ...]:
    return claims_of(assertion.author, assertion.text, assertion.context)


def _for_model(assertion: Assertion) -> str:
    return _MY.sub(lambda _: f"{assertion.author.title()}'s", plain_text(assertion.text))
