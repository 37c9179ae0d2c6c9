"""One file for each screen, in the order of the loop."""
