"""Plotly figures, for pages and downloads alike."""
