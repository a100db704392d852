"""The nouns and their rules. Nothing here knows the database or the web."""
