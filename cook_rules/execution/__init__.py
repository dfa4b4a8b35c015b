"""Runs scans and cooks in worker processes or on a cluster."""
