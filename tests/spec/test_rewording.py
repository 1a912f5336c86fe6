"""Comments, layout and the names of a loop's variables can change, and nothing else has to.

Each test changes the specification in a copy of the package, and runs that copy.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nstep
from docs.generators.pseudocode import loop_of, steps_of
from nstep.cases.golden import golden_cases
from nstep.faults.catalogue import FAULTS
from nstep.faults.suspects import of_fault
from nstep.spec import ALGORITHMS

ROOT = Path(__file__).parents[2]
RENAMED = {"h": "horizon", "G": "target", "tau": "then", "T": "end", "t": "now", "terminal": "over"}


def answers():
    """What each algorithm and each of its faults makes of one case, and the steps of its loop."""
    cases, found = {case.id: case for case in golden_cases()}, {}
    for id, algorithm in ALGORITHMS.items():
        given = cases[f"returns/{id}/paper-truncated"].input
        found[id] = [step.words for step in steps_of(loop_of(algorithm))]
        for fault in FAULTS.values():
            if id in fault.algorithms and fault.edits and fault.levels != ("agent",):
                found[f"{id}/{fault.id}"] = of_fault(fault, id).output("returns", given)
    found["all apply"] = [fault.id for fault in FAULTS.values() if fault.spec]
    return found


def run_copy(folder, change, code):
    shutil.copytree(Path(nstep.__file__).parent, folder / "nstep")
    for file in (folder / "nstep" / "spec").rglob("*.py"):
        file.write_text(change(file, file.read_text("utf-8")), "utf-8")
    paths = os.pathsep.join([str(folder), str(ROOT), *sys.path])
    command, environment = [sys.executable, "-c", code], os.environ | {"PYTHONPATH": paths}
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")


def renamed(text, names):
    """With other names for the variables of the loops. Comments keep theirs."""
    lines = text.encode().splitlines(keepends=True)
    loops = [
        node
        for node in ast.parse(text).body
        if isinstance(node, ast.FunctionDef) and re.search("(^|_)n_step_|_loop$", node.name)
    ]
    found = [n for loop in loops for n in ast.walk(loop) if getattr(n, "id", None) in names]
    for node in sorted(found, key=lambda node: -node.col_offset):
        line, new = lines[node.lineno - 1], names[node.id].encode()
        lines[node.lineno - 1] = line[: node.col_offset] + new + line[node.end_col_offset :]
    return b"".join(lines).decode()


def reworded(file, text):
    """Renamed, broken into short lines, and with a comment at the end of every statement."""
    text = text if file.parent.name == "streams" else renamed(text, RENAMED)
    text = re.sub(r"(?m)^( +[^#\n]* [+*]?= )([^#\n\"]*[\w\]])$", r"\1(\n  \2\n)", text)
    statements = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt))
    ends = {s.end_lineno for s in statements}
    lines = enumerate(text.splitlines(), start=1)
    return "".join(line + "  # G = R[h], tau >= 0" * (n in ends) + "\n" for n, line in lines)


def test_faults_tracing_and_pseudocode_outlast_comments_layout_and_renames(tmp_path):
    code = f"import json, {__name__.rpartition('.')[2]} as t; print(json.dumps(t.answers()))"
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r}); {code}"
    result = run_copy(tmp_path, reworded, code)
    assert "target += (\n" in (tmp_path / "nstep/spec/boxes/td.py").read_text("utf-8")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == answers()


def test_a_loop_that_loses_a_traced_variable_says_which(tmp_path):
    def without_G(file, text):
        if file.parts[-2:] != ("boxes", "td.py"):
            return text
        return renamed(text, {"G": "total"}).replace("alpha * (total", "alpha * (0 + total")

    code = (
        "import nstep; from nstep.cases.golden import golden_cases as cases\n"
        "case = next(case for case in cases() if case.id == 'updates/td/paper-n3')\n"
        "nstep.solve(case.model_dump())"
    )
    message = "n_step_td writes to its table with no variable `G`"
    assert message in run_copy(tmp_path, without_G, code).stderr
