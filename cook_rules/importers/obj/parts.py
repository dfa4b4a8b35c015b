"""An OBJ gives a scene, a mesh for each object or group, and its materials."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from cook_rules.drafts.mesh import MeshDraft
from cook_rules.drafts.source import Linker, Part, Sibling, Source
from cook_rules.importers.models.model import Model
from cook_rules.importers.models.steps import ready_parts
from cook_rules.importers.obj.geometry import Piece, split
from cook_rules.importers.obj.libraries import Libraries
from cook_rules.importers.obj.materials import build_material, derived_parts
from cook_rules.importers.obj.parse import Document, Group, parse
from cook_rules.importers.scenes import attach
from cook_rules.importers.settings import ImportSettings
from cook_rules.parsing.paths import UniqueNames
from pakformat.schema.scene import Entity, Scene


def read(source: Source, settings: ImportSettings) -> list[Part]:
    document = parse(source.chunks(), source.warn)
    libraries = Libraries(source, document.libraries)
    groups: dict[int, list[Piece]] = {}
    for piece in split(document, source.warn):
        groups.setdefault(piece.group, []).append(piece)
    if not groups:
        source.warn("it has no faces, so its scene is empty; check the export")
    names = _mesh_names(document.groups, groups)
    parts = _parts(source, document, libraries, groups, names)
    return ready_parts(Model(source, parts, list(names.values())), settings)


def _parts(
    source: Source,
    document: Document,
    libraries: Libraries,
    groups: dict[int, list[Piece]],
    names: dict[int, str],
) -> Iterator[Part]:
    unique = UniqueNames()
    materials: dict[int, Sibling] = {}
    for piece in (piece for pieces in groups.values() for piece in pieces if piece.material):
        name = document.materials[piece.material]
        definition = libraries.find(name)
        if definition and definition.maps and piece.primitive.topology == "triangles":
            piece.primitive.check_uvs([0], names[piece.group], name, source.warn)
        if definition and ("normal" in definition.maps or "bump" in definition.maps):
            piece.primitive.normal_map_uv = 0
        if piece.material not in materials:
            materials[piece.material] = Sibling(unique("material", name))
            textures = derived_parts(name, definition, unique)
            derived = {line: Sibling(part.name) for line, part in textures.items()}
            yield Part(
                "material",
                materials[piece.material].name,
                partial(build_material, name, definition, derived),
            )
            yield from textures.values()
    # A mesh with its group's own name chooses first, so that a made-up name never takes its UUID.
    by_claim = sorted(names, key=lambda group: names[group] != (document.groups[group].name or "default"))
    meshes = {group: Sibling(unique("mesh", names[group])) for group in by_claim}
    for group in names:
        yield Part("mesh", meshes[group].name, partial(_mesh, groups[group], materials))

    def build_scene(link: Linker) -> Scene:
        scene = Scene()
        for number, (group, name) in enumerate(names.items()):
            scene.entities.append(Entity(name, node=number))
            attach(scene.entities[-1], link(meshes[group], "mesh"))
        return scene

    yield Part("scene", "", build_scene)


def _mesh_names(groups: list[Group], used: Collection[int]) -> dict[int, str]:
    """In the order that names first appear. Where objects share a group's name, theirs tell them apart."""
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(group.name for group in groups))}
    sharers = Counter(groups[number].name for number in used)
    sizes = Counter(groups[number].object_name for number in used)
    names = {}
    for number in sorted(used, key=lambda number: (ranks[groups[number].name], number)):
        owner, name = groups[number]
        if sharers[name] > 1 and owner not in ("", name):
            name = owner if sizes[owner] == 1 else f"{owner}/{name}"
        names[number] = name or "default"
    return names


def _mesh(pieces: list[Piece], materials: dict[int, Sibling], link: Linker) -> MeshDraft:
    worn = dict.fromkeys(piece.material for piece in pieces if piece.material)
    slots = {material: slot for slot, material in enumerate(worn)}
    for material in slots:
        link(materials[material], "material")
    for piece in pieces:
        piece.primitive.material_slot = slots.get(piece.material, -1)
    return MeshDraft([piece.primitive for piece in pieces])
