"""Experiments on the compiled specification. Each module has its `Settings` and a `run`."""

from nstep.experiments.running import NAMES, load, run

__all__ = ["NAMES", "load", "run"]
