"""nstep.check_rollout on loops as people write them, in float32, on real environments."""

from functools import cache

import numpy as np
import pytest

from nstep import InputError, check_rollout

GAMMA, LAM = 0.99, 0.95
TERMINAL, TIME_LIMIT, LAST_STEP = (
    "at terminal states",
    "at time limits",
    "at the rollout's last step",
)


@cache
def collected(autoreset, steps=2048, environments=8):
    """CartPole under random actions, with a time limit of 30 and a fixed linear critic."""
    gym = pytest.importorskip("gymnasium", "1.1")
    envs = gym.make_vec(
        "CartPole-v1", environments, "sync", {"autoreset_mode": autoreset}, max_episode_steps=30
    )
    rng, rows = np.random.default_rng(0), []
    observations, done = envs.reset(seed=0)[0], np.zeros(environments, bool)

    def critic(x):
        return (10 + x @ [3, -2, 9, 1]).astype(np.float32)

    for _ in range(steps):
        values, mask = critic(observations), ~done
        observations, rewards, terminated, truncated, info = envs.step(
            rng.integers(2, size=len(done))
        )
        done, next_values = terminated | truncated, critic(observations)
        for k in np.flatnonzero(info.get("_final_obs", [])):
            next_values[k] = critic(info["final_obs"][k])
        rows.append((rewards.astype(np.float32), values, next_values, terminated, truncated, mask))
    names = "rewards", "values", "next_values", "terminated", "truncated", "mask"
    fields = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    if autoreset == "SameStep":
        del fields["mask"]
    return fields


def gae_loop(fields, gamma=GAMMA, lam=LAM, **changes):
    """`stops` drop the bootstrap, `cuts` drop the sum, and `decay` weights it."""
    x = fields | {"stops": fields["terminated"], "decay": gamma * lam}
    x["cuts"] = fields["terminated"] | fields["truncated"]
    x |= changes
    advantages, last = np.zeros_like(x["rewards"]), np.float32(0)
    for t in reversed(range(len(advantages))):
        delta = x["rewards"][t] + gamma * x["next_values"][t] * ~x["stops"][t] - x["values"][t]
        advantages[t] = last = delta + np.float32(x["decay"]) * ~x["cuts"][t] * last
    return advantages


def check(fields, **more):
    return check_rollout(**{"gamma": GAMMA, "lam": LAM, "time_axis": 0} | fields | more)


def shifted(x, by):
    """x[t + by], with the nearest row again at the edge."""
    return x[np.clip(np.arange(len(x)) + by, 0, len(x) - 1)]


def done(x):
    return x["terminated"] | x["truncated"]


def after_reset(x):
    return np.concatenate([x["values"][1:], x["next_values"][-1:]])


def flat_loop(x):
    return gae_loop({name: a.T.ravel() for name, a in x.items()}).reshape(8, -1).T


BUGS = {
    "batch-truncation-as-termination": (lambda x: gae_loop(x, stops=done(x)), [TIME_LIMIT]),
    "batch-crosses-truncation": (lambda x: gae_loop(x, cuts=x["terminated"]), [TIME_LIMIT]),
    "batch-terminal-bootstrapped": (lambda x: gae_loop(x, stops=done(x) & False), [TERMINAL]),
    "batch-open-end-as-termination": (
        lambda x: gae_loop(x, next_values=x["next_values"] * (np.arange(2048) < 2047)[:, None]),
        [LAST_STEP],
    ),
    "batch-rows-joined": (flat_loop, [LAST_STEP]),
    "batch-gae-trace-undiscounted": (lambda x: gae_loop(x, decay=LAM), None),
    "batch-gae-gives-returns": (lambda x: gae_loop(x) + x["values"], None),
    "batch-flags-late": (
        lambda x: gae_loop(x, stops=shifted(x["terminated"], -1), cuts=shifted(done(x), -1)),
        None,
    ),
    "batch-flags-early": (
        lambda x: gae_loop(x, stops=shifted(x["terminated"], 1), cuts=shifted(done(x), 1)),
        None,
    ),
}


@pytest.mark.parametrize("autoreset", ["NextStep", "SameStep"])
def test_a_correct_loop_passes(autoreset):
    fields = collected(autoreset)
    advantages = gae_loop(fields)
    report = check(fields, advantages=advantages, returns=advantages + fields["values"])
    assert report
    assert "can't show" not in str(report)
    kept = fields.get("mask", np.ones_like(done(fields)))
    np.testing.assert_allclose(report.expected[kept], advantages[kept], atol=1e-4)


