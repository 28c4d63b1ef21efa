"""A space's members, folded from the membership entries of its log."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from bezial.v1 import common_pb2

Role: TypeAlias = common_pb2.Role.ValueType
NO_ROLE = common_pb2.ROLE_UNSPECIFIED


@dataclass(frozen=True, slots=True)
class Seat:
    """What the log says of one principal who is or once was a member."""

    role: Role  # NO_ROLE once removed
    joined: int  # the sequence at which the latest membership began


@dataclass(frozen=True, slots=True)
class Roster:
    seats: Mapping[str, Seat] = field(default_factory=dict)

    def role(self, principal: str) -> Role:
        seat = self.seats.get(principal)
        return seat.role if seat else NO_ROLE

    def is_member(self, principal: str) -> bool:
        return self.role(principal) != NO_ROLE

    def is_admin(self, principal: str) -> bool:
        return self.role(principal) == common_pb2.ROLE_ADMIN

    def member_since_before(self, principal: str, sequence: int) -> bool:
        return self.is_member(principal) and self.seats[principal].joined < sequence

    def members(self) -> list[str]:
        return sorted(principal for principal in self.seats if self.is_member(principal))

    def folder_holder(self, path: str) -> str | None:
        """Whose reserved folder the path is in. A folder stays reserved after its member has left."""
        folder, slash, _ = path.partition("/")
        return folder if slash and folder in self.seats else None

    def after(self, changes: Iterable[tuple[int, str, Role]]) -> "Roster":
        """The roster after membership entries, each given as its sequence, member and new role."""
        seats = dict(self.seats)
        for sequence, member, role in changes:
            seat = seats.get(member)
            stays = seat is not None and seat.role != NO_ROLE
            seats[member] = Seat(role, seat.joined if seat and stays else sequence)
        return Roster(seats)
