"""glTF scenes: nodes, skins, cameras, lights and instances."""

from functools import cache

import numpy as np

from cook_rules.drafts.source import Linker
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.draco import decode_draco
from cook_rules.importers.gltf.meshes import drawn_primitives
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.variants import declared_variants, materials_by_variant
from cook_rules.importers.scenes import attach, parents_first, place_node, unit_quaternion
from cook_rules.parsing.text import encode_json
from pakformat.arrays import Array
from pakformat.schema.scene import Camera, Entity, Joint, Light, Scene, Skin, Swap

_INSTANCE_COLUMNS = {"TRANSLATION": slice(0, 3), "ROTATION": slice(3, 7), "SCALE": slice(7, 10)}


def scene_nodes(document: Document, roots: list[int]) -> dict[int, int]:
    """The scene's nodes and their parents. A skeleton that it uses but does not list comes along."""
    nodes, parents = document.root.nodes, document.parents
    children = [node.children for node in nodes]
    for root in roots:
        item(nodes, root, "node")
    found = parents_first(roots, children)
    skins = {nodes[number].skin for number in found}
    for skin in sorted(number for number in skins if number is not None):
        for joint in item(document.root.skins, skin, "skin").joints:
            item(nodes, joint, "node")
            if joint not in found:
                for _ in nodes:  # bounded, as the ancestors may loop
                    if joint not in parents:
                        break
                    joint = parents[joint]
                found = found | parents_first([joint], children)
    return found


def build_scene(document: Document, given: schema.Scene, link: Linker) -> Scene:
    root = document.root
    nodes = scene_nodes(document, given.nodes)
    document.budget.spend(256 * len(nodes), "the scenes' nodes")
    places = {node: place for place, node in enumerate(nodes)}
    scene = Scene(given.name or "", encode_json(root.extras if given.extras is None else given.extras))
    if encode_json(root.extras) not in ("", scene.extras):
        document.source.warn("its top-level extras are lost, as a scene has its own; move them to the scene")
    lights = (root.extension(schema.Lights, "KHR_lights_punctual") or schema.Lights()).lights
    scene.cameras = [_camera(camera) for camera in root.cameras]
    scene.lights = [_light(light) for light in lights]
    skins: dict[int, int] = {}
    skinned: dict[tuple[int | None, int], schema.Node] = {}
    for number, parent in nodes.items():
        node = root.nodes[number]
        entity = Entity(node.name or "", encode_json(node.extras), places.get(parent, -1), number)
        if node.matrix is None:
            entity.translation, entity.scale = node.translation, node.scale
            entity.rotation = unit_quaternion(node.rotation)
        else:
            place_node(entity, node.matrix, document.source.warn)
        if node.mesh is not None:
            attach(entity, link(item(document.meshes, node.mesh, "mesh"), "mesh"))
            entity.weights = tuple(node.weights)
        if node.skin is not None:
            skinned[node.mesh, node.skin] = node
            entity.skin = skins.setdefault(node.skin, len(skins))
        if node.camera is not None:
            item(root.cameras, node.camera, "camera")
            entity.camera = node.camera
        if light := node.extension(schema.NodeLight, "KHR_lights_punctual"):
            item(lights, light.light, "light")
            entity.light = light.light
        if instancing := node.extension(schema.Instancing, "EXT_mesh_gpu_instancing"):
            entity.instances = _instances(document, instancing)
        if visibility := node.extension(schema.Visibility, "KHR_node_visibility"):
            entity.hidden = not visibility.visible
        scene.entities.append(entity)
    for node in skinned.values():
        _check_joints(document, node)
    _add_variants(document, scene, link)
    scene.skins = [_skin(document, root.skins[number], places) for number in skins]
    for animation, name in zip(root.animations, document.animations, strict=True):
        if any(channel.target.node in nodes for channel in animation.channels):
            scene.animations.append(link(name, "animation").uuid)
    return scene


