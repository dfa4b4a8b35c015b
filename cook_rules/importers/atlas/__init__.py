"""Sprite atlases. The graph calls `settings`, `sequences`, `layout` and `packer`, so those import no numpy or Pillow."""
