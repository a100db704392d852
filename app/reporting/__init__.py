"""Looking at what is stored, and writing it out."""
