import json

import pytest

from nstep.errors import InputError
from nstep.notebooks import source_of


def write_notebook(path, *cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    path.write_text(json.dumps({"cells": [{"cell_type": "markdown", "source": "x = 0"}, *code]}))
    return path


def test_a_notebook_runs_without_its_magics(tmp_path):
    cells = [
        "%matplotlib inline\n!pip install \\\n  gym\nx = 7",
        "%%time\nif x:\n    !ls\n    files = !ls\n    %time y = x + 1\nlen?",
        "%%bash\nx=1",
        "def unfinished(:",
        "z = (x\n%y)",
    ]
    names = {}
    exec(source_of(write_notebook(tmp_path / "a.ipynb", *cells)), names)
    assert (names["x"], names["y"], names["z"]) == (7, 8, 7)


def test_a_script_is_decoded_as_python_does(tmp_path):
    (tmp_path / "a.py").write_bytes("γ = 1\r\n".encode("utf-8-sig"))
    assert source_of(tmp_path / "a.py") == "γ = 1\n"


@pytest.mark.parametrize("text", ["x = 1", "[]", "{}"])
def test_another_file_is_refused(tmp_path, text):
    (tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(InputError, match="as a Jupyter notebook"):
        source_of(tmp_path / "a.ipynb")
