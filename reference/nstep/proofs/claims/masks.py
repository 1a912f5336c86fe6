"""The returns over a stream in which some steps are masked."""

from types import ModuleType
from typing import Any

from nstep.proofs.claim import Topic
from nstep.proofs.integers import Index, Lookup, count
from nstep.proofs.stream_windows import ANY_STREAM, Pairs, StreamWindow, on_streams

topic = Topic("Returns over streams: masks")


class _Masked:
    """The window's stream, with masked steps put between its steps. To read one is an error."""

    def __init__(self, s: StreamWindow) -> None:
        self.s = s
        self.size = 2 * s.size + 1 if s.concrete else count("size")
        self.gap = 0 if s.concrete else count("masked", self.size)
        self.steps: dict[Index, Index] = {}
        """For an index that is kept, the step that it holds."""
        self.places = s.each(self._place)
        self.mask = s.each(self._is_kept, self.size)
        self.stream = s.spec.streams.Stream(
            **{k: self.spread(v) for k, v in vars(s.stream).items()}
        )
        if not s.concrete:
            self.places.index = index = self.steps.__getitem__
            s.interpreter.replaced[index] = index
            self.mask.true_at = self.places

    def spread(self, column: Any) -> Lookup:
        """The column, with its items at the indices that are kept."""
        return Lookup(lambda u: column[self.steps[u]], self.size)

    def _place(self, step: Index) -> Index:
        place = 2 * step + 1 + step % 2 if self.s.concrete else count(f"u({step})", self.size)
        self.steps[place] = step
        return place

    def _is_kept(self, u: Index) -> Any:
        """At an unknown index that is neither kept nor the gap, the comparison is undecided."""
        return u in self.steps or not (self.s.concrete or u == self.gap)


@on_streams(
    topic,
    "Masked GAE, and the masked returns, are those of the stream without its masked steps",
    scope=f"{ANY_STREAM} Any mask.",
    method="The whole shipped functions run on a stream of unknown length, whose kept steps are at "
    "unknown indices.",
    functions=("masked_gae", "masked_discounted_returns", "masked_lambda_returns"),
    rests_on=("gae-recursion", "stream-n-step", "lambda-recursion"),
    sides=("with masked steps", "without them"),
)
def stream_masks(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Let $t$ be a kept step, and $u$ the next kept step of its episode. `masked_gae` gives
    $\hat A_t = \delta_t + \gamma \lambda \hat A_u$, `masked_discounted_returns` gives
    $G_t = R_{t+1} + \gamma G_u$, and `masked_lambda_returns` the $\lambda$-return likewise. A
    masked step has no result, and nothing that is stored at it is read.

    Proof: Put any masked steps into any stream. The masked function's result at each kept step is
    the plain function's result on the first stream, in which $u$ is $t + 1$."""
    m = _Masked(s)
    for masked, plain, columns, n in (
        (f.masked_gae, f.gae, (s.values, s.next_V, s.lam), [s.n]),
        (f.masked_discounted_returns, f.discounted_returns, (s.next_V,), []),
        (f.masked_lambda_returns, f.lambda_returns, (s.next_V, s.lam), [s.n]),
    ):
        if n or s.n is None:
            results = s.run(masked, m.stream, m.mask, *map(m.spread, columns), *n)
            yield results[m.places[s.t]], s.run(plain, s.stream, *columns, *n)[s.t]
            yield int(results[m.gap] is None and s.run(len, results) == m.size), 1
