"""The step before the build: fill `docs/generated/` with the proofs' results and the downloads."""

import json
import shutil
from importlib.resources import files

from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

from docs.generators.markup import GENERATED
from nstep.cases.golden import export
from nstep.proofs import prove


def copy_golden_files() -> None:
    """Each file by itself, and all of them in one archive."""
    export(GENERATED / "golden")
    shutil.make_archive(str(GENERATED / "golden"), "zip", GENERATED / "golden")


def copy_math_font() -> None:
    """STIX Two Math, with its copyright notice and licence. Matplotlib ships the licence's text."""
    font = GENERATED / "STIXTwoMath-Regular.ttf"
    font.write_bytes(files("ziamath.fonts").joinpath(font.name).read_bytes())
    notice = TTFont(font)["name"].getDebugName(0)
    text = files("matplotlib").joinpath("mpl-data/fonts/ttf/LICENSE_STIX").read_text("utf-8")
    licence = text[text.index("This Font Software is licensed") :]
    (GENERATED / "STIXTwoMath-LICENSE.txt").write_text(f"{notice}\n\n{licence}", "utf-8")


def run_proofs() -> None:
    """Pages call a claim proved or refuted, so any other verdict stops the build."""
    results = prove()
    if failed := [result.claim.id for result in results if not result.ok]:
        raise SystemExit(f"these claims no longer have their verdict: {', '.join(failed)}")
    records = [
        result.to_json() | {"inputs": result.counterexample and result.counterexample.inputs}
        for result in results
    ]
    (GENERATED / "proofs.json").write_text(json.dumps(records, indent=1))


if __name__ == "__main__":
    shutil.rmtree(GENERATED, ignore_errors=True)
    copy_golden_files()
    copy_math_font()
    run_proofs()
