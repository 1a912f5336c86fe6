"""The coefficients that `nstep.batch` runs, set against the functions of `spec.streams`."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from nstep.batch import coefficients as text
from nstep.batch.coefficients import Recursion, Step, apply, minimum, skipped_unless
from nstep.batch.libraries import where
from nstep.batch.scan import compose
from nstep.proofs.algebra import Number, Symbols
from nstep.proofs.claim import Equation, Topic
from nstep.proofs.stream_windows import Pairs, StreamWindow, on_streams

topic = Topic(
    "Returns over arrays: the coefficients of nstep.batch",
    sides=("the function over streams", "a + c X from the coefficients"),
)
RESTS_ON = ("batch-maps",)


@topic.claim(
    "Applying, composing and skipping the maps of nstep.batch",
    general=True,
    lemma=True,
    assumptions=("A product of weights is neither so small nor so large that it is replaced.",),
    scope="Any coefficients.",
    method="The shipped functions run on unknowns, once for each side of each comparison.",
)
def batch_maps(spec: ModuleType) -> Iterator[Equation]:
    r"""`apply` gives $a + c x$, and `minimum` the smaller number. `compose` gives the map that
    applies two maps in turn, and a masked step's map changes nothing.

    Proof: Where $c = 0$, `apply` gives $a$, which is $a + 0 x$. And
    $a + c (a' + c' x) = (a + c a') + c c' x$."""
    x = Symbols()
    a, c, next_a, next_c, X, least, most = map(x, ("a", "c", "a'", "c'", "X", "least", "most"))
    for positive in c, next_c, c * next_c, least, most, c * next_c - least, most - c * next_c:
        x.assume_positive(positive)
    for weight in c, 0:
        yield Equation("apply", apply(a, weight, X), a + weight * X)
        for later in next_c, 0:
            both = compose((a, weight), (next_a, later), (least, most))
            yield Equation("compose", apply(*both, X), a + weight * (next_a + later * X))
    for pair in (a, a + c), (a + c, a), (a, a):
        yield Equation("minimum", minimum(*pair), a)
    yield Equation("a kept step", apply(*skipped_unless(True, (a, c)), X), a + c * X)
    yield Equation("a masked step", apply(*skipped_unless(False, (a, c)), X), X)


def _solved(s: StreamWindow, kind: Recursion, later: Number, **fields: Number) -> list[Number]:
    """X_t and then each result, from X_{t+1}. After a window's end that is any number at all."""
    s.interpreter.replaced |= {  # By the lemma `batch-maps`.
        apply: lambda a, c, x: a + c * x,
        minimum: lambda x, y: s.run(min, x, y),
        where: where,
    }
    stored = {"V": s.values[s.t], "pi": s.target[s.t], "b": s.column("b(A@|S@)")[s.t]}
    stored |= {"gamma": s.gamma, "lam": s.lam[s.t], "V_next": _next_values(s)[s.t]}
    step = Step(s.single and s.terminal, s.single, s.reward, **stored | fields)
    following = s.x("X of another window") if s.single else later
    maps = (s.run(coefficients, step) for coefficients in (kind.carried, *kind.results))
    return [a + c * following for a, c in maps]


def _next_values(s: StreamWindow) -> Any:
    """They need not come from the same table as the values."""
    return s.column("V'(S@)", 1)


@on_streams(
    topic,
    "The coefficients of the λ-return, GAE and per-decision importance sampling",
    functions=(
        "n_step_returns",
        "lambda_returns",
        "gae",
        "per_decision_returns",
        "control_variate_returns",
    ),
    rests_on=RESTS_ON,
)
def batch_state_values(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Each of these functions gives $X_{t:h} = a + c X_{t+1:h}$, with the $(a, c)$ that
    `nstep.batch` computes from what is stored at step $t$. At a window's last step $c = 0$.

    Hypothesis: `nstep.batch` and the function agree on $X_{t+1:h}$.
    Step: Both give $a + c X_{t+1:h}$ at $t$."""
    V, next_V = s.values, _next_values(s)
    now, later = s.returns(f.n_step_returns, next_V)
    yield now, _solved(s, text.LAMBDA_RETURN, later, lam=1)[0]
    for kind, function, columns in (
        (text.LAMBDA_RETURN, f.lambda_returns, [next_V]),
        (text.GAE, f.gae, [V, next_V]),
        (text.PER_DECISION, f.per_decision_returns, [next_V, s.rho]),
        (text.CONTROL_VARIATE, f.control_variate_returns, [V, next_V, s.rho]),
    ):
        now, later = s.returns(function, *columns, s.lam)
        yield now, _solved(s, kind, later)[0]


@on_streams(topic, "The coefficients of V-trace", functions=("v_trace",), rests_on=RESTS_ON)
def batch_v_trace(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Let $X_t$ be the return of `v_trace` less $V(S_t)$. Then $X_t$, the return and the advantage
    are each $a + c X_{t+1}$, with their own $(a, c)$ from `nstep.batch`, whatever is clipped.

    Hypothesis: `nstep.batch` carries that $X_{t+1}$.
    Step: So it gives the same three numbers at $t$."""
    clipping = {name: s.x(name) for name in ("rho_max", "c_max", "advantage_rho_max", "leak")}
    columns = s.values, _next_values(s), s.rho, s.lam
    now, later = s.outputs(f.v_trace, *columns, f.Clipping(**clipping))
    tail = 0 if s.single else later.returns[s.t + 1] - s.values[s.t + 1]
    G, advantage = now.returns[s.t], now.advantages[s.t]
    solved = _solved(s, text.V_TRACE, tail, **clipping)
    yield from zip((G - s.values[s.t], G, advantage), solved, strict=True)


@on_streams(
    topic,
    "The coefficients of Retrace, tree backup and Q(σ)",
    functions=("off_policy_returns", "retrace_returns", "tree_backup_returns", "q_sigma_returns"),
    rests_on=RESTS_ON,
)
def batch_action_values(f: ModuleType, s: StreamWindow) -> Pairs:
    r"""Let $X_t = c_t (G_{t:h} - Q(S_t,A_t))$, where $G$ comes from one of these functions and
    $c_t$ is its trace. Then $X_t$ and $G_{t:h}$ are each $a + c X_{t+1}$, with their own $(a, c)$
    from `nstep.batch`.

    Hypothesis: `nstep.batch` carries that $X_{t+1}$.
    Step: So it gives the same two numbers at $t$."""
    t, Q, pi, rho, sigma = s.t, s.taken, s.target, s.rho, s.column("σ@")
    least = s.each(lambda k: s.run(min, 1, rho[k]))
    mixed = s.each(lambda k: sigma[k] * rho[k] + (1 - sigma[k]) * pi[k])
    for kind, function, columns, c in (
        (text.TRACES, f.off_policy_returns, [pi], pi),
        (text.TREE_BACKUP, f.tree_backup_returns, [pi], pi),
        (text.RETRACE, f.retrace_returns, [rho], least),
        (text.Q_SIGMA, f.q_sigma_returns, [pi, rho, sigma], mixed),
    ):
        G, later = s.returns(function, Q, _next_values(s), *columns, s.lam)
        tail = 0 if s.single else c[t + 1] * (later - Q[t + 1])
        solved = _solved(s, kind, tail, V=Q[t], sigma=sigma[t])
        yield from zip((c[t] * (G - Q[t]), G), solved, strict=True)
