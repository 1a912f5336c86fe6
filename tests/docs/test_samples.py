"""Every sample of the README and the site runs, and prints what its page shows."""

import shutil
import sys

import pytest

from tests.docs.samples import ROOT, read_samples, run_samples

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_runs():
    """A run of each page without its marked blocks, and one for each kind of mark that it has."""
    for path in PAGES:
        page, markdown = path.relative_to(ROOT).as_posix(), path.read_text()
        if "```" not in markdown:
            continue
        try:
            kinds = {sample.marks for sample in read_samples(markdown)}
        except AssertionError:  # The page's own test reports it, and the other pages still run.
            kinds = {frozenset()}
        for marks in sorted(kinds, key=sorted):
            slow = [pytest.mark.slow] if "slow" in marks else []
            yield pytest.param(page, marks, marks=slow, id="-".join([page, *sorted(marks)]))


@pytest.fixture
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.mark.parametrize(("page", "marks"), list(page_runs()))
def test_page(page, marks, empty_directory):
    if "node" in marks and not shutil.which("node"):
        pytest.skip(f"Node isn't installed: the JavaScript samples of {page} weren't run")
    if page == "README.md":  # It is read in a clone. The site's pages get an empty folder.
        shutil.copytree(ROOT / "docs/examples", empty_directory / "docs/examples")
    samples = read_samples((ROOT / page).read_text())
    run_samples([sample for sample in samples if sample.marks <= marks], page)


@pytest.mark.parametrize(
    ("markdown", "complaint"),
    [
        ("```pycon\n>>> 1 + 1\n3\n```", "Expected"),
        ("```pycon\n1 + 1\n```", "needs a line"),
        ("```console\n$ echo one\ntwo\n```", "printed"),
        ("```console\n$ echo one\n```", "printed"),
        ("```console\n$ false\n```", "exited with 1"),
        ("```console\n$ true\n$ echo $?\n1\n```", "printed"),
        ("```console\necho one\n```", "starts with"),
        ("```sh\necho one\n```", "no test would run"),
        ("<!-- sample: quick -->\n```console\n$ true\n```", "the marks are"),
        ("!!! note\n\n    ```pycon\n    >>> 1\n    2\n    ```", "Expected"),
    ],
)
def test_a_wrong_sample_fails(markdown, complaint, empty_directory):
    with pytest.raises(AssertionError, match=complaint):
        run_samples(read_samples(markdown), "page.md")


def test_samples_share_files_names_and_the_exit_status(empty_directory):
    markdown = """
```python title="two.py"
TWO = 2
```
```python
from two import TWO
```
```pycon
>>> from pathlib import Path
>>> _ = Path("out.txt").write_text(f"{TWO} and more")
```
```console
$ cat out.txt \\
    && exit 3
2 ...
$ echo $?
3
```
"""
    run_samples(read_samples(markdown), "page.md")
    assert (empty_directory / "out.txt").read_text() == "2 and more"
