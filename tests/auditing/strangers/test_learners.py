"""The sweep can be trusted: its correct learners are correct, and each of its bugs is one."""

from dataclasses import replace

import numpy as np
import pytest

import nstep
from tests.auditing.strangers import plans, styles, worlds
from tests.auditing.strangers.student import Student


class Diarist(Student):
    """Writes down each episode of training, as `nstep.learn` takes it."""

    def episodes(self, env, Q):
        self.diary = []
        for state in super().episodes(env, Q):
            self.page = {"states": [state], "actions": [], "rewards": [], "behaviour": []}
            self.diary.append(self.page)
            yield state
            self.page = None

    def choose(self, Q, s, terminal=False):
        choice = super().choose(Q, s, terminal)
        if not terminal:
            self.page["actions"].append(choice.a)
            self.page["behaviour"].append(choice.b)
        return choice

    def step(self, env, action):
        s, r, done, terminal = super().step(env, action)
        if self.page:
            self.page["states"].append(s)
            self.page["rewards"].append(r)
            self.page["terminated"] = bool(terminal)
        return s, r, done, terminal


def reference_table(plan, me):
    # The reference breaks a tie towards the first action, so for the last, number them backwards.
    order = slice(None, None, -1 if plan.ties == "last" else 1)
    states, actions = me.layout.states, me.actions[order]
    for page in me.diary:
        page["states"] = [states.index(s) for s in page["states"]]
        page["actions"] = [actions.index(a) for a in page["actions"]]
        page["actions"] += [0] * (len(page["states"]) - page["terminated"] - len(page["actions"]))
        if plan.algorithm not in plans.WITH_RATIOS:
            del page["behaviour"]
    settings = {"n": plan.n, "gamma": plan.gamma, "alpha": plan.alpha_in}
    if plan.target == "fixed":
        settings["target"] = [[row[a] for a in actions] for row in plan.fixed("target").values()]
    elif plan.algorithm not in ("td", "sarsa"):
        settings["epsilon"] = lambda episode: plan.epsilon_in(episode, "target")
        settings["ties"] = "split" if plan.ties == "split" else "first"
    if plan.algorithm.startswith("q-sigma"):
        settings["sigma"] = plan.sigma
    columns = ... if plan.learns_v else (..., order)
    start = me.layout.dense(me.layout.new())[columns]
    algorithm = plan.algorithm.replace("q-learning", "expected-sarsa")
    return np.array(nstep.learn(algorithm, me.diary, start, **settings))[columns]


@pytest.mark.parametrize(
    "seeds", [range(130), pytest.param(range(130, 1300), marks=pytest.mark.slow)], ids=str
)
def test_correct_learners_give_the_table_of_the_reference(seeds):
    for plan in map(plans.draw, seeds):
        # The reference has no 1/N and no draws, and computes in float64.
        plan = replace(
            plan,
            step_size=plan.step_size.replace("1/N", "constant"),
            ties=plan.ties.replace("random", "split"),
            table=plan.table.replace("float32", "array"),
        )
        me = Diarist(plan)
        table = me.layout.dense(styles.train(worlds.make(plan), me))
        assert table == pytest.approx(reference_table(plan, me), rel=1e-9, abs=1e-9), plan
