"""Logs and tables as people print and save them."""
