"""A second UV set, in which no two triangles overlap. Start at uvs.py."""
