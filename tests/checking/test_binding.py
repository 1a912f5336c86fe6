"""Functions with signatures of their own: right ones pass, and wrong ones never do."""

import inspect
from pathlib import Path

import numpy as np
import pytest

import nstep
from tests.checking.functions import styles
from tests.checking.functions.styles import scan, whiten

STYLES = Path(styles.__file__)


@pytest.mark.parametrize(
    ("name", "layout", "results"),
    [
        ("tutorial", "T", ["λ-returns"]),
        ("flags_at_start", "TN", ["advantages", "returns"]),
        ("flags_at_end", "TN", ["returns", "advantages"]),
        ("keywords", "TN", ["advantages", "returns"]),
        ("discounts", "T", ["advantages"]),
        ("trailing_axis", "NT1", ["advantages"]),
        ("tokens", "NT", ["advantages", "returns"]),
        ("by_state", "NT", ["λ-returns"]),
        ("one_episode", "T", ["advantages", "discounted returns"]),
        ("reinforce", "TN", ["discounted returns"]),
        ("window", "T", ["discounted returns"]),
        ("at_one_time", "T", ["n-step returns"]),
        ("n_step_targets", "T", ["n-step returns"]),
        ("td_targets", "TN", ["one-step targets"]),
        ("impala", "TN", ["V-trace targets", "advantages"]),
        ("retrace", "TN", ["Retrace targets"]),
        ("decorated", "TN", ["returns", "advantages"]),
        ("partial", "TN", ["advantages", "returns"]),
        ("from_batch", "TN", ["λ-returns"]),
        ("longer_flags", "TN", ["advantages"]),
    ],
)
def test_a_correct_function_passes_as_it_stands(name, layout, results):
    report = nstep.check(getattr(styles, name))
    assert report.ok, report
    binding = report.to_json()["binding"]
    assert (binding["layout"], list(binding["results"].values())) == (layout, results)
    assert styles.GAMMA == 0.99


@pytest.mark.parametrize("name", ["Rollout.static", "Rollout.finish"])
def test_a_method_needs_no_instance(name):
    report = nstep.check(f"{STYLES}:{name}")
    assert report.ok, report
    assert len(report.to_json()["binding"]["results"]) == 2


def edited(name, old, new, folder):
    """A style with a bug put in."""
    source = inspect.getsource(getattr(styles, name))
    assert old in source
    names = dict(vars(styles))
    (file := folder / "edited.py").write_text(source.replace(old, new), "utf-8")
    exec(compile(file.read_bytes(), file, "exec"), names)
    return names[name]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tutorial", "tau * masks[t] * gae", "tau * gae"),
        ("tutorial", "values[t + 1] * masks[t]", "values[t + 1]"),
        ("tutorial", "returns.insert(0, ", "returns.append("),
        (
            "flags_at_start",
            "np.vstack([dones[1:], next_done])",
            "np.vstack([dones[:-1], next_done])",
        ),
        ("flags_at_start", "advantages + values", "0 * advantages + values"),
        ("flags_at_end", "1 - dones[t]", "dones[t]"),
        ("flags_at_end", "1 - dones[t]", "1 - dones[t, 0]"),
        ("flags_at_end", "last_values if", "values[-1] if"),
        ("keywords", "~(termination | truncation)", "~termination"),
        (
            "keywords",
            'advantages, "targets": advantages + values',
            'advantages + values, "targets": advantages',
        ),
        ("discounts", "return scan", "return 2 * scan"),
        ("tokens", "np.where(response_mask[:, t], values[:, t], ahead)", "values[:, t]"),
        ("tokens", "step, carry)", "step, gamma * lam * carry)"),
        ("by_state", "lam * (1 - last[:, 1:])", "lam * (1 - term[:, 1:])"),
        ("reinforce", "[GAMMA] *", "[GAMMA**2] *"),
        ("window", "gamma ** len(rewards)", "gamma"),
        ("at_one_time", "t + n < T", "t + n < T - 1"),
        ("impala", "discounts * c", "discounts * rho"),
        ("retrace", ", -1, 0)", ", 0, 0)"),
    ],
)
@pytest.mark.slow
def test_a_bug_fails_and_gets_a_formula(name, old, new, tmp_path):
    report = nstep.check(edited(name, old, new, tmp_path))
    assert report.status == 1, report
    assert report.formulas, report


