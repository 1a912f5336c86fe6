"""Audits: judging a run that someone else's code made.

`recorded_runs`, `scripts` and `logged_runs` are the three ways in. Where each update was seen,
`updates` judges them one by one. Otherwise `final_table` replays the run.
"""
