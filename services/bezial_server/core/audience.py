"""Who may read a version. The gateway and the graph both decide by these functions."""

from dataclasses import dataclass

from bezial.v1 import common_pb2
from bezial_server.core.roster import Roster


@dataclass(frozen=True, slots=True)
class Audience:
    private: bool = False
    grants: frozenset[str] = frozenset()

    @classmethod
    def from_proto(cls, audience: common_pb2.Audience) -> "Audience":
        if audience.visibility != common_pb2.VISIBILITY_PRIVATE:
            return WHOLE_SPACE
        return cls(True, frozenset(audience.grants))

    @property
    def visibility(self) -> common_pb2.Visibility.ValueType:
        return common_pb2.VISIBILITY_PRIVATE if self.private else common_pb2.VISIBILITY_SPACE

    def to_proto(self) -> common_pb2.Audience:
        return common_pb2.Audience(visibility=self.visibility, grants=sorted(self.grants))

    def wider_than(self, other: "Audience") -> bool:
        """Whether this has a reader that the other lacks."""
        return other.private and (not self.private or not self.grants <= other.grants)


WHOLE_SPACE = Audience()


@dataclass(frozen=True, slots=True)
class Access:
    """A version's owner and audience, and the sequence that wrote it."""

    owner: str
    audience: Audience
    sequence: int

    def includes(self, principal: str, roster: Roster) -> bool:
        if not roster.is_member(principal):
            return False
        if principal == self.owner or not self.audience.private:
            return True
        # A grant lapses with its membership, and joining again does not bring it back.
        return principal in self.audience.grants and roster.member_since_before(principal, self.sequence)

    def live_audience(self, roster: Roster) -> Audience:
        """The audience without its lapsed grants."""
        if not self.audience.grants:
            return self.audience
        return Audience(True, frozenset(name for name in self.audience.grants if self.includes(name, roster)))


def may_read(principal: str, version: Access, head: Access, roster: Roster) -> bool:
    return version.includes(principal, roster) and head.includes(principal, roster)
