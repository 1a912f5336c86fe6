"""Writing the files of a result: all of them or none, and never over a file of the user's."""

import csv
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nstep.errors import InputError


@contextmanager
def staged(directory: Path, result: str, expected: Iterable[str]) -> Iterator[Path]:
    """A folder to write in. Its files move to `directory` only if the block runs to its end.

    They replace all the files of the last `result` of that name. A hidden receipt lists those with
    their checksums, so a file that anyone else wrote or changed is left alone. If such a file has
    a name that is needed, nothing is written. The `expected` names are checked before the block.
    """
    receipt = directory / f".{result}.sha256"
    _refuse_to_replace(expected, receipt, _own_files(receipt))
    with _created(directory), TemporaryDirectory(prefix=".nstep-", dir=directory) as staging:
        yield Path(staging)
        files, old = sorted(Path(staging).iterdir()), _own_files(receipt)
        _refuse_to_replace((file.name for file in files), receipt, old)
        new_receipt = Path(staging, receipt.name)
        new_receipt.write_text("".join(f"{_checksum(f)}  {f.name}\n" for f in files), "utf-8")
        for file in old:
            file.unlink()
        for file in (new_receipt, *files):
            file.replace(directory / file.name)


def write_csv(path: Path, header: Iterable[str], rows: Iterable[Sequence[Any]]) -> None:
    """A float is written in full, and None as an empty cell."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def _own_files(receipt: Path) -> list[Path]:
    """The files beside the receipt that are still as it lists them."""
    if not receipt.is_file():
        return []
    lines = (line.partition("  ") for line in receipt.read_text("utf-8", "replace").splitlines())
    checksums = {name: checksum for checksum, _, name in lines}
    listed = (file for file in receipt.parent.iterdir() if file.name in checksums)
    return [file for file in listed if file.is_file() and _checksum(file) == checksums[file.name]]


def _refuse_to_replace(names: Iterable[str], receipt: Path, own: list[Path]) -> None:
    for file in map(receipt.with_name, names):
        if (file.exists() or file.is_symlink()) and file not in own:
            raise InputError(
                f"{file} would be lost: nstep has no record of writing it, or it has changed "
                "since. Move it away, or choose another folder with --out"
            )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _created(directory: Path) -> Iterator[None]:
    """Make the folder and its parents, and remove those of them that stay empty."""
    missing = [folder for folder in (directory, *directory.parents) if not folder.exists()]
    try:
        directory.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        with suppress(OSError):
            for folder in missing:
                folder.rmdir()
