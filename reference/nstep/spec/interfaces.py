"""The quantities, and what the algorithms ask of the things that they are given."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias, TypeVar


class Number(Protocol):
    """A float, a Fraction or an unknown of a proof: anything with + − × ÷ and powers."""

    def __add__(self, other: Any, /) -> "Number": ...
    def __radd__(self, other: Any, /) -> "Number": ...
    def __sub__(self, other: Any, /) -> "Number": ...
    def __rsub__(self, other: Any, /) -> "Number": ...
    def __mul__(self, other: Any, /) -> "Number": ...
    def __rmul__(self, other: Any, /) -> "Number": ...
    def __truediv__(self, other: Any, /) -> "Number": ...
    def __rtruediv__(self, other: Any, /) -> "Number": ...
    def __pow__(self, exponent: int, /) -> "Number": ...
    def __lt__(self, other: Any, /) -> bool: ...
    def __gt__(self, other: Any, /) -> bool: ...


Time: TypeAlias = int
"""A time step, counted from the start of the episode."""
State: TypeAlias = int
Action: TypeAlias = int
Reward: TypeAlias = Number
Value: TypeAlias = Number
"""An estimate, or a return."""
Probability: TypeAlias = Number

Item = TypeVar("Item", covariant=True)


class Series(Protocol[Item]):
    """One item for each time step: `R[1]` is R_1. A list is one, and so is a `Ring`."""

    def __getitem__(self, t: Time, /) -> Item: ...


class StateValues(Protocol):
    """The table V, indexed as `V[state]`."""

    def __getitem__(self, state: State, /) -> Value: ...
    def __setitem__(self, state: State, value: Value, /) -> None: ...


class ActionValues(Protocol):
    """The table Q, indexed as `Q[state, action]`."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of states and of actions."""

    def __getitem__(self, entry: tuple[State, Action], /) -> Value: ...
    def __setitem__(self, entry: tuple[State, Action], value: Value, /) -> None: ...


class Table(StateValues, ActionValues, Protocol):
    """Either table. A NumPy array is one."""

    def __getitem__(self, entry: Any, /) -> Value: ...
    def __setitem__(self, entry: Any, value: Value, /) -> None: ...


class Policy(Protocol):
    """`pi[state][action]` is π(action|state). A list of rows is a fixed policy."""

    def __getitem__(self, state: State, /) -> Sequence[Probability]: ...


class World(Protocol):
    """Where states and rewards come from."""

    def start(self) -> State:
        """Begin an episode and give S_0."""

    def step(self, action: Action) -> tuple[Reward, State, bool, bool]:
        """Take an action. Give the reward, the next state, `terminated` and `truncated`."""


class Behaviour(Protocol):
    """Where actions come from: the policy that is followed, with its randomness."""

    def choose(self, state: State) -> Action:
        """Choose the next action."""

    def probability(self) -> Probability:
        """b(A|S) of the action just chosen."""

    def sigma(self) -> Number:
        """σ, the degree of sampling, of the action just chosen."""


Learner: TypeAlias = Callable[[World, Behaviour, Table, Policy, int, Number, Number], None]
"""`learn(world, b, table, pi, n, alpha, gamma)` learns from one episode, in place."""
