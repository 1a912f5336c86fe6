"""Calling a function through its own signature, with no adapter."""
