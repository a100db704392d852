"""The installation as a whole: opening it, its campaigns, backups and health."""
