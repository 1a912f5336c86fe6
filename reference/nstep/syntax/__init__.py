"""The specification's source as syntax trees: for faults, for tracing and for the site."""
