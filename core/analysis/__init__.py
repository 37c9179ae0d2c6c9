"""Clusters, maps and the shift between corpora."""
