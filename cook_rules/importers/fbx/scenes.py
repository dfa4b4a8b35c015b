"""What the entities of an FBX scene have: meshes, skins, cameras and lights."""

from typing import Any, NamedTuple

import numpy as np

from cook_rules.drafts.matrices import product
from cook_rules.drafts.source import Linker, Sibling, Source
from cook_rules.drafts.vectors import cross, dot, length
from cook_rules.importers.fbx.cameras import CAMERA_TURN, read_camera
from cook_rules.importers.fbx.layout import Layout
from cook_rules.importers.fbx.lights import LIGHT_TURN, read_light
from cook_rules.importers.fbx.skins import Joint, Skinning
from cook_rules.importers.polygons import require_finite
from cook_rules.importers.scenes import attach, parents_first
from pakformat.arrays import Array
from pakformat.schema.scene import Entity, Scene, Skin
from pakformat.schema.scene import Joint as Bind


class MeshPart(NamedTuple):
    sibling: Sibling
    slots: list[int]  # each one's place among the mesh's materials
    skinning: Skinning | None
    morphs: bool


def describe_scene(source: Source, scene: Any, meshes: list[MeshPart]) -> tuple[Scene, Layout]:
    """All but its links."""
    is_root_turned = scene.nodes[scene.root_node].pose["rotation"] != Entity().rotation
    layout = Layout(scene, with_root=is_root_turned or _has_scattered_skin(scene, meshes))
    described, entities = Scene(entities=layout.entities), layout.entities
    skins: dict[object, int] = {}
    for number, place in layout.mesh_places.items():
        node, entity = scene.nodes[number], entities[place]
        mesh = meshes[node.mesh]
        if mesh.morphs and not entity.name and (name := layout.name_of(place)):
            entity.name = f"{name} mesh"  # a clip from another file finds it by name
        if mesh.skinning:
            joints = _joints(layout, node, place, mesh.skinning.joints)
            entity.skin = skins.setdefault(tuple((at, bind.tobytes()) for at, bind in joints), len(skins))
            if entity.skin == len(described.skins):
                described.skins.append(_skin(layout, mesh.skinning.name, joints))
    for number, place in layout.places.items():
        node = scene.nodes[number]
        lens = None if node.camera is None else scene.cameras[node.camera]
        if lens and (camera := read_camera(source, scene, lens, layout.name_of(place))):
            _turned_child(layout, place, CAMERA_TURN).camera = len(described.cameras)
            described.cameras.append(camera)
        if node.light is not None:
            given, child = scene.lights[node.light], _turned_child(layout, place, LIGHT_TURN)
            child.light = len(described.lights)
            child.hidden = number not in layout.shown or not given.cast_light
            described.lights.append(read_light(source, scene, given, layout.name_of(place)))
    return described, layout


def link_scene(
    scene: Any,
    described: Scene,
    layout: Layout,
    meshes: list[MeshPart],
    materials: list[Sibling],
    animations: list[Sibling],
    link: Linker,
) -> Scene:
    for number, place in layout.mesh_places.items():
        node, entity = scene.nodes[number], described.entities[place]
        mesh = meshes[node.mesh]
        attach(entity, link(mesh.sibling, "mesh"))
        if mesh.slots and max(mesh.slots) < len(node.materials):  # instances may wear their own
            entity.materials = [link(materials[node.materials[slot]], "material").uuid for slot in mesh.slots]
    described.animations = [link(animation, "animation").uuid for animation in animations]
    return described


def _has_scattered_skin(scene: Any, meshes: list[MeshPart]) -> bool:
    """glTF wants the joints of a skin under one root."""
    tops: dict[int, int] = {}
    for number, parent in parents_first([scene.root_node], [node.children for node in scene.nodes]).items():
        tops[number] = number if parent in (-1, scene.root_node) else tops[parent]
    for mesh, given in zip(meshes, scene.meshes, strict=True):
        joints = mesh.skinning.joints if mesh.skinning else []
        for instance in given.instances:
            roots = {tops[instance if bone is None else bone] for bone, _ in joints}
            if len(roots) > 1 or scene.root_node in roots:
                return True
    return False


def _joints(layout: Layout, node: Any, place: int, joints: list[Joint]) -> list[tuple[int, Array]]:
    """The entity and the inverse bind matrix of each, for the mesh at `place`."""
    found = []
    for bone, columns in joints:
        bind = np.vstack([np.transpose(columns), (0, 0, 0, 1)]).astype(float)
        if bone is not None and node.is_geometry_transform_helper:
            bind = product(bind, Entity(**node.pose).matrix)
        found.append((place if bone is None else layout.places[bone], bind))
    return found


def _skin(layout: Layout, name: str, joints: list[tuple[int, Array]]) -> Skin:
    places: dict[int, None] = {}
    for place, _ in joints:  # a bone may be bound in two poses, and glTF lists a joint once
        places[layout.add_child(place) if place in places else place] = None
    binds = require_finite(np.array([bind.T.ravel() for _, bind in joints]), "a bind pose")
    return Skin(name, "", list(map(Bind, places, binds.tolist())))


def _turned_child(layout: Layout, parent: int, turn: tuple[float, ...]) -> Entity:
    """It also undoes the scale above it, such as that from the file's units, as cameras and lights are in metres."""
    place = layout.add_child(parent)
    child = layout.entities[place]
    child.rotation = turn
    axes = product(*(layout.entities[at].matrix for at in reversed(layout.lineage(place))))[:3, :3].T
    lengths = length(axes)
    if lengths.min() > 1e-20 and lengths.max() < 1e20:
        mirror = -1 if dot(cross(axes[0], axes[1]), axes[2]) < 0 else 1
        child.scale = tuple(((mirror, 1, 1) / lengths).astype(np.float32).tolist())
    return child
