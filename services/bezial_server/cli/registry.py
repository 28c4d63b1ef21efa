"""Every command, under its heading in `bezial --help`."""

import click

from bezial_server.cli.commands import facts, log, reading, server, spaces, views, writing

SECTIONS: dict[str, list[click.Command]] = {
    "Server": [server.serve, server.token, server.credential, server.migrate],
    "Spaces": [
        spaces.whoami,
        spaces.create_space,
        spaces.spaces,
        spaces.set_member,
        spaces.remove_member,
        spaces.members,
    ],
    "Writing": [writing.add, writing.write, writing.edit, writing.restore, writing.delete, writing.revert],
    "Reading": [reading.read, reading.ls, reading.history, reading.diff, reading.blame],
    "Facts": [facts.recall, facts.facts, facts.fact, facts.conflicts, facts.retract],
    "Graph": [views.file_map, views.graph, views.entities, views.rebuild],
    "Log": [log.audit, log.watch, log.checkpoint, log.verify, log.repair],
}
