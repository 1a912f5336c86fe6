"""The true values are fixed points, and the n-step return moves toward them (7.3)."""

from collections.abc import Iterator
from functools import partial
from types import ModuleType

from nstep.proofs.algebra import Number
from nstep.proofs.averages import OUTCOME, TAIL, Chance, hypothesis, in_any_mdp
from nstep.proofs.claim import CrossCheck, Equation, Topic
from nstep.proofs.induction import COVERAGE, FROZEN, by_induction
from nstep.proofs.notation import plain
from nstep.proofs.trees import START, TERMINAL, TREE_SCOPE, Model, trees
from nstep.proofs.windows import Q_NEXT, SIGMA, V_BAR, Window, windows
from nstep.spec import ALGORITHMS, Algorithm

topic = Topic("Fixed points and error reduction")

ON_POLICY = "b = π."
NO_TRUNCATION = "The episode isn't truncated within the n steps."


def _fixed_point(algorithm: Algorithm) -> None:
    id, of_states = algorithm.id, algorithm.state_values
    on_policy, mixed = not algorithm.needs_behaviour and id != "tree-backup", id == "q-sigma-mixed"
    table, true = ("V", "v") if of_states else ("Q", "q")
    estimate, after = ("V(S_t)", "V(S_{t+1})") if of_states else ("Q(S_t,A_t)", Q_NEXT)
    error = rf"R_{{t+1}} + \gamma {after if of_states else V_BAR} - {estimate}"
    tail = TAIL[algorithm.weighted]
    policy = r"\pi" if on_policy else "b"
    assumptions = {
        FROZEN: True,
        ON_POLICY: on_policy,
        COVERAGE: algorithm.needs_behaviour,
        "σ_k may depend on S_k, but not on A_k.": mixed,
    }

    def enumeration(spec: ModuleType) -> Iterator[Equation]:
        for m in trees(spec, id):
            m.make_tables_true(m.pi)
            if mixed:
                m.sigma = [[row[0]] * len(row) for row in m.sigma]
            update = m.expectation(m.update(spec, id), m.pi if on_policy else m.b)
            yield Equation(m.describe(), update, 0)

    @in_any_mdp(
        topic,
        f"{true}_π is a fixed point of {id}",
        id=f"fixed-point-{id}",
        text=rf"""If ${table} = {true}_\pi$, the expected update of `{id}` under ${policy}$ is $0$.
        Hypothesis: Given $S_{{t+1}}{", A_{t+1}" * (not of_states)}$, {tail} has mean ${after}$.
        Step: Put that mean into the step function, and average over
        ${"A_t" if of_states else "A_{t+1}"}$. The expected update becomes
        $\mathbb{{E}}_\pi[{error}]$, which is $0$ by the Bellman equation.""",
        assumptions=tuple(text for text, needed in assumptions.items() if needed),
        cross_check=CrossCheck(TREE_SCOPE, enumeration),
        algorithms=(id,),
        equations=tuple(algorithm.equations.split(", ")),
        sides=("the expected update", "no change"),
    )
    def check(spec: ModuleType) -> Iterator[Equation]:
        for n_is_one in True, False:
            c = Chance(spec, n_is_one, given_action=not of_states)
            if mixed:
                c.unknown(plain(SIGMA), OUTCOME)
            update = c.update(id, plain(policy), c.x(after))
            yield Equation(c.where, update, c.mean(lambda w: w.read(error), "π", {}))
            yield from c.weight_has_mean_one(id)


for _algorithm in ALGORITHMS.values():
    _fixed_point(_algorithm)


def _errors_of_small_mdps(spec: ModuleType) -> Iterator[Equation]:
    for longest, actions, states in (4, 2, 2), (2, 3, 2), (2, 2, 3):
        for n in range(1, longest + 1):
            m = _fully_connected(n, actions, states)
            V = m.V
            m.make_tables_true(m.pi)
            v, m.V = m.V, V
            error = {s: V[s] - v[s] for s in m.states}
            for _ in range(n):
                error = {s: m.gamma * _one_move(m, s, error) for s in m.states[START:]}
            mean = m.expectation(m.G(spec, "td"), m.pi)
            yield Equation(m.describe(), mean - v[START], error[START])


