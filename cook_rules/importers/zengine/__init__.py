"""ZEngine's own meshes, materials and scenes."""
