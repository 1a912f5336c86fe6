"""`nstep golden`: the golden files themselves."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Copy out or regenerate the golden files.", no_args_is_help=True)

Directory = Annotated[Path, typer.Argument(file_okay=False, help="Where the files go.")]


@app.command()
def export(directory: Directory) -> None:
    """Copy the golden files and their JSON Schema."""
    from nstep.cases import golden

    typer.echo(f"Copied {golden.export(directory)} files to {directory}")


@app.command()
def generate(directory: Directory) -> None:
    """Compute the golden files afresh from the specification, replacing any that are there."""
    from nstep.cases.generation.files import generate_files

    files = dict(generate_files())
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text.encode())
    typer.echo(f"Wrote {len(files)} files to {directory}")


@app.command()
def matrix(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="The JSON to write.")],
) -> None:
    """Run every known fault on the golden cases, and write which cases expose it."""
    from nstep.cases.file_text import layout
    from nstep.cases.golden import golden_cases
    from nstep.faults.matrix import compute_matrix

    file.write_bytes((layout(compute_matrix(golden_cases())) + "\n").encode())
    typer.echo(f"Wrote {file}")
