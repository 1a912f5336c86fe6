"""Audits: replaying a run through the specification and comparing the table that it ended with.

`runs` audits a recorded environment and `logs` a printed log. Both build a `Subject`, which
`verdict` judges.
"""
