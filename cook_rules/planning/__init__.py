"""Files to a graph of assets with keys. Nothing here imports numpy or Pillow."""