@pytest.mark.parametrize(
    "autoreset", ["NextStep", pytest.param("SameStep", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("fault", BUGS)
def test_a_bug_is_placed_and_named(fault, autoreset):
    fields, (loop, where) = collected(autoreset), BUGS[fault]
    report = check(fields, advantages=loop(fields))
    assert (report.verdict, report.faults[0]) == ("FAIL", fault)
    # A last flag that is False gives the same numbers as no flag.
    assert report.faults[1:] == ("batch-last-flag-masks-all",) * (where == [TERMINAL])
    assert where is None or list(report.where) == where


def test_a_bootstrap_from_the_state_after_the_reset():
    fields = collected("SameStep")
    advantages = gae_loop(fields, next_values=after_reset(fields))
    report = check(fields, advantages=advantages)
    assert (report.faults, report.where) == (("batch-bootstrap-after-reset",), (TIME_LIMIT,))
    t, environment = np.argwhere(fields["truncated"] & ~fields["terminated"])[0]
    assert report.wrong[t, environment]
    assert not report.wrong[fields["terminated"]].any()
    # The same mistake in the check's own input must not make a pass.
    report = check(fields, next_values=after_reset(fields), advantages=advantages)
    assert report.verdict == "INCONCLUSIVE"
    assert "final observation" in str(report)


def test_two_bugs_at_once():
    fields = collected("SameStep")
    report = check(fields, advantages=gae_loop(fields, stops=done(fields), decay=LAM))
    assert set(report.faults) == {"batch-truncation-as-termination", "batch-gae-trace-undiscounted"}


@pytest.mark.parametrize("spoil", [np.nan, np.inf, 0.01])
def test_one_wrong_number_fails_and_accuses_no_known_bug(spoil):
    fields = collected("SameStep")
    advantages = gae_loop(fields)
    advantages[1000, 3] += spoil
    report = check(fields, advantages=advantages)
    assert (report.verdict, report.faults) == ("FAIL", ())
    assert np.argwhere(report.wrong).tolist() == [[1000, 3]]
    assert "advantages[1000, 3]: expected" in str(report)


@pytest.mark.parametrize("autoreset", ["NextStep", "SameStep"])
def test_normalised_advantages_and_the_wrong_axis(autoreset):
    fields = collected(autoreset)
    for advantages, verdict in (gae_loop(fields), "PASS"), (gae_loop(fields, decay=LAM), "FAIL"):
        report = check(fields, advantages=(advantages - advantages.mean()) / advantages.std())
        assert report.verdict == verdict
        assert "normalised" in str(report)
    unmasked = fields | {"mask": None}
    assert "other axis" in str(check(unmasked, advantages=gae_loop(fields), time_axis=1))


def test_float32_passes_on_long_episodes_and_half_precision_is_inconclusive():
    rng, never = np.random.default_rng(0), np.zeros((20_000, 2), bool)
    values = rng.normal(900, 50, never.shape).astype(np.float32)
    fields = {"rewards": np.ones_like(values), "values": 0 * values, "next_values": 0 * values}
    fields |= {"terminated": never, "truncated": never}
    report = check(fields, advantages=gae_loop(fields, 0.9999, 1), gamma=0.9999, lam=1)
    assert report
    assert "can't show a bug at terminal states or time limits" in str(report)
    fields |= dict.fromkeys(["values", "next_values"], values.astype(np.float16))
    assert check(fields, advantages=gae_loop(fields)).verdict == "INCONCLUSIVE"


@pytest.mark.parametrize("autoreset", ["NextStep", "SameStep"])
def test_n_step_targets(autoreset):
    fields = {name: x[:300].T for name, x in collected(autoreset).items()}

    def targets(stops, n=5):
        G = np.zeros_like(fields["rewards"])
        for e, t in np.ndindex(G.shape):
            h = next(k for k in range(t, 300) if done(fields)[e, k] or k in (t + n - 1, 299))
            G[e, t] = fields["rewards"][e, t : h + 1] @ GAMMA ** np.arange(h + 1 - t)
            G[e, t] += GAMMA ** (h + 1 - t) * fields["next_values"][e, h] * ~stops[e, h]
        return check(fields, values=None, lam=None, n=5, time_axis=1, returns=G)

    assert targets(fields["terminated"])
    report = targets(done(fields))
    assert (report.faults, report.where) == (("batch-truncation-as-termination",), (TIME_LIMIT,))
    assert targets(fields["terminated"], n=4).faults == ("n-minus-one",)


def test_tokens_with_a_tools_output_between_them():
    rng, t = np.random.default_rng(0), np.arange(400)[:, None]
    lengths = rng.integers(250, 400, size=6)
    mask = (t < lengths) & ((t < 100) | (t >= 180))
    values, last = rng.normal(size=mask.shape).astype(np.float32), t == lengths - 1
    fields = {"rewards": last.astype(np.float32), "values": values, "mask": mask}
    fields |= {"next_values": shifted(values, 1), "terminated": last, "truncated": last & False}
    fields["next_values"][99] = values[180]
    zeroed = gae_loop(fields, values=values * mask, next_values=shifted(values * mask, 1))
    report = check(fields, advantages=zeroed)
    assert (report.faults, report.where) == (
        ("batch-masked-steps-zeroed",),
        ("before masked steps",),
    )


@pytest.mark.slow
@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_tensors_with_a_last_axis_of_1(library):
    xp, fields = pytest.importorskip(library), collected("NextStep")
    fields = fields | {"advantages": gae_loop(fields, stops=done(fields))}
    tensors = {name: xp.asarray(x.T[..., None].astype(np.float32)) for name, x in fields.items()}
    report = check(tensors, time_axis=1)
    assert report.faults == ("batch-truncation-as-termination",)
    assert report.wrong.shape == (8, 2048, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"advantages": None}, "advantages= or returns="),
        ({"lam": None}, "needs values and lam"),
        ({"time_axis": None}, r"shape \(3, 2\). Say which axis is time"),
        ({"advantages": np.ones(6)}, r"advantages has shape \(6,\)"),
        ({"truncated": None}, "truncated must hold real numbers or booleans, got None"),
        ({"values": np.array([[0, 0], [np.nan, 0], [0, 0]])}, r"values\[1, 0\] is nan"),
        ({"gamma": 1 + np.eye(3, 2)[::-1]}, r"gamma\[1, 1\] is 2"),
        ({"mask": np.zeros((3, 2))}, "no step to check"),
    ],
)
def test_bad_arguments_are_refused_by_name(changes, message):
    names = "rewards", "values", "next_values", "terminated", "truncated", "advantages"
    with pytest.raises(InputError, match=message):
        check(dict.fromkeys(names, np.zeros((3, 2))) | changes)
