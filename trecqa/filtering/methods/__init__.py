"""One file for each filtering method."""
