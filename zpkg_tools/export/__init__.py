"""Cooked assets back to files that any viewer opens."""
