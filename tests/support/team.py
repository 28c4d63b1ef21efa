"""Fresh spaces with their members."""

import secrets
from dataclasses import dataclass


def unique_space():
    return f"space-{secrets.token_hex(6)}"


def create_space_for(deployment, principals):
    """Returns the id of a new space, where the first principal is the admin and the others are writers."""
    space, (admin, *writers) = unique_space(), dict.fromkeys(principals)
    deployment.client(admin).create_space(space)
    for writer in writers:
        deployment.client(admin).set_member(space, writer, "writer")
    return space


@dataclass(frozen=True)
class Team:
    """`ana` is the admin; `ben` and `cy` are writers. Each is an SDK client."""

    deployment: object
    space: str

    @classmethod
    def create(cls, deployment, space=None):
        team = cls(deployment, space or unique_space())
        team.ana.create_space(team.space)
        team.join("ben")
        team.join("cy")
        return team

    def join(self, principal, role="writer"):
        self.ana.set_member(self.space, principal, role)
        return self.deployment.client(principal)

    @property
    def ana(self):
        return self.deployment.client("ana")

    @property
    def ben(self):
        return self.deployment.client("ben")

    @property
    def cy(self):
        return self.deployment.client("cy")