@pytest.mark.slow
def test_returns_made_from_whitened_advantages_fail(tmp_path):
    function = edited(
        "flags_at_start", "advantages + values", "whiten(advantages) + values", tmp_path
    )
    assert {
        result.differences[0].path[0] for result in nstep.check(function).results if result.is_wrong
    } == {"returns"}


@pytest.mark.parametrize("decay", ["gamma", "lam"])
def test_whitening_hides_no_formula(decay):
    def gae(rewards, values, dones, gamma, lam):
        alive, rate = 1 - dones, {"gamma": gamma, "lam": lam}[decay]
        return whiten(scan(rewards + gamma * alive * values[1:] - values[:-1], rate * alive))

    def raw(rewards, values, dones, gamma, lam):
        alive, rate = 1 - dones, {"gamma": gamma, "lam": lam}[decay]
        return scan(rewards + gamma * alive * values[1:] - values[:-1], rate * alive)

    whitened, plain = nstep.check(gae), nstep.check(raw)
    assert whitened.formulas == plain.formulas != []
    assert whitened.diagnoses == plain.diagnoses


def test_nor_a_name_where_nothing_is_discounted(tmp_path):
    function = edited("tokens", "ahead + lam * carry", "ahead + carry", tmp_path)
    assert "batch-lambda-ignored" in nstep.check(function).diagnoses


def flag_of_next_index(rewards, values, dones, last_value, gamma, lam):
    alive = 1 - np.vstack([dones[1:], 0 * dones[0]])
    ahead = np.vstack([values[1:], last_value])
    return scan(rewards + gamma * alive * ahead - values, gamma * lam * alive)


def what_arrived(dones, values, rewards, gamma, gae_lambda):
    advantages = np.zeros(len(rewards))
    for t in reversed(range(len(rewards) - 1)):
        ahead = values[t + 1] + gae_lambda * advantages[t + 1]
        advantages[t] = rewards[t + 1] + gamma * (1 - dones[t + 1]) * ahead - values[t]
    return advantages


def mask_of_ends(rewards, mask, gamma):
    return scan(rewards, gamma * (1 - mask))


def dones_beside_truncations(rewards, values, next_values, dones, truncations, gamma, lam):
    deltas = rewards + gamma * (1 - dones) * next_values - values
    return scan(deltas, gamma * lam * (1 - dones) * (1 - truncations))


def reset_a_step_later(rewards, values, terminated, truncated, gamma, lam):
    deltas = rewards + gamma * (1 - terminated) * values[1:] - values[:-1]
    return scan(deltas, gamma * lam * (1 - terminated) * (1 - truncated))


@pytest.mark.parametrize(
    ("function", "statement"),
    [
        (flag_of_next_index, "timing=start"),
        (mask_of_ends, "mask=done"),
        (what_arrived, "timing=arrival"),
        (dones_beside_truncations, "dones=terminated"),
        (reset_a_step_later, "autoreset=next-step"),
    ],
)
@pytest.mark.slow
def test_a_guess_makes_no_pass_but_a_statement_does(function, statement):
    report = nstep.check(function)
    assert (report.ok, report.status) == (False, 3), report
    assert f"--bind {statement}" in str(report)
    assert nstep.check(function, bind=statement)


def test_a_mask_of_dones_may_have_either_sense():
    def returns(rewards, done_masks, gamma):
        return scan(rewards, gamma * done_masks)

    assert nstep.check(returns).status == 3
    assert nstep.check(returns, bind="done_masks=not-done")


@pytest.mark.parametrize("sign", [1, -1])
def test_advantages_beside_discounted_returns_are_judged(sign):
    def returns(rewards, values, dones, gamma):
        G = scan(rewards, gamma * (1 - dones))
        advantages = sign * (G - values)
        return [G, advantages] if sign > 0 else (G, advantages)

    report = nstep.check(returns)
    assert (report.ok, report.ignored) == (sign > 0, [])


def test_a_stated_reading_is_not_questioned():
    assert nstep.check(flag_of_next_index).status == 3
    assert nstep.check(flag_of_next_index, bind={"timing": "end"}).status == 1


