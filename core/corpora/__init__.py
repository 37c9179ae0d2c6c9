"""Reading, importing, splitting, profiling and exporting corpora."""
