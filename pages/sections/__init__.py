"""The tabs of the larger pages."""
