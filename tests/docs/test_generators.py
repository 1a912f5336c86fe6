"""What the site draws from the package says what the package does."""

import html
import re

import pytest
from markdown import markdown
from math_core import LatexError

import nstep
from docs.generators.cases import MODELS
from docs.generators.diagrams import unknowns
from docs.generators.markup import number, plain
from docs.generators.stepthrough import Trace, inputs
from nstep.spec import ALGORITHMS
from tests.docs.samples import ROOT


def render(text):
    extensions = ["tables", "pymdownx.arithmatex", "docs.generators.extension"]
    return markdown(
        text, extensions=extensions, extension_configs={extensions[1]: {"generic": True}}
    )


def arithmetic(text):
    return eval(re.sub("<sup>(.*?)</sup>", r"**\1", text).replace("×", "*").replace("−", "-"))


@pytest.mark.parametrize("id", ALGORITHMS)
def test_the_step_through_writes_the_references_updates(id):
    for _, given in inputs(ALGORITHMS[id]):
        page = Trace(ALGORITHMS[id], given).html()
        request = {"id": 0, "level": "updates", "algorithm": id, "input": given}
        (expected,) = nstep.solve(request)["updates"]
        assert re.findall("<ins>(.*?)</ins>", page) == [number(round(x, 3)) for x in expected]
        assert re.findall("<b>([^<]*)</b></li></ol>", page) == list(map(number, expected))
        for working, value in re.findall("← ([^←]*) = <b>(.*?)</b>", page):
            assert arithmetic(working) == pytest.approx(arithmetic(value), abs=1e-6), working


def test_the_step_through_plays_one_episode_for_every_n_and_sigma():
    choices, given = zip(*inputs(ALGORITHMS["q-sigma"]), strict=True)
    played = {(c["end"], *g["episodes"][0]["states"]) for c, g in zip(choices, given, strict=True)}
    assert (len(choices), len(played)) == (4 * 3 * 2, 2)


@pytest.mark.parametrize(
    ("id", "read"),
    [
        ("td", "V3"),
        ("off-policy-td", "V3 b0 b1 b2"),
        ("off-policy-sarsa", "Q3,1 b1 b2 b3"),
        ("off-policy-expected-sarsa", "Q3,0 Q3,1 Q3,2 b1 b2"),
        ("tree-backup", "Q1,0 Q1,2 Q2,0 Q2,2 Q3,0 Q3,1 Q3,2"),
    ],
)
def test_a_diagram_has_the_leaves_and_ratios_of_its_equation(id, read):
    assert {name for name in unknowns(ALGORITHMS[id]) if name[0] in "VQb"} == set(read.split())


def test_mathematics_becomes_mathml_and_a_typo_stops_the_build():
    page = render("$a < b$\n\n$$\n\\gamma\n$$")
    assert page.count("<math") == 2
    assert "\\" not in page
    with pytest.raises(LatexError):
        render(r"$\gamme$")


def test_the_packages_text_stays_text():
    text = "π(a|s) * [state][action] <b> next_values $1 and $2 \\n"
    page = render(f"| a |\n|---|\n| {plain(text)} |")
    assert html.unescape(re.search("<td>(.*)</td>", page)[1]) == text
    assert "<b>" not in page
    assert plain("A_{t+1}, γ^(n−1)") == "A<sub>t+1</sub>, γ<sup>n−1</sup>"


def test_a_docstring_gets_its_subscripts_but_a_name_does_not():
    page = render("γ^{h−t} R_h, next_values and `A_t`")
    assert page == "<p>γ<sup>h−t</sup> R<sub>h</sub>, next_values and <code>A_t</code></p>"


def test_a_long_formula_is_cut_after_its_operators_and_loses_nothing():
    page = render("$" + " + ".join([r"\max_a \gamma"] * 4) + " < 1$")
    assert page.count("<math") == 4
    text = html.unescape(re.sub("<[^>]*>", "", page))
    assert [text.count(part) for part in ("max", "γ", "+", "<")] == [4, 4, 3, 1]


def test_the_case_format_lists_every_field():
    page = (ROOT / "docs/reference/cases.md").read_text()
    listed = {}
    for model, *names in map(str.split, re.findall("generate: fields (.*) -->", page)):
        listed.setdefault(model, set()).update(names or MODELS[model].model_fields)
    in_prose = {"Case": {"format"}, "Input": {"episodes"}}
    for model, names in listed.items():
        assert names | in_prose.get(model, set()) == MODELS[model].model_fields.keys()


def test_the_api_page_has_every_export():
    page = (ROOT / "docs/reference/api.md").read_text()
    assert set(nstep.__all__) <= set(re.findall(r"^::: .*\.(\w+)$", page, re.MULTILINE))


def test_every_algorithm_has_its_page():
    for id, algorithm in ALGORITHMS.items():
        page = (ROOT / f"docs/algorithms/{id}.md").read_text()
        assert f"# {algorithm.name}" in page.splitlines()
        directives = re.findall("<!-- generate: (.*) -->", page)
        assert directives == [f"card {id}", f"equation {id}", f"sections {id}"]
