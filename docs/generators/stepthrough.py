"""A golden case as scenes, one for each t of the loop. `stepthrough.js` only reveals them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from docs.generators.arithmetic import Sum, Window, atom
from docs.generators.markup import mathml, number, rich, scripts
from nstep.arithmetic import convert
from nstep.cases.format import Case
from nstep.cases.problem import Problem
from nstep.cases.tabular import Run
from nstep.cases.worked_numbers import Written
from nstep.spec import ALGORITHMS
from nstep.worlds.recording import Entry, RecordingTable, Update
from nstep.worlds.replay import Replay


@dataclass
class Player:
    """Plays the trace that the reference makes of a case with one episode and a fixed target."""

    case: Case

    def __post_init__(self) -> None:
        self.algorithm = ALGORITHMS[self.case.algorithm]
        self.given = Problem.of(self.case).given
        (self.episode,) = self.given.episodes
        (updates,) = Run("updates", self.algorithm.id, self.given).trace().updates
        self.updates = {update.t: update for update in updates}
        self.T = len(self.episode.rewards)

    def html(self) -> str:
        """Every scene. Without scripts they are read one after another."""
        table = RecordingTable(convert(self.given.values, atom))
        scenes = []
        for t in range(max(self.updates) + 1):
            update = self.updates.get(t)
            scenes.append(self._scene(t, update, table))
            if update:
                table.update({update.entry: atom(update.after)})
        return f'<div class="player" data-search-exclude>{"".join(scenes)}</div>'

    def _scene(self, t: int, update: Update | None, table: RecordingTable) -> str:
        beats = [_beat(min(t + 1, self.T), rich(self._acting(t)))]
        if update:
            beats += self._updating(update, table)
        else:
            beats.append(
                _beat(0, rich(rf"$\tau = {t - self.given.n + 1}$: nothing to update yet."))
            )
        clock = rich(rf"$t = {t}$ $\tau = {t - self.given.n + 1}$")
        return (
            f'<section class="scene"><header>{clock}</header>'
            f'<div class="boards">{self._timeline(t, update)}{self._tables(table, update)}</div>'
            f"<ol>{''.join(beats)}</ol></section>"
        )

    def _acting(self, t: int) -> str:
        e, k = self.episode, t + 1
        if t >= self.T:
            return "The episode is over, but updates are still owed."
        taken = f"Take $A_{t} = {e.actions[t]}$" if self.algorithm.id != "td" else "Act"
        text = f"{taken}; observe $R_{k} = {e.rewards[t]:g}$ and $S_{k} = {e.states[k]}$."
        if k == self.T:
            text += f" {'It is terminal' if e.terminated else 'Time is up'}, so $T = {k}$."
        if not self.algorithm.state_values and k < len(e.actions):
            text += f" Choose $A_{k} = {e.actions[k]}${', never to be taken' * (k == self.T)}."
        return text

    def _updating(self, update: Update, table: RecordingTable) -> Iterator[str]:
        window = self._window(update.tau, table)
        span = rf"The window runs from $\tau = {window.tau}$ to $h = {window.h}$."
        yield _beat(update.tau, rich(span))
        beats = window.building()
        factor, G, x = atom(self.given.alpha), atom(beats[-1].result.written), table[update.entry]
        if self.algorithm.weighted:
            beats.append(window.weight())
            factor *= atom(beats[-1].result.written)
        for time, result, terms in beats:
            notes = "".join(f"<span>{_sum(term)}</span>" for term in terms)
            yield _beat(time, (notes and f"<small>{notes}</small>") + _sum(result))
        after = x + factor * (G - x)
        assert math.isclose(after, update.after), f"{self.case.id}: the page strays from the trace"
        yield _beat(update.tau, _sum(Sum(_name(update.entry), after), r"\leftarrow"))

    def _window(self, tau: int, table: RecordingTable) -> Window:
        e, given = self.episode, self.given
        numbers = [items and convert(items, atom) for items in (e.rewards, e.behaviour, e.sigmas)]
        actions = e.actions or [0] * len(e.states)
        experience = Replay(e.states, actions, numbers[0], e.terminated, *numbers[1:]).experience()
        pi = convert(given.target.table, atom) if given.target else []
        h = min(tau + given.n, self.T)
        return Window(self.algorithm, experience, tau, h, table, pi, Written(given.gamma))

    def _timeline(self, t: int, update: Update | None) -> str:
        e, now = self.episode, min(t + 1, self.T)
        chosen = min(t, self.T - 1) if self.algorithm.state_values else now
        rows = [
            ("k", range(self.T + 1), self.T),
            ("R_k", [None, *e.rewards], now),
            ("S_k", e.states, now),
            ("A_k", e.actions if self.algorithm.id != "td" else None, chosen),
            ("b(A_k|S_k)", e.behaviour if self.algorithm.needs_behaviour else None, chosen),
            (r"\sigma_k", e.sigmas if self.algorithm.needs_sigma else None, chosen),
        ]
        window = range(update.tau, now + 1) if update else range(0)

        def cell(items: Sequence[Any], k: int, known: int) -> str:
            text = (
                number(items[k]) if k <= known and k < len(items) and items[k] is not None else ""
            )
            return f'<td data-time="{k}" class="{"window" * (k in window)}">{text}</td>'

        lines = (
            [f"<th>{mathml(name)}</th>", *(cell(items, k, known) for k in range(self.T + 1))]
            for name, items, known in rows
            if items
        )
        return _board("timeline", lines)

    def _tables(self, table: RecordingTable, update: Update | None) -> str:
        states = range(table.shape[0])

        def cell(entry: Entry) -> str:
            if not update or entry != update.entry:
                return f"<td>{number(table[entry])}</td>"
            change = f"<del>{number(update.before)}</del> <ins>{number(update.after)}</ins>"
            return f'<td class="updated">{change}</td>'

        rows = {"s": [f"<td>{s}</td>" for s in states]}
        if self.algorithm.state_values:
            rows["V(s)"] = [cell(s) for s in states]
        else:
            rows |= {f"Q(s,{a})": [cell((s, a)) for s in states] for a in range(table.shape[1])}
        if self.algorithm.needs_target:
            for a, column in enumerate(zip(*self.given.target.table, strict=True)):
                rows[rf"\pi({a}|s)"] = [f"<td>{number(p)}</td>" for p in column]
        return _board("values", ([f"<th>{mathml(n)}</th>", *row] for n, row in rows.items()))


def _board(kind: str, rows: Iterator[list[str]]) -> str:
    body = "".join(f"<tr>{''.join(cells)}</tr>" for cells in rows)
    return f'<table class="{kind}">{body}</table>'


def _beat(time: int, html: str) -> str:
    return f'<li data-time="{time}">{html}</li>'


def _name(entry: Entry) -> str:
    return f"V({entry})" if isinstance(entry, int) else f"Q({entry[0]},{entry[1]})"


def _sum(quantity: Sum, sign: str = "=") -> str:
    """`name = arithmetic = value`, with the operands that `Written` set aside before it."""
    *earlier, last = (scripts(line) for line in quantity.written.lines(""))
    aside = "".join(f"<small>{line}</small>" for line in earlier)
    *steps, value = last.split(" = ")[1:]
    name = mathml(f"{quantity.name} {sign} {{}}")
    return f"{aside}{name}{' = '.join([*steps, f'<b>{value}</b>'])}"
