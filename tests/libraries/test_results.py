"""The page on real libraries is a true account of the stored results. No library runs here."""

import copy
import json
import re

import pytest

from docs.generators import libraries as page
from tests.libraries.conformance import REPRODUCTIONS, RESULTS, surprises
from tests.libraries.environments import HERE, ROOT
from tests.libraries.subjects import FINDINGS, LIBRARIES, SUBJECTS

STORED = json.loads(RESULTS.read_bytes())
MARKDOWN = (ROOT / "docs" / "libraries.md").read_text("utf-8")


def test_the_stored_results_are_of_these_subjects_scripts_and_pins():
    targets = {target for library in STORED.values() for target in library["subjects"]}
    assert targets == {subject.target for subject in SUBJECTS}
    findings = {name: f for library in STORED.values() for name, f in library["findings"].items()}
    scripts = {path.stem: path.read_text("utf-8") for path in REPRODUCTIONS.glob("*.py")}
    assert {name: finding["code"] for name, finding in findings.items()} == scripts
    for key, library in LIBRARIES.items():
        files = (HERE / "requirements").glob(f"{library.environment}*.txt")
        pins = "".join(file.read_text("utf-8") for file in files)
        pinned = re.search(rf"^{library.package}(?:\[\w+\])?==(.+)", pins.replace("_", "-"), re.M)
        assert pinned[1] == STORED[key]["version"]


def test_every_wrong_case_is_covered_by_a_finding():
    assert list(surprises(STORED)) == []


def test_each_link_of_the_verdicts_leads_to_a_section_with_its_results():
    anchors = re.findall(r"\(#([\w-]+)\)", page.verdicts())
    names = [anchor.replace("-", "_") for anchor in anchors]
    assert sorted(names) == sorted([*LIBRARIES, *(finding.name for finding in FINDINGS)])
    for anchor, name in zip(anchors, names, strict=True):
        section = MARKDOWN.split(f"{{ #{anchor} }}")[1].split("\n#")[0]
        assert f"<!-- generate: libraries {name} -->" in section
        assert name in LIBRARIES or "**Intended?**" in section
        assert ("Cases passed" if name in LIBRARIES else "```py") in page.part(name)


def test_a_new_difference_and_a_mended_one_are_reported():
    results = copy.deepcopy(STORED)
    results["torchrl"]["subjects"]["torchrl_gae:vectorized"]["wrong"].clear()
    results["sb3"]["subjects"]["sb3_gae:gae"]["wrong"]["new"] = ""
    assert list(surprises(results)) == [
        "torchrl_gae:vectorized: torchrl_lambda_zero no longer shows",
        "sb3_gae:gae: no finding covers new",
    ]


@pytest.mark.parametrize("path", sorted((HERE / "adapters").glob("*_*.py")), ids=lambda p: p.stem)
def test_an_adapter_has_under_30_lines(path):
    assert len(path.read_text("utf-8").splitlines()) < 30
