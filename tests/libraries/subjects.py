"""What is checked, and the known ways in which it differs from the golden files."""

import re
from collections.abc import Callable
from typing import NamedTuple

from nstep.checking.results import Result


class Library(NamedTuple):
    name: str
    package: str
    environment: str = "main"


class Subject(NamedTuple):
    """A function or class of a library."""

    target: str
    """`MODULE:FUNCTION`, in `adapters/` or in the library. It starts with its library's key."""
    function: str
    algorithms: str = ""
    """What its adapter answers. With no adapter, the checker works that out."""


class Finding(NamedTuple):
    """One disagreement. Its reproduction and its section of the page go by its name."""

    name: str
    """It starts with its library's key."""
    title: str
    targets: str
    covers: Callable[[Result], bool]
    """Whether it can be why this case went wrong."""


def library_of(name):
    """The library of a subject or of a finding."""
    return LIBRARIES[re.split("[_.:]", name)[0]]


LIBRARIES = {
    "rlax": Library("rlax", "rlax"),
    "torchrl": Library("TorchRL", "torchrl"),
    "tianshou": Library("Tianshou", "tianshou"),
    "sb3": Library("Stable-Baselines3", "stable-baselines3"),
    "cpprb": Library("cpprb", "cpprb"),
    "rllib": Library("RLlib", "ray", environment="rllib"),
    "brax": Library("Brax", "brax", environment="direct"),
    "skrl": Library("skrl", "skrl", environment="direct"),
    "verl": Library("verl", "verl", environment="direct"),
}

BRAX = "brax.training.agents.ppo.losses:compute_gae"
SKRL = "skrl.agents.torch.ppo.ppo:compute_gae"
VERL = "verl.trainer.ppo.core_algos"

SUBJECTS = [
    Subject("rlax_returns:n_step", "`n_step_bootstrapped_returns`", "n-step-return lambda-return"),
    Subject("rlax_returns:discounted", "`discounted_returns`", "discounted-return"),
    Subject("rlax_returns:lambda_", "`lambda_returns`", "lambda-return"),
    Subject("rlax_control:sarsa_lambda", "`sarsa_lambda`", "sarsa-lambda"),
    Subject("rlax_control:q_lambda", "`q_lambda`", "peng-q-lambda watkins-q-lambda"),
    Subject("rlax_gae:gae", "`truncated_generalized_advantage_estimation`", "gae"),
    Subject(
        "rlax_off_policy:general",
        "`general_off_policy_returns_from_q_and_v`",
        "tree-backup-return q-sigma-return retrace",
    ),
    Subject("rlax_retrace:retrace", "`retrace_continuous`", "retrace"),
    Subject("rlax_v_trace:plain", "`vtrace_td_error_and_advantage`", "v-trace"),
    Subject("rlax_v_trace:leaky", "`leaky_vtrace_td_error_and_advantage`", "v-trace"),
    Subject("torchrl_multi_step:multi_step", "`MultiStep`, then `TD0Estimator`", "n-step-return"),
    Subject(
        "torchrl_transform:default", "`MultiStepTransform`, then `TD0Estimator`", "n-step-return"
    ),
    Subject(
        "torchrl_transform:shifting_terminated",
        "`MultiStepTransform` without `terminated` in `done_keys`",
        "n-step-return",
    ),
    Subject("torchrl_lambda:discounted", "`TD1Estimator`", "discounted-return"),
    Subject("torchrl_lambda:default", "`TDLambdaEstimator`", "lambda-return"),
    Subject("torchrl_lambda:looped", "`TDLambdaEstimator(vectorized=False)`", "lambda-return"),
    Subject("torchrl_gae:default", "`GAE`", "gae"),
    Subject("torchrl_gae:vectorized", "`GAE(vectorized=True)`", "gae"),
    Subject("torchrl_v_trace:v_trace", "`vtrace_advantage_estimate`", "v-trace"),
    Subject("tianshou_n_step:n_step", "`compute_nstep_return`", "n-step-return"),
    Subject("tianshou_gae:gae", "`compute_episodic_return`", "gae"),
    Subject("sb3_n_step:n_step", "`NStepReplayBuffer`", "n-step-return n-step-transition"),
    Subject("sb3_gae:gae", "`RolloutBuffer`", "gae"),
    Subject("cpprb_n_step:n_step", "`ReplayBuffer(Nstep=…)`", "n-step-return"),
    Subject("rllib_n_step:uniform", "`EpisodeReplayBuffer`", "n-step-return"),
    Subject("rllib_n_step:prioritized", "`PrioritizedEpisodeReplayBuffer`", "n-step-return"),
    Subject("rllib_gae:gae", "`compute_value_targets`", "gae"),
    Subject(BRAX, "`compute_gae`"),
    Subject(SKRL, "`compute_gae` of the PyTorch PPO"),
    Subject(f"{VERL}:compute_gae_advantage_return", "`compute_gae_advantage_return`"),
    Subject(f"{VERL}:compute_reinforce_plus_plus_outcome_advantage", "the returns of REINFORCE++"),
]


