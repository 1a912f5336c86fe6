"""Claims about the specification, and what proves or refutes them."""

from nstep.proofs.catalogue import CLAIMS
from nstep.proofs.claim import Claim, Counterexample, Result
from nstep.proofs.claims.family import FAMILY, Member
from nstep.proofs.formula import Comparison, SymbolicEpisode, compare_formula
from nstep.proofs.proving import prove

__all__ = [
    "CLAIMS",
    "FAMILY",
    "Claim",
    "Comparison",
    "Counterexample",
    "Member",
    "Result",
    "SymbolicEpisode",
    "compare_formula",
    "prove",
]
