"""PDF: from drawn characters to lines, and from lines to blocks."""
