"""One episode as scenes, one for each t of the loop. `stepthrough.js` only reveals them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from typing import Any, cast

from docs.generators.cases import golden
from docs.generators.markup import number, scripts
from docs.generators.pseudocode import file_of
from docs.generators.tracing import Line, Tracer
from docs.generators.worked_numbers import Written
from nstep.cases.problem import Problem
from nstep.cases.tabular import Run
from nstep.spec import Algorithm
from nstep.worlds.recording import Entry, RecordingTable, Update

CHOICES: dict[str, dict[str, Any]] = {
    "n": {"1": 1, "2": 2, "3": 3, "4": 4},
    "σ": {"0": 0, "½": 0.5, "1": 1},
    "end": {"terminal": True, "time limit": False},
}
FIRST_SHOWN = {"n": "2", "σ": "½", "end": "terminal"}
SYMBOLS = {
    "rho": "ρ",
    "product": "ρ",
    "ratio": "ρ_{k}",
    "V_bar": "V̄",
    "others": "the leaves",
    "total": "the rewards",
    "td_return": "G",
}
"""Other quantities go by their names in the code."""


def inputs(algorithm: Algorithm) -> Iterator[tuple[dict[str, str], dict[str, Any]]]:
    """One golden episode with each of the choices. The time limit cuts off its last step."""
    given = golden()[f"updates/{algorithm.id}/paper-revisit"].input
    (whole,) = given["episodes"]
    names = [name for name in CHOICES if name != "σ" or algorithm.needs_sigma]
    for labels in product(*(CHOICES[name] for name in names)):
        chosen, episode = dict(zip(names, labels, strict=True)), dict(whole)
        if not CHOICES["end"][chosen["end"]]:
            episode |= {"states": whole["states"][:-1], "rewards": whole["rewards"][:-1]}
            episode["terminated"] = False
        if algorithm.needs_sigma:
            episode["sigmas"] = [CHOICES["σ"][chosen["σ"]]] * len(whole["sigmas"])
        yield chosen, given | {"n": CHOICES["n"][chosen["n"]], "episodes": [episode]}


def player(algorithm: Algorithm) -> str:
    """Every trace. Without scripts, the scenes of one of them are read one after another."""
    traces = []
    for chosen, given in inputs(algorithm):
        choice = "&amp;".join(f"{name}={label}" for name, label in chosen.items())
        hidden = "" if chosen.items() <= FIRST_SHOWN.items() else " hidden"
        scenes = Trace(algorithm, given).html()
        traces.append(f'<div class="trace" data-choice="{choice}"{hidden}>{scenes}</div>')
    return f'<aside class="player" data-search-exclude>{"".join(traces)}</aside>'


class Trace:
    """What the algorithm's own code does with one episode and a fixed target."""

    def __init__(self, algorithm: Algorithm, given: dict[str, Any]) -> None:
        self.algorithm = algorithm
        self.given = Problem.parse("updates", algorithm.id, given).given
        (self.episode,) = self.given.episodes
        self.T = len(self.episode.rewards)
        run, played = Run("updates", algorithm.id, self.given, cast(Any, Written)), []
        self.lines = Tracer(algorithm).run(lambda: played.append(run.trace()))
        self.updates = {update.t: update for update in played[0].updates[0]}

    def html(self) -> str:
        """The scenes."""
        table, scenes = RecordingTable(self.given.values), []
        for t, lines in groupby(self.lines, lambda line: line.t):
            if t is None:
                continue
            update = self.updates.get(t)
            clock = f"<header>t = {t}, τ = {number(t - self.given.n + 1)}</header>"
            boards = f'<div class="boards">{self._timeline(t)}{self._tables(table, update)}</div>'
            beats = "".join(self._beats(t, update, lines))
            scenes.append(f'<section class="scene">{clock}{boards}<ol>{beats}</ol></section>')
            if update:
                table.update({update.entry: update.after})
        return "".join(scenes)

    def _beats(self, t: int, update: Update | None, lines: Iterable[Line]) -> Iterator[str]:
        """What each line that does something worth telling does."""
        for line in lines:
            sets = line.code.partition("=")[0].strip()
            if "world.step(" in line.code:
                yield _beat(line, t + 1, self._acting(t))
            elif sets == "if t < T:" and t >= self.T:
                yield _beat(line, None, "The episode is over, but updates remain.")
            elif sets == "tau" and not update:
                yield _beat(line, None, "τ is below 0, so there is nothing to update yet.")
            elif sets == "h" and update:
                h = min(t + 1, self.T)
                yield _beat(line, None, f"The window runs from τ = {update.tau} to h = {h}.")
            for name, working in line.working.items():
                if name != "discount":
                    symbol = "G" if name.endswith("_step") else SYMBOLS.get(name, name)
                    yield _beat(line, line.k, _sum(symbol.format(k=line.k), working))

    def _acting(self, t: int) -> str:
        e, k = self.episode, t + 1
        taken = f"Take A_{t} = {e.actions[t]}" if self.algorithm.id != "td" else "Act"
        text = f"{taken}; observe R_{k} = {number(e.rewards[t])} and S_{k} = {e.states[k]}."
        if k == self.T:
            text += f" {'It is terminal' if e.terminated else 'Time is up'}, so T = {k}."
        if not self.algorithm.state_values and k < len(e.actions):
            text += f" Choose A_{k} = {e.actions[k]}{', never to be taken' * (k == self.T)}."
        return text

    def _timeline(self, t: int) -> str:
        e, now = self.episode, min(t + 1, self.T)
        chosen = min(t, self.T - 1) if self.algorithm.state_values else now
        rows = [
            ("time k", range(self.T + 1), self.T),
            ("R_k", [None, *e.rewards], now),
            ("S_k", e.states, now),
            ("A_k", e.actions if self.algorithm.id != "td" else None, chosen),
            ("b(A_k|S_k)", e.behaviour if self.algorithm.needs_behaviour else None, chosen),
        ]
        window = range(self.updates[t].tau, now + 1) if t in self.updates else range(0)

        def cell(items: Sequence[Any], k: int, known: int) -> str:
            seen = k <= known and k < len(items) and items[k] is not None
            text = number(items[k]) if seen else ""
            return f'<td data-time="{k}" class="{"window" * (k in window)}">{text}</td>'

        times = range(self.T + 1)
        cells = {
            name: [cell(items, k, known) for k in times] for name, items, known in rows if items
        }
        return _board("timeline", cells)

    def _tables(self, table: RecordingTable, update: Update | None) -> str:
        states = range(table.shape[0])

        def cell(entry: Entry) -> str:
            if not update or entry != update.entry:
                return f"<td>{_rounded(table[entry])}</td>"
            change = f"<del>{_rounded(update.before)}</del> <ins>{_rounded(update.after)}</ins>"
            return f'<td class="updated">{change}</td>'

        rows = {"state s": [f"<td>{s}</td>" for s in states]}
        if self.algorithm.state_values:
            rows["V(s)"] = [cell(s) for s in states]
        else:
            rows |= {f"Q(s,{a})": [cell((s, a)) for s in states] for a in range(table.shape[1])}
        if self.algorithm.needs_target:
            for a, column in enumerate(zip(*self.given.target.table, strict=True)):
                rows[f"π({a}|s)"] = [f"<td>{number(p)}</td>" for p in column]
        return _board("values", rows)


def _rounded(value: Any) -> str:
    return number(round(float(value), 3))


def _board(kind: str, rows: dict[str, list[str]]) -> str:
    body = "".join(f"<tr><th>{scripts(name)}</th>{''.join(rows[name])}</tr>" for name in rows)
    return f'<table class="{kind}">{body}</table>'


def _beat(line: Line, time: int | None, text: str) -> str:
    place = f'data-file="{file_of(line.module)}" data-line="{line.number}" data-time="{time}"'
    return f"<li {place}>{scripts(text)}</li>"


def _sum(name: str, working: str) -> str:
    *steps, value = working.split(" = ")
    return f"{name} ← {' = '.join([*steps, f'<b>{value}</b>'])}"
