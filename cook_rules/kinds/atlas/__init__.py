"""An atlas's table. Its importer makes the payload, and its pages are textures."""

from cook_rules.kinds.kind import Kind

KIND = Kind(name="atlas", plural="textures", goes_with="texture", is_gathered=True)
