"""Long work in the background: its kinds, and the worker that runs them."""
