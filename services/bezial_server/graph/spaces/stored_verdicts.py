"""The judge's verdicts are kept by what was judged, so that a new generation need not ask its model again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bezial_server.graph.conflicts.judging import Judges
from bezial_server.graph.conflicts.llm_judge import LlmJudge
from bezial_server.graph.derive.committed import Committed
from bezial_server.graph.extraction.types import AnswerCache, Source
from bezial_server.graph.judge.judge import Judge, Verdict
from bezial_server.graph.packing.containers import digest_of
from bezial_server.graph.spaces.tools import Tools
from bezial_server.graph.store.base import Kept
from bezial_server.graph.subjects.competition import Judged


class Verdicts:
    """One generation's."""

    def __init__(self, source: Source, read_before: int, committed: Committed, tools: Tools) -> None:
        self._source = source
        self._read_before = read_before
        self._committed = committed
        self._tools = tools
        self._new: dict[str, Kept[str]] = {}

    def judge_of(self, one: int, other: int) -> Judges:
        """For a holding and an earlier one. A pair that no generation has met is not looked up."""
        committed, tools = self._committed, self._tools
        assert tools.judge
        documents = committed.first_sequences.values[committed.holding_document.values[[one, other]]]
        source = replace(self._source, documents=tuple(sorted(set(documents.tolist()))))
        may_be_kept = committed.opener(one).sequence <= self._read_before
        judge = _Keeping(tools.judge, source, tools.answers if may_be_kept else None, self._new)
        return LlmJudge(source, judge, tools.llm_judge) if tools.llm_judge else judge

    def take_new(self) -> dict[str, Kept[str]]:
        """Those since the last call, to be committed with their turn."""
        new, self._new = self._new, {}
        return new


@dataclass(frozen=True, slots=True)
class _Keeping:
    judge: Judge
    source: Source
    kept: AnswerCache | None
    new: dict[str, Kept[str]]

    def shortlist(self, new: Judged, near: Sequence[tuple[Judged, float]]) -> list[int]:
        return self.judge.shortlist(new, near)

    def verdict(self, earlier: Judged, later: Judged) -> Verdict:
        key = digest_of([self.judge.name, earlier, later])
        if self.kept and (name := self.kept.recall_answer(self.source, key)):
            return Verdict[name]
        verdict = self.judge.verdict(earlier, later)
        self.new[key] = Kept(verdict.name, self.source.documents)
        return verdict