@in_any_mdp(
    topic,
    "The error of the expected n-step return is γⁿ Pⁿ times that of V",
    assumptions=(FROZEN, ON_POLICY, NO_TRUNCATION),
    cross_check=CrossCheck(
        "A sum over every path, revisits included, of an MDP of unknowns. With 2 non-terminal "
        "states, n ≤ 4 with 2 actions and n ≤ 2 with 3; with 3 states, n ≤ 2 with 2 actions.",
        _errors_of_small_mdps,
    ),
    algorithms=("td",),
    equations=("7.3",),
)
def error_reduction(spec: ModuleType) -> Iterator[Equation]:
    r"""$\mathbb{E}_\pi[G_{t:t+n} \mid S_t = s] - v_\pi(s) = \gamma^n (P^n (V - v_\pi))(s)$, where
    $P$ holds the probabilities under $\pi$ of moving between non-terminal states.

    Hypothesis: Given $S_{t+1}$, the return $G_{t+1:h}$ has mean $v_\pi(S_{t+1}) + d(S_{t+1})$,
    where $d = \gamma^{n-1} P^{n-1} (V - v_\pi)$.
    Step: The mean of $R_{t+1} + \gamma G_{t+1:h}$ is that of $R_{t+1} + \gamma v_\pi(S_{t+1})$,
    which is $v_\pi(s)$, plus $\gamma (P d)(s)$. At $n = 1$ the same holds with $d = V - v_\pi$.
    Conclusion: The identity holds for every $n$. No entry of $P^n$ is negative and no row sums
    to more than $1$. That last step is not checked by the computer, and gives 7.3:
    $\max_s |\mathbb{E}_\pi[G_{t:t+n} \mid S_t = s] - v_\pi(s)| \le
    \gamma^n \max_s |V(s) - v_\pi(s)|$."""
    for n_is_one in True, False:
        c = Chance(spec, n_is_one, given_action=False)
        v, R, gamma = c.unknown("v_π(S_{t+1})", OUTCOME), c.x("R_{t+1}"), c.x("γ")
        d = c.x("V(S_{t+1})") - v if n_is_one else c.unknown("d(S_{t+1})", OUTCOME)
        true = c.mean(partial(_unless_terminal, R, R + gamma * v), "π", {})
        moved = c.mean(partial(_unless_terminal, 0, d), "π", {})
        mean = c.mean(lambda w: w.G("td"), "π", hypothesis(v + d))
        yield Equation(c.where, mean - true, gamma * moved)


def _unless_terminal(at_end: Number, otherwise: Number, w: Window) -> Number:
    return at_end if w.terminal else otherwise


@by_induction(
    topic,
    "The bound 7.3 is tight",
    assumptions=(FROZEN, ON_POLICY, "γ < 1."),
    scope="Every n.",
    algorithms=("td",),
    equations=("7.3",),
)
def error_reduction_tight(spec: ModuleType) -> Iterator[Equation]:
    r"""Let one state lead to itself for ever with reward $r$, so that $v_\pi = r / (1 - \gamma)$.
    Then $G_{t:t+n} - v_\pi = \gamma^n (V - v_\pi)$, and 7.3 holds with equality.

    Hypothesis: $G_{t+1:h} - v_\pi = \gamma^{n-1} (V - v_\pi)$.
    Step: $r + \gamma v_\pi = v_\pi$, so $G_{t:h} - v_\pi = \gamma (G_{t+1:h} - v_\pi)$."""
    for w in windows(spec):
        if not w.terminal:
            v, tail = w.x("R_{t+1}") / (1 - w.gamma), w.x("V(S_{t+1})") if w.single else w.tail
            yield Equation(w.where, w.G("td") - v, w.gamma * (tail - v))


def _fully_connected(n: int, actions: int, states: int) -> Model:
    everywhere = range(START, START + states)
    return Model([[[]] * actions] + [[everywhere] * actions] * states, n, given_action=False)


def _one_move(m: Model, s: int, values: dict[int, Number]) -> Number:
    """(P values)(s)."""
    return sum(
        m.pi[s][a] * p * values[after]
        for a in m.actions
        for p, after, _ in m.outcomes[s, a]
        if after != TERMINAL
    )
