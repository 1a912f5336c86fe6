"""The playground, in a browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import nstep
from docs.generators.playground import STEP_CAP, gridworld, worlds
from nstep.spec import ALGORITHMS
from nstep.worlds import exact

pytestmark = pytest.mark.slow

OFF_POLICY = {id for id, a in ALGORITHMS.items() if a.needs_behaviour} | {"tree-backup"}


def settled(page):
    expect(page.locator(".playground")).to_have_attribute("aria-busy", "false", timeout=120_000)
    return page


def shown(page, side):
    """The table of one side, as [state][action] or [state][0]."""
    cells = page.locator(".world").nth(side).locator("[data-values]")
    texts = cells.evaluate_all("cells => cells.map(cell => cell.dataset.values)")
    return np.array([text.split(",") for text in texts], float)


def errors(page):
    texts = page.locator(".key span").all_inner_texts()
    return [float(text.rpartition(": ")[2]) for text in texts]


def policy(algorithm, epsilon):
    """On the walk, right is the best action."""
    if algorithm.state_values:
        return {"table": [[epsilon / 2, 1 - epsilon / 2]] * 21}
    return {"epsilon": epsilon, "ties": "split"}


@pytest.mark.parametrize("id", ALGORITHMS)
def test_its_numbers_are_the_references_for_the_same_draws(id, new_page):
    algorithm, page = ALGORITHMS[id], new_page()
    world = "walk" if algorithm.state_values else "grid"
    settings = "n=2&n2=5&alpha=0.1&gamma=0.9&epsilon=0.4&b=0.7&sigma=0.25&episode=4&seed=8"
    page.goto(f"/playground/?world={world}&algorithm={id}&{settings}")
    expect(page.locator(".key span").first).to_contain_text(": ", timeout=60_000)
    draws = page.evaluate(f"[0, 1, 2, 3].map(episode => drawsOf(8, episode, {STEP_CAP}))")
    mdp = worlds()[world]["mdp"]
    given = {
        "mdp": mdp,
        "alpha": 0.1,
        "gamma": 0.9,
        "values": [0 if algorithm.state_values else [0] * 4] * len(mdp["start"]),
        "target": policy(algorithm, 0.4),
        "behaviour": policy(algorithm, 0.7 if id in OFF_POLICY else 0.4),
        "episodes": [episode | {"sigmas": [0.25] * (STEP_CAP + 1)} for episode in draws],
    }
    for side, n in enumerate([2, 5]):
        request = {"id": 0, "level": "agent", "algorithm": id, "input": given | {"n": n}}
        expected = np.ravel(nstep.solve(request)["values"])
        assert expected.any()
        assert shown(page, side).ravel() == pytest.approx(expected, abs=1e-12)
    assert page.troubles == []
    page.close()


def test_its_true_values_are_the_exact_ones(new_page):
    page = new_page()
    page.goto("/playground/")
    q = page.evaluate("mdp => bestValues(mdp, 0.5, 0).q", worlds()["grid"]["mdp"])
    expected = np.array(exact.optimal_action_values(gridworld(), 0.5), float)
    assert np.array(q) == pytest.approx(expected)
    page.close()


def test_each_lesson_shows_what_it_says(new_page):
    page = new_page()
    page.goto("/playground/?world=cliff")
    page.get_by_role("link", name="how far one reward reaches").click()
    expect(page.locator(".lesson:visible")).to_contain_text("last ten")
    assert [np.count_nonzero(shown(settled(page), side)) for side in (0, 1)] == [1, 10]

    page.get_by_role("link", name="a middle n").click()
    one, four = errors(settled(page))
    page.locator("[name=n]").fill("32")
    assert four < min(one, errors(settled(page))[0])

    page.get_by_role("link", name="ratios can blow up").click()
    with_ratios, tree_backup = errors(settled(page))
    assert with_ratios > 1000 and tree_backup < 0.1  # noqa: PT018
    page.close()


def test_the_keyboard_works_it_and_the_address_shares_it(new_page):
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto("/algorithms/tree-backup/")
    page.get_by_role("link", name="in the playground").click()
    expect(page.locator("[name=algorithm2]")).to_have_value("tree-backup")
    page.locator("[name=n]").press("ArrowRight")
    page.locator("[name=gamma2]").press("ArrowLeft")
    page.get_by_role("button", name="Episode").press("Enter")
    tables = [shown(settled(page), side) for side in (0, 1)]
    page.goto(page.url)
    assert np.array_equal([shown(settled(page), side) for side in (0, 1)], tables)
    expect(page.locator("[name=n]")).to_have_value("2")

    page.get_by_role("button", name="Restart").press("Enter")
    settled(page).get_by_role("button", name="Step").press("Enter")
    expect(page.locator(".latest").first).to_contain_text("t = 0. The window isn't full")
    page.get_by_role("button", name="Play").press("Enter")
    expect(page.locator(".latest").last).to_contain_text("goes from")
    page.get_by_role("button", name="Pause").press("Enter")
    assert page.troubles == []
    page.close()


def test_it_answers_while_the_heaviest_setting_is_still_being_worked_out(new_page):
    page = new_page()
    page.goto("/playground/?world=cliff&algorithm=q-sigma&n=32&n2=32&b=1&episode=200")
    expect(page.locator(".playground")).to_have_attribute("aria-busy", "true")
    page.locator("[name=world]").select_option("walk")
    expect(page.locator(".world").first.locator("[data-values]")).to_have_count(21)
    page.close()


def test_a_wrong_address_gives_the_defaults(new_page):
    page = new_page()
    page.goto("/playground/?world=<b>&algorithm=constructor&n=-4&alpha=x&episode=1e9&seed=1e99")
    assert shown(settled(page), 0).shape == (54, 4)
    assert page.troubles == []
    page.close()
