"""Word processors' files, slides and books."""
