"""Makes authored levels of detail into one mesh. Start at step.py."""
