"""V-trace over whole streams."""

from types import ModuleType
from typing import Any, NamedTuple

from nstep.proofs.algebra import Number
from nstep.proofs.claim import Topic
from nstep.proofs.induction import COVERAGE
from nstep.proofs.stream_windows import ONE_TABLE, Pairs, StreamWindow, on_streams

topic = Topic("Returns over streams: V-trace", functions=("v_trace",))

THRESHOLDS = ("ρ̄", "c̄", "ρ̄_advantage")


class _Errors(NamedTuple):
    """G − V at t and at t + 1, and the advantage at t."""

    now: Number
    later: Number
    advantage: Number


def _errors(f: ModuleType, s: StreamWindow, next_V: Any, rho: Any, lam: Any, *clip: Any) -> _Errors:
    now, later = s.outputs(f.v_trace, s.values, next_V, rho, lam, f.Clipping(*clip))
    tail = 0 if s.single else later.returns[s.t + 1] - s.values[s.t + 1]
    return _Errors(now.returns[s.t] - s.values[s.t], tail, now.advantages[s.t])


def _above(s: StreamWindow, rho: Number) -> list[Number]:
    """Any thresholds above this ratio, and any leak."""
    thresholds = [rho + s.x(f"{name} − ρ_t") for name in THRESHOLDS]
    for threshold in thresholds:
        s.x.assume_positive(threshold - rho)
    return [*thresholds, s.x("leak")]


@on_streams(topic, "V-trace and its advantage obey their recursion, whatever is clipped")
def v_trace_recursion(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Let $D_t = G_{t:h} - V(S_t)$, with $D_h = 0$. Then `v_trace` gives
    $D_t = w_t \delta_t + \gamma \lambda c_t D_{t+1}$, and the advantage
    $u_t (\delta_t + \gamma \lambda D_{t+1})$. Each of $w_t$, $c_t$ and $u_t$ is the smaller of
    $\rho_t$ and its own threshold. A leak mixes that minimum with $\rho_t$ itself.

    Proof: The loop for $t$ makes the passes of the loop for $t + 1$, and then this one."""
    next_V, rho, leak = s.column("V'(S@)", 1), s.column("ρ@"), s.x("leak")
    thresholds, lam, delta = list(map(s.x, THRESHOLDS)), s.lam[s.t], s.td_error(next_V)
    w, c, u = ((1 - leak) * s.run(min, most, rho[s.t]) + leak * rho[s.t] for most in thresholds)
    D = _errors(f, s, next_V, rho, s.lam, *thresholds, leak)
    yield D.now, w * delta + s.gamma * lam * c * D.later
    yield D.advantage, u * (delta + s.gamma * lam * D.later)


@on_streams(
    topic,
    "Where it clips, V-trace is a sum of TD errors with clipped ratios",
    assumptions=(ONE_TABLE, COVERAGE, "There is no leak."),
    algorithms=("td",),
)
def stream_v_trace_clipped(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""The return of `v_trace` is $V(S_t) + \sum_{k=t}^{h-1} \gamma^{k-t} c_t \cdots c_{k-1} w_k
    \delta_k$, where $w_k = \min(\bar\rho, \rho_k)$, $c_k = \lambda \min(\bar c, \rho_k)$, and
    $\delta_k$ is the error of the chapter's one-step return.

    Hypothesis: $G_{t+1:h} - V(S_{t+1})$ is the sum from $t + 1$.
    Step: $G_{t:h} - V(S_t)$ is $w_t \delta_t$ plus $\gamma c_t$ times that sum."""
    thresholds = list(map(s.x, THRESHOLDS))
    w, c, _ = (s.run(min, most, s.rho[s.t]) for most in thresholds)
    D = _errors(f, s, s.next_V, s.rho, s.lam, *thresholds, 0)
    delta = s.G("td", s.next_V[s.t]) - s.values[s.t]
    yield D.now, w * delta + s.gamma * s.lam[s.t] * c * D.later


@on_streams(
    topic,
    "V-trace at λ = 1 is 7.13 when nothing is clipped",
    assumptions=(ONE_TABLE, COVERAGE, "No ratio reaches a threshold."),
    algorithms=("control-variate-td",),
    functions=("v_trace", "control_variate_returns"),
    equations=("7.13",),
    rests_on=("stream-lambda-return",),
)
def stream_v_trace_unclipped(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""With $\lambda = 1$, and $\bar\rho$ and $\bar c$ above every ratio, the returns of `v_trace`
    are 7.13, whatever the leak. At any $\lambda$ they are those of `control_variate_returns`.

    Hypothesis: The returns from $t + 1$ are the same $G$.
    Step: $V(S_t) + \rho_t \delta_t + \gamma \lambda \rho_t (G - V(S_{t+1}))$ is a step of 7.13 on
    $(1 - \lambda) V(S_{t+1}) + \lambda G$, as in `control_variate_returns`."""
    D = _errors(f, s, s.next_V, s.rho, s.lam, *_above(s, s.rho[s.t]))
    tail = s.next_V[s.t] + s.lam[s.t] * D.later
    yield s.values[s.t] + D.now, s.G("control-variate-td", tail)


@on_streams(
    topic,
    "On-policy, V-trace at λ = 1 is the n-step return, and its advantage is GAE",
    assumptions=(ONE_TABLE, "Every ρ is 1. The thresholds are all 1, or all above it."),
    algorithms=("td",),
    functions=("v_trace", "gae"),
    equations=("7.1",),
    rests_on=("gae-recursion",),
)
def stream_v_trace_on_policy(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""If every $\rho_k = 1$, the returns of `v_trace` at $\lambda = 1$ are 7.1, and at any
    $\lambda$ its advantages are those of `gae`.

    Hypothesis: $G_{t+1:h} - V(S_{t+1})$ is GAE's $\hat A_{t+1:h}$.
    Step: Nothing is clipped, so both $G_{t:h} - V(S_t)$ and the advantage are
    $\delta_t + \gamma \lambda \hat A_{t+1:h}$. At $\lambda = 1$, that makes $G_{t:h}$ a step of
    7.12."""
    for clipping in (1, 1, 1, 0), _above(s, 1):
        D, lam = _errors(f, s, s.next_V, s.ones, s.lam, *clipping), s.lam[s.t]
        yield D.advantage, s.td_error(s.next_V) + s.gamma * lam * D.later
        yield D.now, D.advantage
        yield s.values[s.t] + D.now, s.G("td", s.next_V[s.t] + lam * D.later)
