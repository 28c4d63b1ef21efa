"""One path's history in a space of 10,000 versions."""

import tempfile

from bezial import Write
from tests.benchmarks.speed import git_baselines, texts
from tests.benchmarks.speed.measure import Comparison, Series, each_timed, peak_mib
from tests.benchmarks.speed.stage import WRITER, checked, wait_for_storage
from tests.support.team import create_space_for

_VERSIONS_EACH = 10


def run(stage):
    paths = [f"{number}.md" for number in range(stage.scaled(1000))]
    versions = list(zip(paths * _VERSIONS_EACH, texts.notes(len(paths) * _VERSIONS_EACH), strict=True))
    ours, theirs = Series("Bezial"), Series("git log -- path")
    with tempfile.TemporaryDirectory() as folder, stage.feed_paused() as deployment:
        git_baselines.import_commits(folder, [{path: note} for path, note in versions])
        space, client = create_space_for(deployment, [WRITER]), deployment.client(WRITER)
        receipts = checked(client.write_many(space, [Write(path, note) for path, note in versions]))
        wait_for_storage(deployment, space, receipts)

        def history(path):
            assert len(list(client.history(space, path))) == _VERSIONS_EACH

        def git_log(path):
            assert git_baselines.git(folder, "log", "--oneline", "--", path).count(b"\n") == _VERSIONS_EACH

        for _ in range(stage.rounds):
            theirs.record_median(each_timed(git_log, paths[:10]))
            ours.record_median(each_timed(history, paths[:300]), peak_mib(deployment))
    return [Comparison("One path's history among 10,000 versions", "ms", ours, theirs, 20, 50, inverse=True)]
