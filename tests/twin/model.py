"""Who may read what, worked out apart from the server's rules."""

from dataclasses import dataclass, field

OBSERVER = "olga"
FOUNDER = "ana"  # an admin throughout
AUTHORS = (FOUNDER, "ben", "cy", "dee")
EVERYONE = (*AUTHORS, OBSERVER)


@dataclass(eq=False)
class Version:
    path: str
    number: int
    round: int
    author: str
    owner: str
    private: bool
    grants: frozenset
    content: str | None  # None for a tombstone

    def was_for(self, principal):
        """Whether its audience had the principal in it when it was written."""
        return principal == self.owner or not self.private or principal in self.grants


@dataclass
class Model:
    roles: dict = field(default_factory=dict)
    joined: dict = field(default_factory=dict)  # the round in which each present membership began
    documents: dict = field(default_factory=dict)  # the versions of each path

    def head(self, path):
        return self.documents[path][-1] if path in self.documents else None

    def versions(self):
        return [version for versions in self.documents.values() for version in versions]

    def writes(self, principal):
        return self.roles.get(principal) in ("writer", "admin")

    def in_audience(self, principal, version):
        if principal not in self.roles:
            return False
        granted = principal in version.grants and self.joined[principal] < version.round
        return principal == version.owner or not version.private or granted

    def may_read(self, principal, version):
        return self.in_audience(principal, version) and self.in_audience(principal, self.head(version.path))

    def is_taken_by_hidden(self, principal, path):
        """Writing here would show that the path is taken, which the guarantee allows."""
        head = self.head(path)
        return bool(head) and not in_a_folder(path) and not self.may_read(principal, head)


def in_a_folder(path):
    return path.partition("/")[0] in EVERYONE
