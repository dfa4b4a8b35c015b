"""Writes, checks and patches whole paks."""
