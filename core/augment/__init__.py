"""Augmenters and translators."""
