"""glTF scenes: nodes, skins, cameras, lights and instances."""

from functools import cache

import numpy as np

from cook_rules.drafts.source import Linker
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.lod_groups import coarser_nodes
from cook_rules.importers.gltf.meshes import drawn_primitives, joints_in_use, target_count
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.transforms import node_entities
from cook_rules.importers.gltf.variants import declared_variants, materials_by_variant
from cook_rules.importers.scenes import attach, parents_first
from cook_rules.parsing.text import encode_json
from pakformat.arrays import Array
from pakformat.schema.scene import Camera, Joint, Light, Scene, Skin, Swap

_INSTANCE_COLUMNS = {"TRANSLATION": slice(0, 3), "ROTATION": slice(3, 7), "SCALE": slice(7, 10)}


def scene_nodes(document: Document, roots: list[int]) -> dict[int, int]:
    """The scene's nodes and their parents. Coarser levels, and a skeleton that it uses but does not list, come along."""
    nodes, parents = document.root.nodes, document.parents
    children = [node.children for node in nodes]
    for root in roots:
        item(nodes, root, "node")
    found = parents_first(_outermost(roots, parents), children)
    pending = [number for number in found if nodes[number].extensions]
    for finest in pending:
        for level in coarser_nodes(document.root, finest):
            if level not in found:
                beside = parents_first([level], children) | {level: found[finest]}
                added = {number: parent for number, parent in beside.items() if number not in found}
                found |= added
                pending += added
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


def _outermost(listed: list[int], parents: dict[int, int]) -> list[int]:
    """Some exporters list a node twice, or every node, where glTF wants only the roots."""
    is_covered = dict.fromkeys(listed, True)  # whether a node is listed, or beneath one that is

    def covers(node: int | None) -> bool:
        trail = []
        while node is not None and node not in is_covered:
            trail.append(node)
            node = parents.get(node)
        is_covered.update(dict.fromkeys(trail, answer := node is not None and is_covered[node]))
        return answer

    return [node for node in dict.fromkeys(listed) if not covers(parents.get(node))]


def _extras(document: Document, given: schema.Scene) -> str:
    """The file's and the scene's own, as one object."""
    shared, own = document.root.extras, given.extras
    if not (encode_json(shared) and encode_json(own)) or shared == own:
        return encode_json(own) or encode_json(shared)
    are_objects = isinstance(shared, dict) and isinstance(own, dict)
    if not are_objects or any(own.get(key, value) != value for key, value in shared.items()):
        document.source.warn("some top-level extras are lost, as a scene's own take their place; rename them")
    return encode_json(shared | own if are_objects else own)


def build_scene(document: Document, given: schema.Scene, link: Linker) -> Scene:
    root = document.root
    nodes = scene_nodes(document, given.nodes)
    document.budget.spend(256 * len(nodes), "the scenes' nodes")
    places: dict[int, int] = {}
    scene = Scene(given.name or "", _extras(document, given))
    lights = (root.extension(schema.Lights, "KHR_lights_punctual") or schema.Lights()).lights
    scene.cameras = [_camera(camera) for camera in root.cameras]
    scene.lights = [_light(light) for light in lights]
    skins: dict[int, int] = {}
    skinned: dict[int, set[int | None]] = {}  # the meshes of each skin
    for number, parent in nodes.items():
        node = root.nodes[number]
        entities, is_exact = node_entities(document, number)
        if not is_exact:
            document.source.warn(
                f"the node {node.name or number!r} is sheared, which is lost; apply its transform"
            )
        place = places.get(parent, -1)
        for entity in entities:
            entity.parent, place = place, len(scene.entities)
            scene.entities.append(entity)
        places[number], entity = place, entities[-1]
        entity.name, entity.extras = node.name or "", encode_json(node.extras)
        if node.mesh is not None:
            attach(entity, link(item(document.meshes, node.mesh, "mesh"), "mesh"))
            count = target_count(document, node) if node.weights else 0
            entity.weights = (*node.weights, *[0.0] * count)[:count]
        if node.skin is not None and root.skins[node.skin].joints:
            skinned.setdefault(node.skin, set()).add(node.mesh)
            entity.skin = skins.setdefault(node.skin, len(skins))
        if node.camera is not None:
            item(root.cameras, node.camera, "camera")
            entity.camera = node.camera
        if (light := node.extension(schema.NodeLight, "KHR_lights_punctual")) and light.light is not None:
            item(lights, light.light, "light")
            entity.light = light.light
        if instancing := node.extension(schema.Instancing, "EXT_mesh_gpu_instancing"):
            entity.instances = _instances(document, instancing)
        if visibility := node.extension(schema.Visibility, "KHR_node_visibility"):
            entity.hidden = not visibility.visible
    _add_variants(document, scene, places, link)
    scene.skins = [_skin(document, number, skinned[number], places) for number in skins]
    for animation, name in zip(root.animations, document.animations, strict=True):
        if any(channel.target.node in nodes for channel in animation.channels):
            scene.animations.append(link(name, "animation").uuid)
    return scene


