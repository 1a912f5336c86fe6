"""The inputs of the levels `returns`, `updates` and `agent`."""

from typing import Any, Generic, Self, TypeVar

from pydantic import model_validator

from nstep.arithmetic import Arithmetic, convert
from nstep.validation import Count, Draw, Index, Items, Model, PositiveUnit, Real, Ties, Unit
from nstep.worlds.mdp import MDP, Outcome

Row = TypeVar("Row")
"""What the table holds for one state: a number, or a list with one for each action."""


class PolicyInput(Model):
    """A fixed policy, or the ε-greedy policy of the table as it stands."""

    table: Items[Items[Unit]] | None = None
    """The probability of each action, as [state][action]."""
    epsilon: Unit | None = None
    """Every action has ε/|A|, and the greedy one 1 − ε more."""
    ties: Ties = "first"
    """Whether the lowest of tied actions is the greedy one, or they share the 1 − ε."""

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if (self.table is None) == (self.epsilon is None):
            raise ValueError("needs either `table` or `epsilon`")
        return self


class EpisodeSettings(Model):
    """What holds for one episode alone."""

    alpha: Unit | None = None
    """The step size of this episode."""
    epsilon: Unit | None = None
    """The target's ε in this episode."""
    sigmas: Items[Unit] | None = None
    """σ_k for each action, for the two Q(σ). σ_0 is unused."""


class RecordedEpisode(EpisodeSettings):
    """An episode that has already happened."""

    states: Items[Index]
    """S_0 … S_T."""
    actions: Items[Index] | None = None
    """A_0 … A_{T−1}, and A_T too if not terminated. Only `td` can do without."""
    rewards: Items[Real]
    """R_1 … R_T."""
    terminated: bool
    """Whether S_T is terminal. False means that the episode was truncated."""
    behaviour: Items[PositiveUnit] | None = None
    """b(A_k|S_k) for each action, for the algorithms that use ρ."""

    @property
    def max_steps(self) -> int:
        """T."""
        return len(self.rewards)


class DrawnEpisode(EpisodeSettings):
    """The randomness of an episode that is yet to be played: uniform draws from [0, 1)."""

    start_draw: Draw
    """Picks S_0."""
    action_draws: Items[Draw]
    """Item k picks A_k. It has one item more than transition_draws."""
    transition_draws: Items[Draw]
    """Item k picks the outcome of A_k. The episode is truncated where these run out."""
    behaviour_epsilon: Unit | None = None
    """The behaviour's ε in this episode."""

    @property
    def max_steps(self) -> int:
        """The most that T can be."""
        return len(self.transition_draws)


class OutcomeInput(Model):
    """One thing that can follow an action."""

    probability: Unit
    next_state: Index
    reward: Real


class MDPInput(Model):
    """A finite Markov decision process."""

    start: Items[Unit]
    """The probability of each state being S_0."""
    transitions: Items[Items[Items[OutcomeInput]]]
    """The outcomes of each action, as [state][action][outcome]."""
    terminal: list[Index]
    """The terminal states."""

    def to_mdp(self, number: Arithmetic = float) -> MDP:
        """The process, in the given arithmetic."""

        def outcome(given: OutcomeInput) -> Outcome:
            return Outcome(number(given.probability), given.next_state, number(given.reward))

        transitions = [[list(map(outcome, each)) for each in row] for row in self.transitions]
        return MDP(convert(self.start, number), transitions, frozenset(self.terminal))


class TabularInput(Model, Generic[Row]):
    """What every tabular level has."""

    n: Count
    """The number of steps."""
    gamma: Unit
    """The discount."""
    alpha: Unit | None = None
    """The step size. The level `returns` doesn't use it."""
    values: Items[Row]
    """The starting table: [state] for the four td algorithms, else [state][action]."""
    target: PolicyInput | None = None
    """π. `td` and `sarsa` have none."""


class RecordedInput(TabularInput[Row], Generic[Row]):
    """The input of the levels `returns` and `updates`."""

    episodes: Items[RecordedEpisode]
    """Learnt from in order."""


class AgentInput(TabularInput[Row], Generic[Row]):
    """The input of the level `agent`."""

    mdp: MDPInput
    """The world."""
    behaviour: PolicyInput
    """The policy that chooses the actions."""
    episodes: Items[DrawnEpisode]
    """Played in order."""


class RecordedStateValues(RecordedInput[Real]):
    """The input of the levels `returns` and `updates`, for the four td algorithms."""


class RecordedActionValues(RecordedInput[Items[Real]]):
    """The input of the levels `returns` and `updates`, for the other algorithms."""


class AgentStateValues(AgentInput[Real]):
    """The input of the level `agent`, for the four td algorithms."""


class AgentActionValues(AgentInput[Items[Real]]):
    """The input of the level `agent`, for the other algorithms."""


def input_model(level: str, state_values: bool) -> Any:
    """The model of one level's input, for a table of state values or of action values."""
    if level == "agent":
        return AgentStateValues if state_values else AgentActionValues
    return RecordedStateValues if state_values else RecordedActionValues
