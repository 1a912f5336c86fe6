"""Seeing what a run does: its steps, and how the tables that its code holds change between them."""
