"""Tokens, cleaning, language tags and differences, in any script."""
