"""Adding another database to this one. docs/merging.md states the rules."""
