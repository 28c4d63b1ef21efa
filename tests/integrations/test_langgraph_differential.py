"""Seeded histories give the same results from BezialStore and from LangGraph's InMemoryStore."""

import random

import pytest
from langgraph.store.base import GetOp, Item, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from bezial.integrations.langgraph import BezialStore

LABELS = ["users", "user", "Users", "a/b", "caf\u00e9", "cafe\u0301", "100%", "l" * 300]
KEYS = ["k", "K", "k.md", "", "..", "a / b", "two\nlines", "~", "é" * 300, "é" * 301]
SCALARS = [
    "tea",
    "Ben owns Atlas.",
    "",
    "7",
    "null",
    " x",
    "a\n\n- b: c\n",
    "a\r\nb",
    "```",
    7,
    2.5,
    True,
    None,
]
OPERATORS = ["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]
EVERYTHING = 1000


class History:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.namespaces = [self._namespace() for _ in range(5)]
        self.namespaces += [(*namespace, "user") for namespace in self.namespaces[:2]]
        self.names = [(self.random.choice(self.namespaces), self.random.choice(KEYS)) for _ in range(14)]

    def batch(self):
        kinds = [self.put, self.put, self.put, self.delete, self.get, self.search, self.list_namespaces]
        return [kind() for kind in self.random.choices(kinds, k=self.random.randint(1, 5))]

    def put(self):
        value = {"rank": self.random.randint(0, 3), "tag": self._tag(), "a: b": self._value(2)}
        return PutOp(*self.random.choice(self.names), value)

    def delete(self):
        return PutOp(*self.random.choice(self.names), None)

    def get(self):
        return GetOp(*self.random.choice(self.names))

    def search(self):
        rank = {self.random.choice(OPERATORS): self.random.randint(0, 3)}
        filters = [None, {"rank": rank}, {"tag": self._tag()}, {"rank": 1, "absent": None}]
        prefix = self.random.choice(self.namespaces)[: self.random.randint(0, 2)]
        query = self.random.choice([None, None, "who owns Atlas?"])
        return SearchOp(prefix, self.random.choice(filters), EVERYTHING, 0, query)

    def list_namespaces(self):
        labels = tuple(self.random.choice([each, each, "*"]) for each in self.random.choice(self.namespaces))
        conditions = [MatchCondition("prefix", labels[:2]), MatchCondition("suffix", labels[-1:])]
        return ListNamespacesOp(
            tuple(self.random.sample(conditions, self.random.randint(0, 2))),
            max_depth=self.random.choice([None, 1, 2]),
            limit=self.random.choice([2, 100]),
            offset=self.random.choice([0, 0, 1]),
        )

    def _namespace(self):
        return tuple(self.random.choices(LABELS, k=self.random.randint(1, 3)))

    def _tag(self):
        return self.random.choice(["red", ["red", 1], {"shade": "red"}, {"shade": "red", "depth": 1}])

    def _value(self, depth):
        shape, size = self.random.randrange(3 if depth else 1), self.random.randint(0, 3)
        if shape == 0:
            return self.random.choice(SCALARS)
        values = [self._value(depth - 1) for _ in range(size)]
        return values if shape == 1 else dict(zip(self.random.sample(KEYS, size), values, strict=True))


def comparable(result):
    """Without times and ranking. `repr` tells 1 from True."""
    if isinstance(result, Item):
        return result.namespace, result.key, repr(result.value)
    if result and isinstance(result[0], Item):
        return sorted(map(comparable, result))
    return result


def without_empty_namespaces(store):
    """InMemoryStore goes on listing a namespace that was emptied, or only looked in. Bezial does not."""
    fresh = InMemoryStore()
    fresh.batch([PutOp(item.namespace, item.key, item.value) for item in store.search((), limit=EVERYTHING)])
    return fresh


@pytest.mark.parametrize("seed", range(3))
async def test_the_stores_agree(team, seed):
    history, reference = History(seed), InMemoryStore()
    private = [False, True, [namespace[:2] for namespace in history.namespaces[:2]]][seed % 3]
    store = BezialStore(team.ben, team.space, private=private)
    found = 0
    for step in range(50):
        ops = history.batch()
        results = await store.abatch(ops) if step % 2 else store.batch(ops)
        for op, result in zip(ops, results, strict=True):
            [expected] = without_empty_namespaces(reference).batch([op])
            assert comparable(result) == comparable(expected), (step, op)
            found += bool(result)
        reference.batch(ops)
    assert found > 20
    assert comparable(store.search((), limit=EVERYTHING)) == comparable(
        reference.search((), limit=EVERYTHING)
    )
