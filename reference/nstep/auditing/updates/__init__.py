"""Judging each update of a run on the table as it then stood."""
