"""The claims, one file for each topic."""
