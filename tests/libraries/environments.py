"""The libraries' own virtual environments, apart from the project's."""

import subprocess
import venv
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def install(directory, name):
    """Make the environment, or bring it to the pinned versions, and return its Python."""
    python = directory / name / "bin" / "python"
    if not (python.parent / "pip").exists():
        venv.create(directory / name, with_pip=True)
    pip = [python, "-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check"]
    whole, bare = (HERE / "requirements" / f"{name}{end}.txt" for end in ("", "-no-deps"))
    also = ["-r", bare] if bare.exists() else []
    for arguments in ["-r", whole], ["--no-deps", *also, "-e", ROOT]:
        if subprocess.run([*pip, *arguments]).returncode:
            raise SystemExit(f"pip could not install {arguments[-1]}; the results are unchanged")
    return python


def output(python, *arguments, stdin=None):
    """What that Python prints. Its stderr, which is full of warnings, shows only if it fails."""
    run = subprocess.run([python, *arguments], input=stdin, capture_output=True, encoding="utf-8")
    if run.returncode:
        raise SystemExit(f"{python} {' '.join(map(str, arguments))} failed:\n{run.stderr}")
    return run.stdout


def installed_version(python, package):
    """The version that is really there."""
    code = f"from importlib.metadata import version; print(version({package!r}))"
    return output(python, "-c", code).strip()
