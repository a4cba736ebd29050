"""From a citation to its source: a part of the stored text, or the original file."""
