"""Raw geometry to GPU-ready meshes."""
