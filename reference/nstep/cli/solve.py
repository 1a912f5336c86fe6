"""`nstep solve`."""

import sys


def solve() -> None:
    """Answer requests with the reference: one JSON object a line in, one a line out."""
    from nstep.cases import protocol

    protocol.serve(sys.stdin.buffer, sys.stdout)