def _add_variants(document: Document, scene: Scene, link: Linker) -> None:
    scene.variants = declared_variants(document)

    @cache
    def swaps_of(mesh: int) -> list[tuple[int, int, int]]:
        return [
            (variant, number, material)
            for number, primitive in enumerate(drawn_primitives(document, document.root.meshes[mesh]))
            for variant, material in materials_by_variant(document, primitive).items()
        ]

    for number, entity in enumerate(scene.entities):
        mesh = document.root.nodes[entity.node].mesh
        for variant, primitive, material in () if mesh is None else swaps_of(mesh):
            document.budget.spend(256, "its variants")
            swap = Swap(number, primitive, link(document.materials[material], "material").uuid)
            item(scene.variants, variant, "variant").swaps.append(swap)


def _check_joints(document: Document, node: schema.Node) -> None:
    """A joint index past the skin would make the game read past its matrices."""
    count = len(item(document.root.skins, node.skin or 0, "skin").joints)
    for primitive in document.root.meshes[node.mesh].primitives if node.mesh is not None else ():
        draco = primitive.extension(schema.Draco, "KHR_draco_mesh_compression")
        unpacked = decode_draco(document, primitive, draco)[0] if draco else {}
        for name, index in primitive.attributes.items():
            weights = name.replace("JOINTS", "WEIGHTS")
            if name.startswith("JOINTS_") and weights in primitive.attributes:
                joints = unpacked.get(name, document.integers(index, 4))
                shares = unpacked.get(weights, document.floats(primitive.attributes[weights], 4))
                if joints.shape == shares.shape and joints[shares > 0].max(initial=0) >= count:
                    raise broken(f"mesh {node.mesh} uses a joint that skin {node.skin} does not have")


def _skin(document: Document, given: schema.Skin, places: dict[int, int]) -> Skin:
    count = len(given.joints)
    binds = np.tile(np.eye(4, dtype=np.float32).ravel(), (count, 1))
    if given.inverse_bind_matrices is not None:
        binds = document.floats(given.inverse_bind_matrices, 16)[:count]
    if len(binds) < count or not all(joint in places for joint in given.joints):
        raise broken(f"the skin {given.name or ''!r} lacks a joint or its inverse bind matrix")
    skeleton = -1 if given.skeleton is None else places.get(given.skeleton, -1)
    joints = [Joint(places[node], bind) for node, bind in zip(given.joints, binds.tolist(), strict=True)]
    return Skin(given.name or "", encode_json(given.extras), joints, skeleton)


def _camera(given: schema.Camera) -> Camera:
    labels = (given.name or "", encode_json(given.extras))
    if lens := given.perspective:
        return Camera(*labels, "perspective", lens.aspect_ratio, lens.yfov, lens.znear, lens.zfar)
    if box := given.orthographic:
        return Camera(*labels, "orthographic", box.xmag, box.ymag, box.znear, box.zfar)
    raise broken("a camera has no projection")


def _light(given: schema.Light) -> Light:
    shape = (given.intensity, given.range, given.spot.inner_cone_angle, given.spot.outer_cone_angle)
    return Light(given.name or "", encode_json(given.extras), given.type, given.color, *shape)


def _instances(document: Document, instancing: schema.Instancing) -> Array | None:
    columns = {}
    for name, index in instancing.attributes.items():
        if name in _INSTANCE_COLUMNS:
            columns[name] = document.floats(index, 4 if name == "ROTATION" else 3)
        else:
            document.source.warn(f"the instance attribute {name} is not cooked; export without it")
    if len({len(values) for values in columns.values()}) > 1:
        raise broken("its instance attributes have different counts")
    if not columns:
        return None
    count = len(next(iter(columns.values())))
    document.budget.spend(40 * count, "its instances")
    rows = np.tile(np.array([0, 0, 0, 0, 0, 0, 1, 1, 1, 1], np.float32), (count, 1))
    for name, values in columns.items():
        rows[:, _INSTANCE_COLUMNS[name]] = values
    return rows
