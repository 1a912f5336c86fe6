"""The functions over streams, set against the chapter's returns."""

from types import ModuleType

from nstep.proofs.algebra import Number
from nstep.proofs.claim import Topic
from nstep.proofs.induction import COVERAGE
from nstep.proofs.integers import count
from nstep.proofs.stream_windows import ONE_TABLE, Pairs, StreamWindow, on_streams
from nstep.proofs.windows import Q_NEXT, RHO, V_BAR

topic = Topic(
    "Returns over streams: the chapter's returns",
    sides=("the function over streams", "a step of the chapter's return"),
)


def _mean_of_returns(s: StreamWindow, algorithm: str, V: Number, later: Number) -> Number:
    """1 − λ of the step that bootstraps from V, and λ of the step that goes on."""
    return (1 - s.lam[s.t]) * s.step(algorithm, V) + s.lam[s.t] * s.step(algorithm, later)


@on_streams(
    topic,
    "The n-step return over a stream is the chapter's, episode by episode",
    algorithms=("td", "sarsa", "expected-sarsa"),
    functions=("n_step_returns", "discounted_returns"),
    equations=("7.1", "7.4", "7.7"),
)
def stream_n_step(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`n_step_returns` is 7.1, 7.4 or 7.7 as the next values are $V$, $Q$ or $\bar V$. Nothing
    crosses an episode's end, and a terminal state's stored value is never used.
    `discounted_returns` is the case without a limit on $n$.

    Hypothesis: Its result for $t + 1$ is the chapter's $G_{t+1:h}$.
    Step: Its result for $t$ is $R_{t+1} + \gamma G_{t+1:h}$, which is the chapter's $G_{t:h}$."""
    columns = {"sarsa": s.column("Q(S@,A@)", 1), "expected-sarsa": s.next_V_bar, "td": s.next_V}
    for algorithm, next_values in columns.items():
        now, later = s.returns(f.n_step_returns, next_values)
        yield now, s.G(algorithm, later)
    if s.n is None:
        yield s.run(f.discounted_returns, s.stream, s.next_V)[s.t], now


@on_streams(
    topic,
    "The λ-return is the geometrically weighted mean of the n-step returns",
    assumptions=("λ may differ from step to step; λ^m is then a product.",),
    algorithms=("td", "per-decision-td", "control-variate-td"),
    functions=("lambda_returns", "per_decision_returns", "control_variate_returns"),
    equations=("7.1", "7.13"),
)
def stream_lambda_return(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`lambda_returns` gives $G^\lambda_{t:h} = (1 - \lambda) \sum_{m=1}^{h-t-1} \lambda^{m-1}
    G_{t:t+m} + \lambda^{h-t-1} G_{t:h}$, of the returns 7.1. `per_decision_returns` and
    `control_variate_returns` give the same mean of theirs.

    Hypothesis: $G^\lambda_{t+1:h}$ is that mean of the returns from $t + 1$.
    Step: $G^\lambda_{t:h}$ is $1 - \lambda$ times $G_{t:t+1}$, plus $\lambda$ times the chapter's
    step on $G^\lambda_{t+1:h}$. A step on a weighted mean is the weighted mean of the steps."""
    V, (share, G, H) = s.bootstrap(s.next_V), map(s.x, ("share", "G", "H"))
    for id, function, columns in (
        ("td", f.lambda_returns, (s.next_V,)),
        ("per-decision-td", f.per_decision_returns, (s.next_V, s.rho)),
        ("control-variate-td", f.control_variate_returns, (s.values, s.next_V, s.rho)),
    ):
        now, later = s.returns(function, *columns, s.lam, end=V)
        yield now, _mean_of_returns(s, id, V, later)
        if s.single:
            yield s.G(id), s.step(id, V)
            mean = share * s.step(id, G) + (1 - share) * s.step(id, H)
            yield s.step(id, share * G + (1 - share) * H), mean


@on_streams(
    topic,
    "GAE is the λ-return less V",
    assumptions=(ONE_TABLE,),
    functions=("gae", "lambda_returns"),
    sides=("GAE less the other side, at t", "γλ times the same at t + 1"),
)
def stream_gae(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`gae`, the sum of TD errors, gives $\hat A_{t:h} = G^\lambda_{t:h} - V(S_t)$.

    Hypothesis: $\hat A_{t+1:h} = G^\lambda_{t+1:h} - V(S_{t+1})$.
    Step: $\hat A_{t:h} = \delta_t + \gamma \lambda (G^\lambda_{t+1:h} - V(S_{t+1}))$, which is
    $R_{t+1} + \gamma ((1 - \lambda) V(S_{t+1}) + \lambda G^\lambda_{t+1:h}) - V(S_t)$."""
    V = s.bootstrap(s.next_V)
    A, later_A = s.returns(f.gae, s.values, s.next_V, s.lam)
    G, later_G = s.returns(f.lambda_returns, s.next_V, s.lam, end=V)
    yield A - (G - s.values[s.t]), s.gamma * s.lam[s.t] * (later_A - (later_G - V))


@on_streams(
    topic,
    "At λ = 1, the off-policy returns over a stream are the chapter's",
    assumptions=(COVERAGE, "The next values are V for state values, and else V̄."),
    algorithms=(
        "per-decision-td",
        "control-variate-td",
        "control-variate-sarsa",
        "tree-backup",
        "q-sigma",
    ),
    functions=(
        "per_decision_returns",
        "control_variate_returns",
        "off_policy_returns",
        "tree_backup_returns",
        "q_sigma_returns",
    ),
    equations=("7.13", "7.14", "7.16", "7.17"),
)
def stream_off_policy(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""With $\lambda = 1$, `per_decision_returns` and `control_variate_returns` are 7.13 without
    and with its last term, `off_policy_returns` on the ratios is 7.14, `tree_backup_returns` is
    7.16 and `q_sigma_returns` is 7.17.

    Hypothesis: The function's result for $t + 1$ is the chapter's $G_{t+1:h}$.
    Step: Its result for $t$ is the chapter's step function on that $G_{t+1:h}$."""
    values = s.taken, s.next_V_bar
    for algorithm, function, columns in (
        ("per-decision-td", f.per_decision_returns, (s.next_V, s.rho)),
        ("control-variate-td", f.control_variate_returns, (s.values, s.next_V, s.rho)),
        ("control-variate-sarsa", f.off_policy_returns, (*values, s.rho)),
        ("tree-backup", f.tree_backup_returns, (*values, s.target)),
        ("q-sigma", f.q_sigma_returns, (*values, s.target, s.rho, s.column("σ@"))),
    ):
        now, later = s.returns(function, *columns, s.ones)
        yield now, s.G(algorithm, later)


@on_streams(
    topic,
    "Retrace is 7.14 with λ min(1, ρ) for ρ",
    assumptions=(COVERAGE, "The next values are V̄."),
    algorithms=("control-variate-sarsa",),
    functions=("retrace_returns",),
    equations=("7.14",),
)
def stream_retrace(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""`retrace_returns` is 7.14 with $\lambda \min(1, \rho_k)$ in place of every $\rho_k$.

    Hypothesis: It holds from $t + 1$.
    Step: The result for $t$ is the step function of 7.14 on that return, with
    $\lambda \min(1, \rho_{t+1})$ for its ratio."""
    Q, V_bar, rho = map(s.read, (Q_NEXT, V_BAR, RHO))
    now, later = s.returns(f.retrace_returns, s.taken, s.next_V_bar, s.rho, s.lam, end=Q)
    step, c = s.spec.steps.control_variate_sarsa_step, s.lam[s.t] * s.run(min, 1, rho)
    yield now, step(s.reward, s.gamma, later, c, Q, V_bar)


@on_streams(
    topic,
    "Watkins's Q(λ) is tree backup under a greedy target; Peng's never cuts",
    assumptions=("An action that ties for the largest value counts as the greedy one.",),
    algorithms=("tree-backup", "sarsa"),
    functions=("watkins_returns", "peng_returns", "sarsa_lambda_returns"),
    equations=("7.4", "7.16"),
)
def stream_q_lambda(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""With any number of actions, each is the $\lambda$-weighted mean of some $n$-step returns.
    For `watkins_returns` they are those of tree backup under a greedy $\pi$. For `peng_returns`
    they are the plain returns that end in $\max_a Q(S_h,a)$, and for `sarsa_lambda_returns` 7.4.

    Hypothesis: The result $G$ for $t + 1$ is that mean.
    Step: The result for $t$ is $1 - \lambda$ times the one-step return, plus $\lambda$ times a
    step on $G$. For Watkins that is the step of 7.16: $R_{t+1} + \gamma G$ after a greedy action,
    and $R_{t+1} + \gamma \max_a Q(S_{t+1},a)$ after any other."""
    actions = 2 if s.concrete else count("actions")
    Q = s.each(lambda k: s.each(lambda a: s.column(f"Q(S@,{a})", 1)[k], actions))
    A = s.each(lambda k: 0 if s.concrete else count(f"A{s.subscript(k + 1)}", actions))
    best, taken = s.each(lambda k: s.run(max, Q[k])), s.each(lambda k: Q[k][A[k]])
    for function, columns, values in (
        (f.sarsa_lambda_returns, (Q, A), taken),
        (f.peng_returns, (Q,), best),
    ):
        V = s.bootstrap(values)
        now, later = s.returns(function, *columns, s.lam, end=V)
        yield now, _mean_of_returns(s, "td", V, later)
    now, later = s.returns(f.watkins_returns, Q, A, s.lam, end=V)
    pi, lam = s.interpreter.expressions.equal(taken[s.t], best[s.t]), s.lam[s.t]
    backup = s.spec.steps.tree_backup_step(s.reward, s.gamma, later, pi, (1 - pi) * V)
    yield now, (1 - lam) * s.step("td", V) + lam * backup
