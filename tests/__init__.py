"""A regular package, so that a stray `tests` module of a dependency cannot hide it."""
