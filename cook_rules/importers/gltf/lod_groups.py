"""MSFT_lod: a node lists others, which take its place at coarser levels of detail."""

from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.schema import item


def coarser_nodes(root: schema.Root, number: int) -> list[int]:
    levels = root.nodes[number].extension(schema.Lods, "MSFT_lod")
    for level in (listed := levels.ids if levels else []):
        item(root.nodes, level, "node")
    return [level for level in dict.fromkeys(listed) if level != number]


def lod_groups(root: schema.Root) -> list[list[int]]:
    extended = (number for number, node in enumerate(root.nodes) if node.extensions)
    return [[number, *coarser] for number in extended if (coarser := coarser_nodes(root, number))]
