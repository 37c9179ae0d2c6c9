"""The tables and curves of the two papers, done again."""
