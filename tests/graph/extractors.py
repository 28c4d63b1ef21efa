"""Extractors that count, fail or wait."""

import threading

from bezial_server.graph.extraction.local import LocalExtractor


class Counting(LocalExtractor):
    def __init__(self):
        self.calls = 0

    def extract(self, passage):
        self.calls += 1
        return super().extract(passage)


class FailsOnQuince(LocalExtractor):
    def extract(self, passage):
        if any("quince" in statement.text for statement in passage.statements):
            raise RuntimeError("quince")
        return super().extract(passage)


class WaitsOnSlow(LocalExtractor):
    def __init__(self):
        self.entered, self.release = threading.Event(), threading.Event()

    def extract(self, passage):
        if any("slow" in statement.text for statement in passage.statements):
            self.entered.set()
            assert self.release.wait(60)
        return super().extract(passage)


class Renamed(LocalExtractor):
    name = "another"