def _add_variants(document: Document, scene: Scene, places: dict[int, int], link: Linker) -> None:
    scene.variants = declared_variants(document)

    @cache
    def swaps_of(mesh: int) -> list[tuple[int, int, int]]:
        return [
            (variant, number, material)
            for number, primitive in enumerate(drawn_primitives(document, document.root.meshes[mesh]))
            for variant, material in materials_by_variant(document, primitive).items()
        ]

    for node, place in places.items():
        mesh = document.root.nodes[node].mesh
        for variant, primitive, material in () if mesh is None else swaps_of(mesh):
            document.budget.spend(256, "its variants")
            swap = Swap(place, primitive, link(document.materials[material], "material").uuid)
            item(scene.variants, variant, "variant").swaps.append(swap)


def _skin(document: Document, number: int, meshes: set[int | None], places: dict[int, int]) -> Skin:
    given, used = document.root.skins[number], set[int]()
    count = len(given.joints)
    for mesh in sorted(mesh for mesh in meshes if mesh is not None):
        used |= joints_in_use(document, document.root.meshes[mesh])
        if max(used, default=0) >= count:  # the game would read past its matrices
            raise broken(f"mesh {mesh} uses a joint that skin {number} does not have")
    binds = np.tile(np.eye(4, dtype=np.float32).ravel(), (count, 1))
    sound = list(range(count))
    if given.inverse_bind_matrices is not None:  # that of a joint which moves no vertex does not matter
        written = document.unchecked_floats(given.inverse_bind_matrices, 16)[:count]
        sound = np.flatnonzero(np.isfinite(written).all(1)).tolist()
        binds[sound] = written[sound]
    if not used.issubset(sound) or not all(joint in places for joint in given.joints):
        raise broken(f"the skin {given.name or ''!r} lacks a joint, or a finite inverse bind matrix for one")
    skeleton = -1 if given.skeleton is None else places.get(given.skeleton, -1)
    joints = [Joint(places[node], bind) for node, bind in zip(given.joints, binds.tolist(), strict=True)]
    return Skin(given.name or "", encode_json(given.extras), joints, skeleton)


def _camera(given: schema.Camera) -> Camera:
    labels = (given.name or "", encode_json(given.extras))
    if (lens := given.perspective) and not (given.orthographic and given.type == "orthographic"):
        far = schema.limit_or_zero(lens.zfar)
        return Camera(*labels, "perspective", lens.aspect_ratio, lens.yfov, lens.znear, far)
    if box := given.orthographic:
        return Camera(*labels, "orthographic", box.xmag, box.ymag, box.znear, box.zfar)
    raise broken("a camera has no projection")


def _light(given: schema.Light) -> Light:
    reach = schema.limit_or_zero(given.range)
    shape = (given.intensity, reach, given.spot.inner_cone_angle, given.spot.outer_cone_angle)
    return Light(given.name or "", encode_json(given.extras), given.type, tuple(given.color[:3]), *shape)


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
