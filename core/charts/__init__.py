"""Plotly figures, shared by the screens and the reports."""
