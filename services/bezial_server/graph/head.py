"""A space's generations and their cursors: the one record that is ever replaced."""

import json
from dataclasses import asdict, dataclass, replace

from bezial.v1 import graph_pb2, log_pb2
from bezial_server.core import errors
from bezial_server.core.errors import Failure

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Generation:
    number: int
    signature: str
    sequence: int = 0
    leaf_hash: str = ""
    time: int = 0  # of the entry at the cursor
    events: int = 0  # how many records of each kind it has
    claims: int = 0
    holdings: int = 0

    @property
    def position(self) -> log_pb2.Position:
        return log_pb2.Position(sequence=self.sequence, leaf_hash=bytes.fromhex(self.leaf_hash))

    @property
    def cursor(self) -> graph_pb2.Cursor:
        return graph_pb2.Cursor(generation=self.number, position=self.position)


@dataclass(frozen=True, slots=True)
class Head:
    serving: Generation
    building: Generation | None = None
    retired: tuple[int, ...] = ()  # generations whose records are yet to be deleted
    last_number: int = 1

    @classmethod
    def decode(cls, stored: str, signature: str) -> "Head":
        if not stored:
            return cls(Generation(1, signature))
        fields = json.loads(stored)
        if fields["format"] > FORMAT:
            raise Failure(errors.UNAVAILABLE, "This space's graph is from a newer Bezial. Upgrade Bezial.")
        building = fields["building"] and Generation(**fields["building"])
        return cls(Generation(**fields["serving"]), building, tuple(fields["retired"]), fields["last_number"])

    def encode(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)})

    def fed(self, signature: str) -> dict[int, Generation]:
        """The generations that the tools with that signature can go on with."""
        both = (self.serving, self.building)
        return {each.number: each for each in both if each and each.signature == signature}

    def cursors(self, signature: str) -> graph_pb2.Cursors:
        fed = self.fed(signature)
        return graph_pb2.Cursors(
            serving=self.serving.cursor if self.serving.number in fed else None,
            building=self.building.cursor if self.building and self.building.number in fed else None,
        )

    def suited_to(self, signature: str) -> "Head":
        """Gives up a build by other tools, and starts one if the graph in use is by other tools."""
        head = self
        if self.building and self.building.signature != signature:
            head = replace(self, building=None, retired=(*self.retired, self.building.number))
        return head if self.serving.signature == signature else head.rebuilding(signature)

    def rebuilding(self, signature: str) -> "Head":
        if self.building:
            return self
        return replace(
            self, building=Generation(self.last_number + 1, signature), last_number=self.last_number + 1
        )

    def advanced(self, generation: Generation, *, at_tip: bool) -> "Head":
        if generation.number == self.serving.number:
            return replace(self, serving=generation)
        if not at_tip:
            return replace(self, building=generation)
        return replace(self, serving=generation, building=None, retired=(*self.retired, self.serving.number))

    def without(self, number: int) -> "Head":
        """After that retired generation has been deleted."""
        return replace(self, retired=tuple(each for each in self.retired if each != number))
