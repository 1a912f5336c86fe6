import pytest

from nstep.syntax.definitions import spec_sources
from tests.docs.samples import ROOT


@pytest.mark.slow
def test_only_equivalent_mutants_survive_the_golden_files():
    from tests.mutation.mutants import equivalent_mutants, run  # Needs the `dev` extra.

    total, survivors = run()
    assert sorted(survivors) == sorted(equivalent_mutants())
    row = f"| {total:,} | {total - len(survivors):,} | {len(survivors):,} | 0 |"
    assert row in (ROOT / "docs/reference/strength.md").read_text()


def test_a_mutant_has_the_same_name_whatever_the_layout():
    pytest.importorskip("cosmic_ray")
    from tests.mutation.mutants import Mutant

    text = spec_sources()["boxes/td.py"]
    for wrong in ("tau = t - n + 2", "tau = (t-n  # Why?\n+ 2)"):
        mutant = Mutant("boxes/td.py", text.replace("tau = t - n + 1", wrong))
        assert str(mutant) == "n_step_td: tau = t - n + 2"
