"""What each function over streams computes: its window, and its recursion within it."""

from collections.abc import Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any

from nstep.proofs.algebra import Symbols
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.integers import count
from nstep.proofs.interpreter import Interpreter
from nstep.proofs.stream_windows import Pairs, StreamWindow, on_streams
from nstep.proofs.windows import PI, Q_NEXT, RHO, SIGMA

topic = Topic("Returns over streams: the recursions")


@on_streams(
    topic,
    "A window stops at n steps, at the episode's end or at the stream's end",
    lemma=True,
    method="The whole shipped functions run on a stream of unknown length, at an unknown t.",
    functions=("windows", "horizon", "ratios"),
)
def stream_horizon(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`windows` gives each step $t$ the first $h$ that is $t + n$, the end of its episode or the
    end of the stream. `ratios` gives each step $\rho_t = \pi(A_t|S_t) / b(A_t|S_t)$.

    Proof: The search starts at $t + 1$. It moves on at every step before that $h$, and stops
    there."""
    windows = s.run(f.windows, s.stream, s.n)
    yield int(windows[s.t] == (s.t, s.h) and s.run(len, windows) == s.size), 1
    yield s.rho[s.t], s.read(r"\rho_t")


@topic.claim(
    "A ring buffer is read from its write pointer, over the edge and back to the pointer",
    general=True,
    assumptions=("The write pointer is one of the slots.",),
    scope="Any number of rows, any capacity and any pointer.",
    method="The whole shipped function runs on unknown sizes, and is read at an unknown step.",
    functions=("buffer_streams",),
)
def stream_buffer(spec: ModuleType) -> Iterator[Equation]:
    r"""`buffer_streams` gives one stream for each row, of one step for each slot. Its step $t$ is
    in slot $p + t$, where $p$ is the write pointer, until the array ends, and then from slot $0$.

    Proof: $p + t$ is less than twice the capacity. So, modulo the capacity, it is itself or itself
    less the capacity."""
    left, right, rows = count("p"), count("capacity − p"), count("rows")
    row, early, late = count("row", rows), count("i", right), count("i", left)
    run = Interpreter(Symbols(), (), {}).call
    streams = run(spec.streams.buffer_streams, rows, left + right, left)
    for where, found, wanted in (
        ("the sizes", (streams.length, streams[row].length), (rows, left + right)),
        ("before the edge", streams[row][early], (row, left + early)),
        ("after the edge", streams[row][right + late], (row, late)),
    ):
        yield Equation(where, int(found == wanted), 1)


@on_streams(
    topic,
    "A stored transition is the window's rewards, its last step and its discount",
    functions=("n_step_transitions",),
)
def stream_transitions(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`n_step_transitions` gives $R_{t+1} + \gamma R_{t+2} + \cdots + \gamma^{h-t-1} R_h$, the
    index $h - 1$, and the discount $\gamma^{h-t}$, or $0$ if $S_h$ is terminal.

    Hypothesis: It holds from $t + 1$.
    Step: From $t$, the sum is $R_{t+1}$ plus $\gamma$ times that sum, and the discount is $\gamma$
    times that discount."""
    now, later = s.returns(f.n_step_transitions, end=f.Transition(0, s.t, int(not s.terminal)))
    yield now.reward_sum, s.reward + s.gamma * later.reward_sum
    yield now.discount, s.gamma * later.discount
    yield int(now.bootstrap_index == s.h - 1), 1


@on_streams(topic, "The λ-return obeys its recursion", functions=("lambda_returns",))
def lambda_recursion(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`lambda_returns` gives $G_{t:h} = R_{t+1} + \gamma ((1 - \lambda) V(S_{t+1}) + \lambda
    G_{t+1:h})$, with $G_{h:h} = V(S_h)$.

    Proof: The loop for $t$ makes the passes of the loop for $t + 1$, and then this one."""
    V, lam = s.bootstrap(s.next_V), s.lam[s.t]
    now, later = s.returns(f.lambda_returns, s.next_V, s.lam, end=V)
    yield now, s.reward + s.gamma * ((1 - lam) * V + lam * later)


@on_streams(topic, "GAE is a discounted sum of TD errors", functions=("gae",))
def gae_recursion(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`gae` gives $\hat A_{t:h} = \delta_t + \gamma \lambda \hat A_{t+1:h}$, with
    $\hat A_{h:h} = 0$. The values and the next values need not come from one table.

    Proof: The loop for $t$ makes the passes of the loop for $t + 1$, and then this one."""
    next_V = s.column("V'(S@)", 1)
    now, later = s.returns(f.gae, s.values, next_V, s.lam)
    yield now, s.td_error(next_V) + s.gamma * s.lam[s.t] * later


@on_streams(
    topic,
    "Retrace and its relatives are one recursion, each with its own trace",
    functions=("off_policy_returns", "retrace_returns", "tree_backup_returns", "q_sigma_returns"),
)
def retrace_recursion(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Each gives $G_{t:h} = R_{t+1} + \gamma (\bar V(S_{t+1}) + \lambda c_{t+1} (G_{t+1:h} -
    Q(S_{t+1},A_{t+1})))$, with $G_{h:h} = Q(S_h,A_h)$. The trace $c$ is $\min(1, \rho)$ in
    `retrace_returns`, $\pi$ in `tree_backup_returns`, $\sigma \rho + (1 - \sigma) \pi$ in
    `q_sigma_returns`, and whatever it is given in `off_policy_returns`.

    Proof: The loop for $t$ makes the passes of the loop for $t + 1$, and then this one."""
    Q, rho, pi, sigma = map(s.read, (Q_NEXT, RHO, PI, SIGMA))
    for function, columns, c in (
        (f.off_policy_returns, [s.column("c@")], s.x("c_{t+1}")),
        (f.retrace_returns, [s.rho], s.run(min, 1, rho)),
        (f.tree_backup_returns, [s.target], pi),
        (f.q_sigma_returns, [s.target, s.rho, s.column("σ@")], sigma * rho + (1 - sigma) * pi),
    ):
        now, later = s.returns(function, s.taken, s.next_V_bar, *columns, s.lam, end=Q)
        yield now, s.reward + s.gamma * (s.bootstrap(s.next_V_bar) + s.lam[s.t] * c * (later - Q))


@on_streams(
    topic,
    "A discount for each step only rescales the returns",
    assumptions=("No γ_k is 0. Returns are polynomials in γ_k, so identities extend to 0.",),
    functions=(
        "n_step_returns",
        "lambda_returns",
        "gae",
        "per_decision_returns",
        "control_variate_returns",
        "off_policy_returns",
        "v_trace",
    ),
    sides=("the gap at t", "c times the gap at t + 1"),
)
def stream_step_discounts(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Let $d_t = \gamma_1 \cdots \gamma_t$. Then $d_t$ times the return from $t$ is the return
    without discounts of the rewards $d_k R_{k+1}$ and the values $d_k V(S_k)$.

    Hypothesis: The two are equal from $t + 1$.
    Step: $d_t \gamma_{t+1} = d_{t+1}$, so the gap between them at $t$ is a multiple of the gap at
    $t + 1$."""
    t, d, next_d = s.t, s.column("d@"), s.column("d@", 1)
    V, next_V, rho, lam = s.values, s.next_V, s.column("ρ@"), s.lam

    def times(scale: Any, column: Any) -> Any:
        return s.each(lambda k: scale[k] * column[k])

    discounted = replace(s.stream, gamma=s.each(lambda k: next_d[k] / d[k]))
    scaled = replace(s.stream, rewards=times(d, s.stream.rewards), gamma=s.ones)
    clipping = f.Clipping(*map(s.x, ("ρ̄", "c̄", "ρ̄_advantage")), 0)
    c, weight = (s.run(min, s.x(most), rho[t]) for most in ("c̄", "ρ̄_advantage"))
    for function, of_states, others, trace in (
        (f.n_step_returns, False, (), 1),
        (f.lambda_returns, False, (lam,), lam[t]),
        (f.gae, True, (lam,), lam[t]),
        (f.per_decision_returns, False, (rho, lam), rho[t] * lam[t]),
        (f.control_variate_returns, True, (rho, lam), rho[t] * lam[t]),
        (f.off_policy_returns, True, (rho, lam), s.x("ρ_{t+1}") * lam[t]),
        (f.v_trace, True, (rho, lam, clipping), c * lam[t]),
    ):
        s.stream = discounted
        left, left_later = s.outputs(function, *(V, next_V)[not of_states :], *others)
        s.stream = scaled
        values = (times(d, V), times(next_d, next_V))[not of_states :]
        right, right_later = s.outputs(function, *values, *others)
        if function is f.v_trace:
            advantages = d[t] * left.advantages[t] - right.advantages[t]
            left, left_later, right, right_later = (
                x.returns for x in (left, left_later, right, right_later)
            )
        gap = 0 if s.single else d[t + 1] * left_later[t + 1] - right_later[t + 1]
        yield d[t] * left[t] - right[t], trace * gap
    yield advantages, weight * lam[t] * gap
