"""Everything that changes a collection: walking, parsing, reconciling, committing, tagging and checking."""
