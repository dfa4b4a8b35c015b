"""Packages a built game with its paks."""
