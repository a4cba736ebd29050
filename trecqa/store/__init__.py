"""The SQLite file: its schema, its migrations and its queries."""