def test_a_pass_says_what_it_left_out():
    report = nstep.check(styles.tutorial)
    assert "can't tell a time limit from a terminal state" in str(report)
    assert report.untested == ["time limits", "parallel environments"]
    assert "unsupported" not in str(report)
    assert nstep.check(styles.keywords).ignored == ["result.deltas"]
    assert not nstep.check(styles.tutorial, algorithm="v-trace")


def test_code_for_padding_passes_with_a_remark_unless_gaps_are_asked_for():
    def gae(rewards, values, response_mask, gamma, lam):
        values = (values * response_mask).T
        deltas = rewards.T + gamma * np.vstack([values[1:], 0 * values[0]]) - values
        return scan(deltas, [gamma * lam] * len(deltas)).T

    report = nstep.check(gae)
    assert report.ok
    assert "masked steps inside an episode" in report.untested
    assert "--tag masked-gap" in str(report)
    assert nstep.check(gae, tag="masked-gap").formulas


def test_integer_rewards_are_given_only_in_the_cases_about_them():
    def discount(r, gamma):
        out = np.zeros_like(r)
        out[:] = scan(r, [gamma] * len(r))
        return out

    failed = [result.case for result in nstep.check(discount).results if result.is_wrong]
    assert failed
    assert all("integer-rewards" in case.tags for case in failed)


def test_unknown_names_can_be_stated_or_an_adapter_filled_in():
    def estimate(rewards, critic_out, stop, gamma, lam):
        return styles.discounts(rewards, gamma * (1 - stop), lam, critic_out)

    with pytest.raises(nstep.InputError, match="--bind critic_out=ROLE") as refusal:
        nstep.check(estimate)
    assert nstep.check(estimate, bind={"critic_out": "all-values", "stop": "done"})

    adapter = str(refusal.value).partition("FILE:solve:")[2]
    adapter = adapter.replace("stop=...", 'stop=given["terminated"]')
    adapter = adapter.replace("critic_out=...", 'critic_out=given["next_values"]')
    names = {"estimate": lambda **given: given["critic_out"]}
    exec(adapter, names)
    assert nstep.check(names["solve"]).counts["failed"] > 5


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda rewards: rewards, {}, "takes no γ"),
        (lambda rewards, gamma: None, {}, "no result with one number"),
        (lambda rewards, gamma: rewards.colour, {}, "no attribute 'colour'"),
        (styles.tutorial, {"bind": "mask=done"}, "did you mean masks?"),
        (styles.tutorial, {"bind": "masks=not_done"}, "did you mean not-done?"),
        (styles.tutorial, {"bind": "masks"}, "NAME=ROLE"),
        (styles.Rollout, {}, "def held"),
    ],
)
def test_what_cannot_be_bound_is_refused_with_the_cause(function, options, message):
    with pytest.raises(nstep.InputError) as refusal:
        nstep.check(function, **options)
    assert message in str(refusal.value)


def test_a_function_that_always_raises_fails():
    report = nstep.check(lambda rewards, gamma: rewards[0] * undefined)  # noqa: F821
    assert (report.status, report.counts["errors"]) == (1, 1)
    assert "NameError" in report.summary()


@pytest.mark.slow
def test_tensors_of_pytorch():
    torch = pytest.importorskip("torch")

    @torch.no_grad()
    def gae(rewards, values, dones, next_value, gamma, lam, mask_trace=True):
        advantages, carry = [], 0
        for reward, value, done in zip(*map(reversed, (rewards, values, dones)), strict=True):
            carry = (
                reward
                - value
                + gamma * (~done * next_value + lam * (~done | (not mask_trace)) * carry)
            )
            advantages, next_value = [carry, *advantages], value
        advantages = torch.stack(advantages)
        return (advantages - advantages.mean()) / (advantages.std() + 1e-8)

    assert "PyTorch" in nstep.check(gae).binding()
    assert nstep.check(gae)
    assert nstep.check(gae, bind={"mask_trace": False}).formulas


@pytest.mark.slow
def test_jitted_arrays_of_jax():
    jax = pytest.importorskip("jax")

    @jax.jit
    def returns(r_t, discount_t, v_t, lambda_):
        def step(G, x):
            G = x[0] + x[1] * ((1 - lambda_) * x[2] + lambda_ * G)
            return G, G

        return jax.lax.scan(step, v_t[-1], (r_t, discount_t, v_t), reverse=True)[1]

    assert nstep.check(returns)
