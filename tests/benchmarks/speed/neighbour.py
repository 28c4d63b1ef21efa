"""What a bulk load into one space does to recall in another."""

import itertools
import time
from functools import partial

from bezial import Client
from tests.benchmarks.speed import texts
from tests.benchmarks.speed.measure import Comparison, Series, p99, timed, worker
from tests.benchmarks.speed.stage import PATIENCE_SECONDS, WRITER, add_all, patient_client, settle
from tests.support.team import create_space_for

_FACTS = 10_000
_IDLE_SECONDS = 30
_PAUSE_SECONDS = 0.02


def run(stage):
    idle, loading, arriving = Series("idle"), Series("loading"), Series("loading")
    with stage.with_graph() as deployment, patient_client(deployment) as client, worker() as loader:
        space = create_space_for(deployment, [WRITER])
        add_all(client, space, texts.statements(stage.scaled(_FACTS)))
        settle(client, space)
        questions = itertools.cycle(texts.questions(20_000))

        def recall_until(finished):
            latencies = []
            while not latencies or not finished():
                time.sleep(_PAUSE_SECONDS)
                latencies.append(timed(client.recall, space, next(questions)))
            return latencies

        elsewhere = partial(loader.submit, _with_client, deployment.address, deployment.token(WRITER))
        for turn in range(stage.rounds):
            other = create_space_for(deployment, [WRITER])
            elsewhere(settle, other).result()
            _record(idle, recall_until(loader.submit(time.sleep, _IDLE_SECONDS * stage.scale).done))
            writes = elsewhere(add_all, other, texts.statements(stage.scaled(_FACTS), seed=1 + turn))
            early = recall_until(writes.done)
            extraction = elsewhere(settle, other)
            _record(loading, early + recall_until(extraction.done))
            _record(arriving, early)
            writes.result()
            extraction.result()
    work = "Recall p99 while another space bulk-loads"
    return [
        Comparison(work, "ms", loading, idle, 3, at_most=True),
        Comparison(f"{work}: only while its batches arrive", "ms", arriving, idle, 3, at_most=True),
    ]


def _with_client(address, token, action, *arguments):
    with Client(address, token=token, timeout=PATIENCE_SECONDS) as client:
        action(client, *arguments)


def _record(series, latencies):
    series.record(1000 * p99(latencies), latencies)
