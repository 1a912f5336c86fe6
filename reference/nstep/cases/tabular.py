"""Running the specification on a tabular input, in any arithmetic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from types import ModuleType
from typing import Any

import nstep.spec
from nstep.arithmetic import Arithmetic, convert
from nstep.cases.inputs import (
    AgentInput,
    DrawnEpisode,
    EpisodeSettings,
    PolicyInput,
    RecordedEpisode,
)
from nstep.cases.validation import Input
from nstep.spec import Algorithm
from nstep.spec.interfaces import Policy
from nstep.worlds.recording import Recorder, RecordingTable, Update
from nstep.worlds.replay import Replay
from nstep.worlds.simulation import Listed, Sampler, Simulator

Output = dict[str, Any]


@dataclass
class Trace:
    """Everything that an algorithm did on one input."""

    table: RecordingTable
    updates: list[list[Update]] = field(default_factory=list)
    """By episode."""
    episodes: list[dict[str, Any]] = field(default_factory=list)
    """As played or replayed, in the form of recorded episodes."""


class Run:
    """One algorithm on one input. `spec` is the specification, or a patched copy of it."""

    table_type = RecordingTable

    def __init__(
        self,
        level: str,
        algorithm: str,
        given: Input,
        number: Arithmetic = float,
        spec: ModuleType = nstep.spec,
    ) -> None:
        self.level, self.given, self.number, self.spec = level, given, number, spec
        self.algorithm: Algorithm = spec.ALGORITHMS[algorithm]
        self.gamma = number(given.gamma)
        values = convert(given.values, number)
        self.table = self.table_type(values, self.algorithm.weighted, frozen=level == "returns")
        self._fixed_policies: dict[int, Policy] = {}

    def equation_output(self) -> Output:
        """The output of the level `returns`, from the equations."""
        returns, ratios = [], []
        for episode in self.given.episodes:
            assert isinstance(episode, RecordedEpisode)
            e, T = self.replay(episode).experience(), len(episode.rewards)
            pi = self.policy(self.given.target, episode.epsilon)
            spans = [(t, min(t + self.given.n, T)) for t in range(T)]
            G, weight = self.algorithm.n_step_return, self.algorithm.weight
            returns.append([G(e, t, h, self.table, pi, self.gamma) for t, h in spans])
            ratios.append([weight(e, t, h, pi) for t, h in spans])
        return {"returns": returns} | ({"ratios": ratios} if self.algorithm.weighted else {})

    def loop_output(self) -> Output:
        """The output of any level, from the algorithm's loop. At `returns` the table is frozen."""
        trace = self.trace()

        def column(name: str) -> list[list[Any]]:
            return [[getattr(update, name) for update in episode] for episode in trace.updates]

        if self.level == "returns":
            weights = {"ratios": column("weight")} if self.algorithm.weighted else {}
            return {"returns": column("G")} | weights
        played = {"episodes": trace.episodes} if self.level == "agent" else {}
        return played | {"updates": column("after"), "values": trace.table.to_lists()}

    def trace(self) -> Trace:
        """Run the algorithm's loop on every episode, in order."""
        learn, trace = self.algorithm.learner(), Trace(self.table)
        # A window longer than the episode holds nothing more, but a fault may depend on n itself.
        spare_steps = 0 if self.spec is nstep.spec else 10_000
        episodes: Sequence[RecordedEpisode | DrawnEpisode] = self.given.episodes
        for episode, source in zip(episodes, self._sources(), strict=True):
            pi = self.policy(self.given.target, episode.epsilon)
            n = min(self.given.n, episode.max_steps + spare_steps)
            learn(source, source, self.table, pi, n, self._alpha(episode), self.gamma)
            if not source.terminated and len(source.actions) < len(source.states):
                source.choose(source.states[-1])  # State values need no A_T, but the format has it.
            trace.updates.append(self.table.take_updates())
            parts = ("states", "actions", "rewards", "terminated")
            trace.episodes.append({part: getattr(source, part) for part in parts})
        return trace

    def policy(self, policy: PolicyInput | None, epsilon: float | None) -> Policy:
        """The policy, with an episode's own ε if it has one."""
        if policy is None:
            return []
        if policy.table is not None:
            if id(policy) not in self._fixed_policies:
                self._fixed_policies[id(policy)] = convert(policy.table, self.number)
            return self._fixed_policies[id(policy)]
        own = self.number(policy.epsilon if epsilon is None else epsilon)
        greedy: Policy = self.spec.policies.EpsilonGreedy(self.table, own, policy.ties == "split")
        return greedy

    def _alpha(self, episode: EpisodeSettings) -> Any:
        return self.number((self.given.alpha or 0) if episode.alpha is None else episode.alpha)

    def _sources(self) -> Iterator[Recorder]:
        if not isinstance(self.given, AgentInput):
            for replay in map(self.replay, self.given.episodes):
                yield Recorder(replay, replay)
            return
        world = Simulator(self.given.mdp.to_mdp(self.number), Listed([]), step_cap=0)
        for episode in self.given.episodes:
            world.draws = self._stream([episode.start_draw, *episode.transition_draws])
            world.step_cap = episode.max_steps
            yield Recorder(world, self.sampler(self.given.behaviour, episode))

    def replay(self, episode: RecordedEpisode) -> Replay:
        """A recorded episode as a world, in this run's arithmetic."""
        return Replay(
            episode.states,
            episode.actions or [0] * len(episode.states),
            convert(episode.rewards, self.number),
            episode.terminated,
            episode.behaviour and convert(episode.behaviour, self.number),
            episode.sigmas and convert(episode.sigmas, self.number),
        )

    def sampler(self, behaviour: PolicyInput, episode: DrawnEpisode) -> Sampler:
        """What chooses the actions of an episode that is played."""
        sigmas = self._stream(episode.sigmas) if episode.sigmas else Listed(repeat(1))
        policy = self.policy(behaviour, episode.behaviour_epsilon)
        return Sampler(policy, self._stream(episode.action_draws), sigmas)

    def _stream(self, numbers: list[float]) -> Listed:
        return Listed(map(self.number, numbers))
