"""From laboratory list to active model, and whether that model still holds."""
