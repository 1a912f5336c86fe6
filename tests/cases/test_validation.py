import copy
import io
import json
import re

import pytest

import nstep
from nstep.cases import protocol
from nstep.cases.golden import golden_cases

CASES = {case.id: case for case in golden_cases()}
RECORDED, AGENT = "updates/q-sigma/paper-n2", "agent/q-sigma/paper"
GONE = object()


def changed(case_id, path, value):
    request = copy.deepcopy(CASES[case_id].request())
    *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
    place = request
    for part in parents:
        place = place[part]
    if value is GONE:
        del place[last]
    else:
        place[last] = value
    return request


@pytest.mark.parametrize(
    ("case_id", "path", "value", "message"),
    [
        (RECORDED, "input.n", 0, "n: should be greater than or equal to 1"),
        (RECORDED, "input.n", 1.5, "n: should be a valid integer"),
        (RECORDED, "input.n", True, "n: should be a valid integer"),
        (RECORDED, "input.gamma", 1.01, "gamma: should be less than or equal to 1"),
        (RECORDED, "input.gamma", "0.5", "gamma: should be a valid number"),
        (RECORDED, "input.gama", 0.5, "gama: no such field"),
        (RECORDED, "input.alpha", GONE, "alpha: missing"),
        (RECORDED, "input.target", GONE, "target: missing"),
        (RECORDED, "input.target.epsilon", 0.1, "target: needs either"),
        (
            RECORDED,
            "input.target.table.1",
            [0.5, 0.4],
            "target.table[1]: the probabilities sum to 0.9",
        ),
        (RECORDED, "input.target.table.1", [1.0], "target.table[1]: has length 1 but needs 2"),
        (RECORDED, "input.target.table.3", GONE, "target.table: has length 3 but needs 4"),
        (RECORDED, "input.values.1", [1.0], "values[1]: has length 1 but needs 2"),
        (RECORDED, "input.values", [1.0] * 4, "values[0]: should be a valid list"),
        (RECORDED, "input.values.0.1", float("inf"), "values[0][1]: should be a finite number"),
        (RECORDED, "input.episodes", [], "episodes: List should have at least 1 item"),
        (
            RECORDED,
            "input.episodes.0.rewards.1",
            float("nan"),
            "episodes[0].rewards[1]: should be a finite",
        ),
        (RECORDED, "input.episodes.0.rewards.1", 10**400, "episodes[0].rewards[1]:"),
        (
            RECORDED,
            "input.episodes.0.behaviour.2",
            0,
            "episodes[0].behaviour[2]: should be greater than 0",
        ),
        (RECORDED, "input.episodes.0.behaviour", GONE, "episodes[0].behaviour: missing"),
        (RECORDED, "input.episodes.0.sigmas", GONE, "episodes[0].sigmas: missing"),
        (
            RECORDED,
            "input.episodes.0.states.3",
            GONE,
            "episodes[0].states: has length 3 but needs 4",
        ),
        (RECORDED, "input.episodes.0.states.3", 4, "episodes[0].states[3]: 4 is out of range"),
        (RECORDED, "input.episodes.0.states.0", -1, "episodes[0].states[0]: should be greater"),
        (RECORDED, "input.episodes.0.actions.1", 2, "episodes[0].actions[1]: 2 is out of range"),
        (RECORDED, "input.episodes.0.terminated", False, "a truncated episode includes A_T"),
        (RECORDED, "input.episodes.0.epsilon", 0.1, "there is no ε-greedy target"),
        (RECORDED, "algorithm", "q_sigma", "did you mean q-sigma?"),
        (RECORDED, "level", "update", "level: should be 'returns'"),
        (RECORDED, "format", 2, "format: should be 1"),
        (RECORDED, "inputs", {}, "inputs: no such field"),
        ("updates/off-policy-td/n1", "input.target", {"epsilon": 0.1}, "has no Q to be greedy on"),
        (AGENT, "input.mdp.start", [0.5, 0, 0, 0.5], "mdp.start[3]: an episode can't start"),
        (AGENT, "input.mdp.terminal.0", 9, "mdp.terminal[0]: 9 is out of range"),
        (AGENT, "input.mdp.transitions.0.1.0", GONE, "mdp.transitions[0][1]: the probabilities"),
        (AGENT, "input.mdp.transitions.0.1.0.next_state", 4, "mdp.transitions[0][1][0]: 4 is out"),
        (AGENT, "input.episodes.0.start_draw", 1, "episodes[0].start_draw: should be less than 1"),
        (AGENT, "input.episodes.0.action_draws.0", GONE, "episodes[0].action_draws: has length 4"),
    ],
    ids=lambda value: str(value)[:30] if value is not GONE else "gone",
)
def test_a_malformed_request_is_refused_by_field(case_id, path, value, message):
    with pytest.raises(nstep.InputError, match=re.escape(message)):
        nstep.solve(changed(case_id, path, value))


@pytest.mark.parametrize("n", [10**18, 10**40, 1e9])
def test_a_huge_n_is_as_good_as_the_episodes_length(n):
    expected = nstep.solve(changed(RECORDED, "input.n", 3))
    assert nstep.solve(changed(RECORDED, "input.n", n)) == expected


def test_too_much_work_is_refused():
    episode = {"states": [0] * 20_001, "rewards": [0] * 20_000, "terminated": True}
    with pytest.raises(nstep.InputError, match="over the limit"):
        nstep.returns("td", episode, [0], n=10**6, gamma=1)


def test_overflow_is_an_error_and_not_a_number():
    with pytest.raises(nstep.InputError, match="overflow"):
        nstep.solve(changed(RECORDED, "input.episodes.0.behaviour", [1e-320] * 3))


def test_serving_goes_on_after_any_bad_line(monkeypatch):
    monkeypatch.setattr(protocol, "MAX_REQUEST_BYTES", 5000)
    good = CASES[RECORDED].model_dump_json().encode()
    bad = [b"{", b"[]", b"\xff", b"[" * 4000, b"1" * 12_000, b'{"id": "x"}']
    lines, replies = b"\xef\xbb\xbf" + b"\r\n\n".join([good, *bad, good]), io.StringIO()
    protocol.serve(io.BytesIO(lines), replies)
    first, *errors, last = map(json.loads, replies.getvalue().splitlines())
    assert first == last == {"id": RECORDED, "output": CASES[RECORDED].expected}
    assert [(reply["id"], "error" in reply) for reply in errors] == [(None, True)] * 5 + [
        ("x", True)
    ]
