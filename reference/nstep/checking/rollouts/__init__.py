"""Judging the advantages or targets that a training loop has computed for a real rollout."""
