"""Known faults, each a small declared change to the specification or to its input."""
