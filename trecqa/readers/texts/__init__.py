"""Text files with a notation of their own."""
