"""Probes at the levels `returns`, `updates` and `agent`."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from nstep.cases.format import Case
from nstep.cases.tabular import Output
from nstep.checking.formulas.probe import (
    ACTIONS,
    Constants,
    Place,
    Probe,
    Quantities,
    Unreadable,
    number_at,
)
from nstep.checking.formulas.situations import TERMINAL, Situation, Step
from nstep.errors import InputError
from nstep.spec import ALGORITHMS, Algorithm


class _State(NamedTuple):
    number: int
    t: int
    """The time of its first visit."""
    primes: str
    letter: str = "."
    """That of the step that leads to it."""

    @property
    def action(self) -> int:
        """The action taken in it. Neighbours differ, so that a stale action shows."""
        return self.t % ACTIONS


class TabularProbe(Probe):
    """Episodes that pass through states of their own."""

    @property
    def algorithm(self) -> Algorithm:
        """What is probed."""
        return ALGORITHMS[self.model.algorithm]

    @cached_property
    def states(self) -> dict[str, _State]:
        """Each state, by the time that names it."""
        states: dict[str, _State] = {}
        for step in (step for row in self.situation.rows for step in row):
            states.setdefault(step.state, _State(len(states), step.t, step.primes))
            following = _State(len(states), step.t + 1, step.primes, step.letter)
            states.setdefault(step.next_state, following)
        return states

    def input(self, constants: Constants, quantities: Quantities) -> dict[str, Any]:
        model = self.model.input
        given: dict[str, Any] = {
            "n": self.situation.n,
            "gamma": constants.setting("γ", model["gamma"]),
        }
        if self.model.level != "returns":
            given["alpha"] = constants.setting("α", model.get("alpha", 1))
        entries = {}
        for step in (step for row in self.situation.rows for step in row):
            for time in (step.state, step.next_state):
                if time not in entries:
                    entries[time] = self._entries(time, constants, quantities)
                quantities(f"R{step.time(1)}")
        given["values"] = [entry["values"] for entry in entries.values()]
        for role in self._roles():
            if (epsilon := self._epsilon(role, constants)) is None:
                given[role] = {"table": [entry[role] for entry in entries.values()]}
            else:
                given[role] = {"epsilon": epsilon}
        b = [entry["behaviour"] for entry in entries.values()]
        given["episodes"] = [
            self._episode(r, b, constants, quantities) for r in self.situation.rows
        ]
        if self.model.level == "agent":
            given |= self._played(given["episodes"], b)
        return given

    def numbers(self, given: dict[str, Any], output: Output) -> dict[Place, float]:
        if self.model.level == "returns":
            return {
                Place(f"{name}[{e}][{step.t}]", f"R{step.time(1)}"): number_at(
                    output, name, e, step.t
                )
                for name in output
                for e, row in enumerate(self.situation.rows)
                for step in row
            }
        for e, row in enumerate(self.situation.rows if self.model.level == "agent" else []):
            taken = [number_at(output, "episodes", e, "actions", step.t) for step in row]
            if taken != [self.states[step.state].action for step in row]:
                raise Unreadable("doesn't take the actions that the draws pick from the policy b")
        return {
            Place(f"the change of {entry}", own=entry): number_at(output, "values", *path)
            - number_at(given, "values", *path)
            for entry, path in self._table()
        }

    def _table(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The name and the index of each entry."""
        for time, state in self.states.items():
            if self.algorithm.state_values:
                yield f"V(S{time})", (state.number,)
            else:
                yield from ((self._entry(time, a), (state.number, a)) for a in range(ACTIONS))

    def _entry(self, time: str, action: int) -> str:
        """An action is named for the nearest time at which it is taken."""
        state = self.states[time]
        near = f"{state.primes}_{state.t + (action - state.action + 1) % ACTIONS - 1}"
        return f"Q(S{time}, {f'A{near}' if near in self.states else action})"

    def _roles(self) -> list[str]:
        needed = {"target": self.algorithm.needs_target, "behaviour": self.model.level == "agent"}
        return [role for role in needed if needed[role]]

    def _epsilon(self, role: str, constants: Constants) -> float | None:
        """A policy's ε, or None if it is a table."""
        epsilons = {r: self.model.input[r].get("epsilon") for r in self._roles()}
        if (epsilon := epsilons.get(role)) is None:
            return None
        return constants.setting("ε" if epsilon == epsilons[self._roles()[0]] else "ε_b", epsilon)

    def _entries(self, time: str, constants: Constants, quantities: Quantities) -> dict[str, Any]:
        """What the table of values and each policy hold for a state."""
        state, row = self.states[time], [0.0] * ACTIONS
        if state.letter == "T":
            unread = dict.fromkeys(("target", "behaviour"), [1 / ACTIONS] * ACTIONS)
            return {"values": 0.0 if self.algorithm.state_values else row} | unread
        if not self.algorithm.state_values:
            row = quantities.row(time, state.action, self.situation.greedy)
        policies = self._policies(time, row, constants, quantities)
        if self.algorithm.state_values:
            return {"values": quantities(f"V(S{time})")} | policies
        names = {"target": f"V̄(S{time})", "behaviour": f"Σ_a b(a|S{time}) Q(S{time}, a)"}
        quantities.summarise(time, {names[role]: policies[role] for role in self._roles()})
        earlier = (state.action - 1) % ACTIONS
        quantities.values[self._entry(time, earlier)] = row[earlier]
        return {"values": row} | policies

    def _policies(
        self, time: str, row: list[float], constants: Constants, quantities: Quantities
    ) -> dict[str, list[float]]:
        """π(·|S) and b(·|S). A table shares out afresh what the action taken leaves over."""
        taken, policies = self.states[time].action, {}
        for role in self._roles():
            if (epsilon := self._epsilon(role, constants)) is not None:
                best = row.index(max(row))
                policies[role] = [
                    epsilon / ACTIONS + (1 - epsilon) * (a == best) for a in range(ACTIONS)
                ]
        pi, b = (policies[r][taken] if r in policies else None for r in ("target", "behaviour"))
        if b == 0:
            raise InputError("the behaviour never takes such an action")
        chances = constants.policies(time, self.states[time].t, pi, b)
        for role, chance in zip(("target", "behaviour"), chances, strict=True):
            share = quantities.random.uniform(0.1, 0.9) * (1 - chance)
            others = [share, 1 - chance - share]
            policies.setdefault(role, [*others[:taken], chance, *others[taken:]])
        return policies

    def _episode(
        self, row: list[Step], b: list[list[float]], constants: Constants, quantities: Quantities
    ) -> dict[str, Any]:
        terminated = row[-1].letter in TERMINAL
        times = [row[0].state, *(step.next_state for step in row)]
        chosen = [self.states[time] for time in times[: len(times) - terminated]]
        episode = {
            "states": [self.states[time].number for time in times],
            "actions": [state.action for state in chosen],
            "rewards": [quantities(f"R{step.time(1)}") for step in row],
            "terminated": terminated,
        }
        if self.algorithm.needs_behaviour:
            episode["behaviour"] = [b[state.number][state.action] for state in chosen]
        if self.algorithm.needs_sigma:
            varies = any(len(set(e["sigmas"])) > 1 for e in self.model.input["episodes"])
            symbols = ["σ" + row[0].time(t) * varies for t in range(len(chosen))]
            episode["sigmas"] = [constants.setting(symbol) for symbol in symbols]
        return episode

    def _played(self, episodes: list[dict[str, Any]], b: list[list[float]]) -> dict[str, Any]:
        """A world and draws that make these episodes happen."""
        steps: list[list[tuple[int, float]]] = [[] for _ in self.states]
        for episode in episodes:
            S = episode["states"]
            for t, reward in enumerate(episode["rewards"]):
                steps[S[t]].append((S[t + 1], reward))
        starts = [episode["states"][0] for episode in episodes]
        mdp = {
            "start": [(s in starts) / len(starts) for s in range(len(steps))],
            "transitions": [[_outcomes(own or [(s, 0)])] * ACTIONS for s, own in enumerate(steps)],
            "terminal": [s.number for s in self.states.values() if s.letter in TERMINAL],
        }
        actions, drawn = [state.action for state in self.states.values()], []
        for number, episode in enumerate(episodes):
            S = episode["states"]
            draws = {
                "start_draw": (number + 0.5) / len(starts),
                "action_draws": [sum(b[s][: actions[s]]) + b[s][actions[s]] / 2 for s in S],
                "transition_draws": [
                    (S[:t].count(s) + 0.5) / len(steps[s]) for t, s in enumerate(S[:-1])
                ],
            }
            if sigmas := episode.get("sigmas"):
                draws["sigmas"] = [*sigmas, sigmas[-1]][: len(S)]
            drawn.append(draws)
        return {"mdp": mdp, "episodes": drawn}


def _outcomes(steps: list[tuple[int, float]]) -> list[dict[str, Any]]:
    return [{"probability": 1 / len(steps), "next_state": s, "reward": r} for s, r in steps]


def situation_of(case: Case) -> Situation:
    """The shape of a case, apart from which states it visits twice."""
    terminal = "E" if "terminal-entry" in case.tags else "T"
    rows = [
        "." * (len(episode["rewards"]) - 1) + (terminal if episode["terminated"] else "L")
        for episode in case.expected.get("episodes", case.input["episodes"])
    ]
    return Situation("|".join(rows), case.input["n"])
