"""Schema 0002, and how the rows of 0001 become its own. Frozen once it is released."""
