"""Rebuild the tables of docs/accuracy.md."""
