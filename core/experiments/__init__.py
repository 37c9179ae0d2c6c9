"""Runs: their rows, training, scores and predictions."""
