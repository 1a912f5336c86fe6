"""The step-through of an algorithm's page, in a browser."""

import pytest
from playwright.sync_api import expect

from docs.generators.cases import golden
from docs.generators.markup import number

pytestmark = pytest.mark.slow

OFF_THE_SCREEN = """() => {
    const top = document.querySelector(".md-header").getBoundingClientRect().bottom;
    const wanted = ".moves, .source code, li.current, .scene.current td";
    return [...document.querySelectorAll(`.player :is(${wanted}):not([hidden] *)`)].filter(part => {
        const box = part.getBoundingClientRect();
        return !box.width || box.left < 0 || box.right > innerWidth || box.top < top
            || box.bottom > innerHeight + 1 || part.scrollWidth > part.clientWidth + 1;
    }).map(part => part.outerHTML);
}"""


def test_it_steps_by_mouse_and_keyboard(new_page):
    page = new_page()
    page.goto("/algorithms/tree-backup/")
    player = page.locator(".player")
    line, written = player.locator("li.current:visible"), player.locator("ins:visible")
    updates = golden()["updates/tree-backup/paper-revisit"].expected["updates"][0]
    rounded = [number(round(update, 3)) for update in updates]
    expect(player.locator("li:visible")).to_have_count(1)
    player.get_by_role("button", name="Next").click()
    expect(line).to_contain_text("nothing to update yet")
    page.keyboard.press("ArrowRight")
    expect(line).to_contain_text("Take")
    page.keyboard.press("End")
    expect(written).to_have_text(rounded[-1])
    page.keyboard.press("ArrowLeft")
    expect(written).to_have_count(0)
    player.get_by_role("button", name="Show all").click()
    expect(written).to_have_text(rounded)
    assert page.troubles == []


def test_it_follows_the_box_and_marks_the_line_being_run(new_page):
    page = new_page()
    page.goto("/algorithms/tree-backup/")
    page.locator(".player").get_by_role("button", name="1", exact=True).click()
    run = []
    for _ in range(4):
        page.keyboard.press("ArrowRight")
        run.append(page.locator(".listing .running").inner_text().strip())
        expect(page.locator(".source > code")).to_have_text(run[-1])
    assert run[1:3] == ["G = R[h]", "G += gamma * expected_value(Q, pi, S[h])"]
    expect(page.locator(".player [aria-pressed=true]")).to_have_text(["1", "terminal"])


@pytest.mark.parametrize("id", ["q-sigma", "control-variate-sarsa", "off-policy-td"])
def test_a_phone_shows_the_current_line_and_both_tables_whole(id, new_page):
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto(f"/algorithms/{id}/")
    player = page.locator(".player")
    player.get_by_role("button", name="4", exact=True).click()
    slider = player.get_by_role("slider")
    assert slider.bounding_box()["width"] > 120
    for _ in range(int(slider.get_attribute("max"))):
        player.get_by_role("button", name="Next").click()
        assert page.evaluate(OFF_THE_SCREEN) == []


def test_the_slider_and_the_scene_agree_after_the_browsers_back(new_page):
    page = new_page()
    page.goto("/algorithms/td/")
    page.locator(".player").get_by_role("slider").fill("9")
    page.goto("/")
    page.go_back()
    passed = page.locator(".trace:not([hidden]) li:not(.pending)").count()
    expect(page.locator(".player").get_by_role("slider")).to_have_value(str(passed - 1))


def test_the_example_reads_whole_without_scripts(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/algorithms/td/")
    trace = page.locator(".trace:visible")
    assert trace.locator("li:visible").count() == trace.locator("li").count() > 10
    assert page.locator(".player button").count() == 0
