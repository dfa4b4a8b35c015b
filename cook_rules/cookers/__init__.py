"""Plain data to payload bytes, one module or package a kind."""
