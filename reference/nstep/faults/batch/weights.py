"""Faults in λ, in the importance ratios and in their clipping."""

from nstep.arithmetic import convert
from nstep.faults.batch.places import GAE, edit, having
from nstep.faults.fault import Fault, Symptom

TRACED = having("action_values")
V_TRACE = ("v-trace",)
CLIPPING = "retrace_returns Clipping.clip"
ADVANTAGE = "weight * gae_step(delta[t], stream.gamma[t], lam[t], later)"
USE_THE_RATIO = "Use ρ_t = target[t] / behaviour[t]."
OWN_THRESHOLDS = "Clip TD errors at rho_max, traces at c_max, and advantages at advantage_rho_max."
MIX_THE_NEXT_TARGET = "Bootstrap the advantage from λ G_{t+1} + (1 − λ) V(S_{t+1})."

FAULTS = (
    Fault(
        "batch-lambda-reversed",
        "swaps λ and 1 − λ",
        "It bootstraps with weight λ, so λ = 1 gives the one-step return.",
        "Go on with weight λ, and bootstrap with weight 1 − λ.",
        Symptom.BACKUP,
        having("lam"),
        change_input=lambda given: given | {"lam": convert(given["lam"], lambda lam: 1 - lam)},
    ),
    Fault(
        "batch-lambda-ignored",
        "ignores λ",
        "It goes on with weight γ, not γλ, so it is right only at λ = 1.",
        "Weight what follows step t by γλ.",
        Symptom.BACKUP,
        having("lam"),
        change_input=lambda given: given | {"lam": 1},
    ),
    Fault(
        "batch-lambda-of-next-step",
        "takes λ from index t + 1",
        "A per-step λ is read one place later than the γ that it multiplies.",
        "Weight what follows step t by `gamma[t]` and `lam[t]`.",
        Symptom.BACKUP,
        having("lam"),
        change_input=lambda given: (
            given | {"lam": [[*row[1:], row[-1]] for row in given["lam"]]}
            if isinstance(given["lam"], list)
            else given
        ),
    ),
    Fault(
        "batch-gae-trace-undiscounted",
        "decays the TD errors by λ, not γλ",
        "γ is in each TD error, but missing from the sum of them.",
        "Use Â_t = δ_t + γλ Â_{t+1}.",
        Symptom.DISCOUNT,
        (*GAE, *V_TRACE),
        (edit("gamma * lam", "lam", "gae_step v_trace_step"),),
    ),
    Fault(
        "batch-td-error-undiscounted",
        "leaves γ out of its TD errors",
        "The errors are summed with γλ, but each of them is R + V(S′) − V(S).",
        "Use δ_t = R_{t+1} + γ V(S_{t+1}) − V(S_t).",
        Symptom.DISCOUNT,
        (*GAE, *V_TRACE),
        (edit("stream.gamma[t] * $value", "$value", "one_step_return"),),
    ),
    Fault(
        "batch-gae-gives-returns",
        "gives the critic's targets, not the advantages",
        "Each result is the advantage plus V(S_t).",
        "Leave `values` out of the advantages.",
        Symptom.BACKUP,
        GAE,
        (edit("advantages.append(advantage)", "advantages.append(advantage + values[t])", "gae"),),
    ),
    Fault(
        "batch-watkins-never-cuts",
        "goes on after an action that isn't greedy",
        "That is Peng's Q(λ).",
        "Set λ to 0 where the next action isn't greedy.",
        Symptom.OFF_POLICY,
        ("watkins-q-lambda",),
        (edit("lam[t] if greedy[t] else 0", "lam[t]", "watkins_returns"),),
    ),
    Fault(
        "batch-watkins-cuts-at-ties",
        "counts only the first of several best actions as greedy",
        "The action is compared with the argmax, so one that ties with it cuts the trace.",
        "Compare the action's value with the maximum.",
        Symptom.POLICY,
        ("watkins-q-lambda",),
        (edit("Q[A] == max(Q)", "A == Q.index(max(Q))", "watkins_returns"),),
    ),
    Fault(
        "batch-ratio-omitted",
        "doesn't correct for the behaviour policy",
        "Every ratio is taken to be 1.",
        USE_THE_RATIO,
        Symptom.OFF_POLICY,
        having("behaviour"),
        (edit("pi / b", "1", "ratios"),),
    ),
    Fault(
        "batch-ratio-inverted",
        "divides b by π",
        "The two probabilities have changed places.",
        USE_THE_RATIO,
        Symptom.OFF_POLICY,
        having("behaviour"),
        (edit("pi / b", "b / pi if pi else 0", "ratios"),),
    ),
    Fault(
        "batch-ratio-twice",
        "applies each ratio twice",
        "Both the step and the sum that it goes into are weighted.",
        "Let each ratio enter once.",
        Symptom.OFF_POLICY,
        having("behaviour"),
        (edit("pi / b", "(pi / b) ** 2", "ratios"),),
    ),
    Fault(
        "batch-ratio-on-reward-alone",
        "weights each reward by its own ratio only",
        "What follows a step isn't weighted by that step's ratio.",
        "Use G_t = ρ_t (R_{t+1} + γ G_{t+1}).",
        Symptom.OFF_POLICY,
        ("per-decision-return",),
        (
            edit(
                "per_decision_step(rho[$k], $G)",
                "$G + (rho[$k] - 1) * stream.rewards[$k]",
                "per_decision_returns",
            ),
        ),
    ),
    Fault(
        "batch-control-variate-missing",
        "has no control variate",
        "That is plain per-decision importance sampling.",
        "Add (1 − ρ_t) V(S_t).",
        Symptom.OFF_POLICY,
        ("control-variate-return",),
        (edit("rho * G + (1 - rho) * V", "rho * G", "control_variate_step"),),
    ),
    Fault(
        "batch-trace-of-own-action",
        "weights what follows step t by the trace of A_t",
        "A_t is given, so its probabilities don't enter its own return. The traces are one early.",
        "Weight G_{t+1} − Q(S_{t+1}, A_{t+1}) by the trace of A_{t+1}.",
        Symptom.OFF_POLICY,
        TRACED,
        (edit("traces[k + 1]", "traces[k]", "off_policy_returns"),),
    ),
    Fault(
        "batch-trace-weights-return-alone",
        "weights G by the trace, but not the Q that is taken from it",
        "The correction is c G − Q, which is right only where c is 1.",
        "Use c (G_{t+1} − Q(S_{t+1}, A_{t+1})).",
        Symptom.OFF_POLICY,
        TRACED,
        (edit("c * (G - Q)", "c * G - Q", "off_policy_step"),),
    ),
    Fault(
        "batch-sigma-reversed",
        "swaps σ and 1 − σ",
        "It takes σ = 1 to mean the expectation.",
        "Let σ = 1 sample: the trace is σ ρ + (1 − σ) π.",
        Symptom.BACKUP,
        ("q-sigma-return",),
        (
            edit(
                "sigma * rho + (1 - sigma) * pi", "(1 - sigma) * rho + sigma * pi", "q_sigma_trace"
            ),
        ),
    ),
    Fault(
        "batch-unclipped",
        "doesn't clip its ratios",
        "Ratios above the threshold count in full.",
        "Use min(threshold, ρ).",
        Symptom.OFF_POLICY,
        ("retrace", "v-trace"),
        (edit("min($threshold, $rho)", "$rho", CLIPPING),),
    ),
    Fault(
        "batch-clipped-from-below",
        "raises its ratios to the threshold",
        "The threshold is given to the clamp as a minimum.",
        "Use min(threshold, ρ).",
        Symptom.OFF_POLICY,
        ("retrace", "v-trace"),
        (edit("min($threshold, $rho)", "max($threshold, $rho)", CLIPPING),),
    ),
    Fault(
        "batch-trace-clipped-at-rho-max",
        "clips the trace at ρ̄",
        "One clipped ratio serves for both the TD error and the trace.",
        OWN_THRESHOLDS,
        Symptom.OFF_POLICY,
        V_TRACE,
        (edit("clipping.c_max", "clipping.rho_max", "v_trace"),),
    ),
    Fault(
        "batch-advantage-clipped-at-rho-max",
        "clips the advantage's ratio at ρ̄",
        "One clipped ratio serves for both the TD error and the advantage.",
        OWN_THRESHOLDS,
        Symptom.OFF_POLICY,
        V_TRACE,
        (edit("clipping.advantage_rho_max", "clipping.rho_max", "v_trace"),),
    ),
    Fault(
        "batch-advantage-one-step",
        "bootstraps its advantages from V, not from the V-trace target",
        "Each advantage is only the weighted TD error.",
        MIX_THE_NEXT_TARGET,
        Symptom.BACKUP,
        V_TRACE,
        (edit(ADVANTAGE, "weight * delta[t]", "v_trace"),),
    ),
    Fault(
        "batch-advantage-without-lambda",
        "bootstraps its advantages from the next target in full, whatever λ is",
        "That is another convention, and the same at λ = 1. On-policy it isn't GAE.",
        MIX_THE_NEXT_TARGET,
        Symptom.BACKUP,
        (*GAE, *V_TRACE),
        (edit("lam[t]", "1", "v_trace"), edit("lam[k]", "1 if k == t else lam[k]", "gae")),
    ),
    Fault(
        "batch-leak-ignored",
        "ignores the leak",
        "That is plain V-trace.",
        "Use (1 − leak) min(threshold, ρ) + leak ρ for each of the three ratios.",
        Symptom.OFF_POLICY,
        V_TRACE,
        change_input=lambda given: given | {"leak": 0},
    ),
)
