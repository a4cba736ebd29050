"""What Whoosh needs to read the arrays: a codec, a schema and tables of contents."""