def _differs_with(*tags):
    return lambda result: result.status == "failed" and not set(tags).isdisjoint(result.case.tags)


def _raises(text):
    return lambda result: result.status == "error" and text in result.message


def _advantages_alone(result):
    return {difference.path[0] for difference in result.differences} == {"advantages"}


def _steps_missing(result):
    return result.status == "failed" and all(d.actual is None for d in result.differences)


FINDINGS = [
    Finding(
        "torchrl_terminal",
        "bootstraps from a terminal state",
        "torchrl_multi_step:multi_step torchrl_transform:default",
        _differs_with("terminal-entry"),
    ),
    Finding(
        "torchrl_lambda_zero",
        "raises at λ = 0",
        "torchrl_lambda:default torchrl_gae:vectorized",
        lambda result: _raises("IndexError")(result) and result.case.input["lam"] == 0,
    ),
    Finding(
        "cpprb_terminal",
        "bootstraps from a terminal state",
        "cpprb_n_step:n_step",
        _differs_with("terminal-entry"),
    ),
    Finding(
        "cpprb_flag_sum",
        "stores `done` above 1",
        "cpprb_n_step:n_step",
        lambda result: result.status == "failed" and result.case.input["n"] >= 5,
    ),
    Finding(
        "cpprb_truncation",
        "loses the last state at a time limit",
        "cpprb_n_step:n_step",
        _differs_with("truncation"),
    ),
    Finding(
        "cpprb_one_step",
        "raises at n = 1",
        "cpprb_n_step:n_step",
        lambda result: _raises("ValueError")(result) and result.case.input["n"] == 1,
    ),
    Finding(
        "rllib_terminal",
        "bootstraps from a terminal state",
        "rllib_n_step:uniform",
        _differs_with("terminal-entry"),
    ),
    Finding(
        "rllib_discount",
        "discounts a short window by γⁿ",
        "rllib_n_step:uniform",
        _differs_with("truncation", "open-end"),
    ),
    Finding(
        "rllib_last_steps",
        "never samples the last n − 1 steps",
        "rllib_n_step:prioritized",
        _steps_missing,
    ),
    Finding(
        "rllib_short_episodes",
        "hangs on short episodes",
        "rllib_n_step:uniform rllib_n_step:prioritized",
        lambda result: _raises("TimeoutError")(result) and "short-stream" in result.case.tags,
    ),
    Finding("brax_advantages", "advantages that are not GAE's", BRAX, _advantages_alone),
    Finding(
        "brax_time_limit",
        "drops the step at a time limit",
        BRAX,
        _differs_with("truncation", "both-flags"),
    ),
    Finding("skrl_time_limit", "runs on past a time limit", SKRL, _differs_with("truncation")),
]
