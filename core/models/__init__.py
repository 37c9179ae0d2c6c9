"""The encoder with its cache, and the classifiers."""
