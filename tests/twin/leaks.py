"""Servers with one filter removed, to show that the comparison notices."""

import sys
from dataclasses import replace
from pathlib import Path

from tests.support.deployment import Embedded


def word_statistics():
    """Scores count the rows of the whole index, hidden ones included. No text is shown."""
    from bezial_server.graph.ranking.scope import Scope

    build = Scope.__init__

    def leaky(self, *args, row_lengths, **options):
        build(self, *args, row_lengths=row_lengths, **options)
        self.mean_length = max(float(row_lengths.sum()) / max(len(row_lengths), 1), 1.0)

    Scope.__init__ = leaky


def graph_versions():
    """The graph shows the facts of every version of a document whose head is readable."""
    from bezial_server.graph import history

    history.may_read = lambda principal, _version, head, roster: head.includes(principal, roster)


def gateway_versions():
    """The gateway shows every version of a document whose head is readable."""
    from bezial_server.gateway.reads.files import OpenDocument

    OpenDocument.may_read = lambda *_: True


def denied_paths():
    """An admin is shown the path of a denial on a hidden document."""
    from bezial_server.gateway.reads.sightings import Sightings

    judge = Sightings.of

    async def leaky(*args):
        return [replace(sighting, path=sighting.entry.details.path) for sighting in await judge(*args)]

    Sightings.of = leaky


def lapsed_grants():
    """A grant comes back when its member joins again."""
    from bezial_server.core.roster import Roster

    Roster.member_since_before = lambda self, principal, _sequence: self.is_member(principal)


LEAKS = {
    leak.__name__: leak
    for leak in (word_statistics, graph_versions, gateway_versions, denied_paths, lapsed_grants)
}


def leaky_server(name, **settings):
    deployment = Embedded(**settings)
    command = deployment.processes["server"].command
    command[1:3] = ["-c", _START.format(root=str(Path(__file__).parents[2])), name]
    return deployment


_START = "import sys; sys.path.append({root!r}); from tests.twin.leaks import serve; serve()"


def serve():
    from bezial_server.cli import main

    LEAKS[sys.argv.pop(1)]()
    main()
