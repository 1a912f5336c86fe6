import pytest


@pytest.mark.slow
def test_the_proofs_alone_catch_a_seeded_sample_of_mutants():
    from tests.mutation.proofs import run  # Needs the `dev` extra.

    total, survivors = run(share=0.1)
    assert total > 250
    assert len(survivors) <= 0.05 * total, survivors
