"""What 10,000 adds to one author's notes do to storage and to the next add."""

from functools import partial

from tests.benchmarks.speed import texts
from tests.benchmarks.speed.measure import MIB, Comparison, Series, bytes_on_disk, each_timed
from tests.benchmarks.speed.stage import WRITER, wait_for_storage
from tests.support.team import create_space_for


def run(stage):
    notes = texts.notes(stage.scaled(10_000))
    tenth = len(notes) // 10
    with stage.feed_paused() as deployment:
        space, client = create_space_for(deployment, [WRITER]), deployment.client(WRITER)
        receipts = []
        latencies = each_timed(lambda note: receipts.append(client.add(space, note)), notes)
        wait_for_storage(deployment, space, receipts)
        on_disk = bytes_on_disk(deployment.data_dir / "storage")
    growth = partial(Comparison, at_most=True)
    stored, text = Series("on disk").record(on_disk / MIB), Series("text").record(sum(map(len, notes)) / MIB)
    last, first = (
        Series(name).record(sum(part), part)
        for name, part in (("last thousand", latencies[-tenth:]), ("first thousand", latencies[:tenth]))
    )
    return [
        growth("10,000 adds: storage", "MiB", stored, text, 15),
        growth("10,000 adds: time", "s", last, first, 1.5),
    ]
