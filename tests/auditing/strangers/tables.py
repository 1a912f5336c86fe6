"""The containers that students keep V or Q in. Each is a plain array, list or dict."""

import random
from collections import defaultdict
from functools import reduce
from operator import getitem

import numpy as np

from .worlds import spaces

INDEXED = ("array", "float32", "lists")
FLAT = ("pairs", "pairs with get", "defaultdict of pairs")
KINDS = (*INDEXED, *FLAT, "dict of dicts", "defaultdict of rows", "rows on demand")
ONE_DEFAULT = ("pairs with get", "defaultdict of pairs", "defaultdict of rows")


class Layout:
    """How to make, read and write one kind of table. For V, the action is None."""

    def __init__(self, plan, start):
        self.kind, self.bugs = plan.table, plan.bugs
        self.states, actions = spaces(plan.world)
        self.actions = (None,) if plan.learns_v else actions
        rng = random.Random(f"start {plan.seed}")
        entries = [(s, a) for s in self.states for a in self.actions]
        self.start = {e: rng.uniform(-1, 1) if start == "random" else start for e in entries}
        self.default = start

    def new(self):
        if self.kind in INDEXED:
            return self._indexed()
        if self.kind == "pairs":
            return {self._path(*entry)[0]: value for entry, value in self.start.items()}
        if self.kind == "dict of dicts":
            return {s: self._row(s) for s in self.states}
        default, width = self.default, len(self.actions)
        if self.kind == "defaultdict of rows" and width > 1:
            if isinstance(self.actions[0], str):
                return defaultdict(lambda: defaultdict(lambda: default))
            return defaultdict(lambda: np.full(width, default))
        return defaultdict(lambda: default) if self.kind.startswith("defaultdict") else {}

    def get(self, table, s, a):
        if self.kind == "pairs with get":
            return table.get(self._path(s, a)[0], self.default)
        if self.kind == "rows on demand" and s not in table:
            table[s] = self._row(s)
        return reduce(getitem, self._path(s, a), table)

    def put(self, table, s, a, value):
        *outer, last = self._path(s, a)
        reduce(getitem, outer, table)[last] = value

    def dense(self, table):
        """The table as an array of [state][action], or of [state]."""
        rows = [[self.get(table, s, a) for a in self.actions] for s in self.states]
        return np.array(rows, float).squeeze()

    def _path(self, s, a):
        if self.kind in FLAT:
            return [s if a is None else (s, a)]
        path = list(s) if self.kind in INDEXED and isinstance(s, tuple) else [s]
        return path if a is None else [*path, a]

    def _row(self, s):
        row = {a: self.start[s, a] for a in self.actions}
        return row.get(None, row)

    def _indexed(self):
        shape = [index + 1 for index in self._path(self.states[-1], self.actions[-1])]
        array = np.reshape(list(self.start.values()), shape)
        if self.kind == "lists":
            return (
                [array[0].tolist()] * len(array) if "shared rows" in self.bugs else array.tolist()
            )
        if "integer table" in self.bugs:
            return array.astype(int)
        return array.astype(np.float32 if self.kind == "float32" else float)
