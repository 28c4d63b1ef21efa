"""A graph's claims. Each is embedded and judged once, however many facts state it."""

import logging
from collections.abc import Iterable, Sequence

from bezial_server.graph.contradiction.judge import Assertion, blocking_keys
from bezial_server.graph.extraction.names import entity_key
from bezial_server.graph.models.types import Vector
from bezial_server.graph.records import Claim, Content
from bezial_server.graph.tools import Tools

EMBEDDED_AT_ONCE = 32

_log = logging.getLogger(__name__)


class ClaimBook:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self.contents: list[Content] = []
        self._numbers: dict[Content, int] = {}
        self._filed: dict[str, list[int]] = {}
        self._finished = 0

    @property
    def unfinished(self) -> int:
        return len(self.contents) - self._finished

    def number(self, content: Content) -> int:
        number = self._numbers.setdefault(content, len(self.contents))
        if number == len(self.contents):
            self.contents.append(content)
        return number

    def restore(self, claims: Iterable[Claim]) -> None:
        for claim in claims:
            self.number(claim.content)
            self._file(claim)

    def finish(self) -> list[Claim]:
        """Embeds and judges the claims that were numbered since the last call."""
        claims = []
        while self.unfinished:
            contents = self.contents[self._finished : self._finished + EMBEDDED_AT_ONCE]
            for content, vector in zip(contents, self._embed(contents), strict=True):
                self._tools.check_running()
                filed, seeks = _keys(content)
                keys = tuple(map(entity_key, content.entities))
                rivals = self._rivals(content, seeks)
                claims.append(Claim(self._finished, content, keys, vector, filed, rivals))
                self._file(claims[-1])
        return claims

    def _embed(self, contents: Sequence[Content]) -> list[Vector | None]:
        if self._tools.embedder is None:
            return [None] * len(contents)
        texts = [_passage(content) for content in contents if not content.coarse]
        vectors = iter(self._tools.embedder.embed_passages(texts))
        return [None if content.coarse else next(vectors) for content in contents]

    def _rivals(self, content: Content, seeks: Sequence[str]) -> tuple[int, ...]:
        # Keys and verdicts are symmetric, so it does not show which claim came first, perhaps in private.
        candidates = {number for key in seeks for number in self._filed.get(key, ())}
        return tuple(n for n in sorted(candidates) if self._contradict(self.contents[n], content))

    def _contradict(self, one: Content, other: Content) -> bool:
        self._tools.check_running()
        try:
            return self._tools.judge.contradicts(_assertion(one), _assertion(other))
        except Exception:
            _log.exception("A pair of facts could not be judged, and counts as no contradiction.")
            return False

    def _file(self, claim: Claim) -> None:
        for key in claim.filed_under:
            self._filed.setdefault(key, []).append(claim.number)
        self._finished += 1


def _passage(content: Content) -> str:
    return f"{content.context}: {content.text}" if content.context else content.text


def _assertion(content: Content) -> Assertion:
    return Assertion(content.author, content.text, content.judged_context or "")


def _keys(content: Content) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if content.judged_context is None:
        return (), ()
    try:
        return blocking_keys(_assertion(content))
    except Exception:
        _log.exception("A fact could not be read for contradictions, and is compared with no other.")
        return (), ()
