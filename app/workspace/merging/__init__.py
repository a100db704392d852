"""Two pits, one site: merging a backup, and settling what the two sides disagreed on."""
