"""A cooked scene, mesh or collision as one GLB, with its materials, textures, skins and animations."""

from collections import Counter, deque
from uuid import UUID

from pakformat import Entry, Mount, PakError
from pakformat.payloads import load_animation, load_scene
from pakformat.schema.fields import UNKNOWN
from pakformat.schema.scene import Camera, Entity, Light, Scene
from zpkg_tools.export.gltf_builder import GltfBuilder, Json, labels
from zpkg_tools.export.gltf_clips import add_clip
from zpkg_tools.export.gltf_meshes import MeshExporter, VariantSwap
from zpkg_tools.export.gltf_shapes import ShapeExporter

_MAX_NODES = 1_000_000


def export_glb(mount: Mount, entry: Entry, with_shapes: bool = False) -> bytes:
    """A mesh's dependencies are its materials by slot. A model's other scenes come after its default."""
    exporter = _SceneExporter(mount, with_shapes)
    if entry.kind == "collision":
        exporter.out.add("scenes", {"nodes": [exporter.out.add("nodes", exporter.shapes.node(entry.uuid))]})
    elif entry.kind == "mesh":
        entity = Entity(entry.path, mesh=entry.uuid, materials=mount.dependencies(entry.uuid))
        exporter.add(Scene(entities=[entity]))
    else:
        others = sorted((e for e in mount if e.path.startswith(f"{entry.path}#scene/")), key=lambda e: e.path)
        for scene in (entry, *others):
            exporter.add(load_scene(mount.read(scene.uuid)))
    exporter.meshes.add_coarser_nodes()
    exporter.out.root["scene"] = 0
    return exporter.out.finish()


class _SceneExporter:
    def __init__(self, mount: Mount, with_shapes: bool) -> None:
        self.out = GltfBuilder()
        self.shapes, self._with_shapes = ShapeExporter(mount, self.out), with_shapes
        self._mount, self.meshes = mount, MeshExporter(mount, self.out)
        self._nodes: list[Json] = []
        self._lights: list[Json] = []
        self._variants: list[Json] = []
        self._variant_numbers: dict[tuple[str, int], int] = {}

    def add(self, top: Scene) -> None:
        """A placed model is copied in beneath its entity, as glTF has no instancing of scenes."""
        item = labels(top.name, top.extras)
        pending: deque[tuple[Scene, Json, str, UUID | None]] = deque([(top, item, "nodes", None)])
        while pending:
            scene, owner, key, override = pending.popleft()
            indices = self._add_entities(scene, override)
            clips = [load_animation(self._mount.read(uuid)) for uuid in scene.animations]
            by_node = {entity.node: index for entity, index in zip(scene.entities, indices, strict=True)}
            for clip in clips:
                add_clip(self.out, clip, by_node, carrier=len(self._nodes))
            if any(clip.root_motion for clip in clips):
                owner.setdefault(key, []).append(len(self._nodes))
                owner, key = {"name": "root motion"}, "children"
                self._nodes.append(owner)
            for entity, index in zip(scene.entities, indices, strict=True):
                if entity.parent < 0:
                    owner.setdefault(key, []).append(index)
                else:
                    self._nodes[indices[entity.parent]].setdefault("children", []).append(index)
                if entity.collision and self._with_shapes:
                    self._add_shapes(entity.collision, self._nodes[index])
                if entity.scene:
                    placed = load_scene(self._mount.read(entity.scene))
                    pending.append((placed, self._nodes[index], "children", override or entity.material))
        self.out.add("scenes", item)

    def _add_shapes(self, collision: UUID, owner: Json) -> None:
        node = self.shapes.node(collision)
        if instancing := owner.get("extensions", {}).get("EXT_mesh_gpu_instancing"):
            self.out.extend(node, "EXT_mesh_gpu_instancing", instancing)
        owner.setdefault("children", []).append(len(self._nodes))
        self._nodes.append(node)

    def _add_entities(self, scene: Scene, override: UUID | None) -> list[int]:
        """The nodes keep the order that they had in the source file."""
        order = sorted(range(len(scene.entities)), key=lambda number: scene.entities[number].node)
        places = {number: len(self._nodes) + rank for rank, number in enumerate(order)}
        indices = [places[number] for number in range(len(order))]
        if len(self._nodes) + len(order) > _MAX_NODES:
            raise PakError(f"the scene unfolds to over {_MAX_NODES} nodes; export one of its models instead")
        skins = []
        for skin in scene.skins:
            item = labels(skin.name, skin.extras) | {"joints": [indices[joint] for joint in skin.joints]}
            if skin.skeleton >= 0:
                item["skeleton"] = indices[skin.skeleton]
            item["inverseBindMatrices"] = self.out.accessor(skin.inverse_binds)
            skins.append(self.out.add("skins", item))
        swaps = self._add_variants(scene)
        for number in order:
            self._nodes.append(self._node(scene, scene.entities[number], skins, override, swaps[number]))
            self.out.root["nodes"] = self._nodes
        return indices

    def _add_variants(self, scene: Scene) -> list[list[VariantSwap]]:
        """Each entity's swaps. glTF has one list of variants, so those of different scenes join by name."""
        swaps: list[list[VariantSwap]] = [[] for _ in scene.entities]
        namesakes: Counter[str] = Counter()
        for variant in scene.variants:
            namesakes[variant.name] += 1
            identity = (variant.name, namesakes[variant.name])
            number = self._variant_numbers.setdefault(identity, len(self._variants))
            if number == len(self._variants):
                self._variants.append(labels("", variant.extras) | {"name": variant.name})
                self.out.extend(self.out.root, "KHR_materials_variants", {"variants": self._variants})
            for swap in variant.swaps:
                swaps[swap.entity].append((number, swap.primitive, swap.material))
        return swaps

    def _node(
        self, scene: Scene, entity: Entity, skins: list[int], override: UUID | None, swaps: list[VariantSwap]
    ) -> Json:
        node, rest = labels(entity.name, entity.extras), Entity()
        for key in ("translation", "rotation", "scale"):
            node |= {key: getattr(entity, key)} if getattr(entity, key) != getattr(rest, key) else {}
        if entity.mesh and (mesh := self.meshes.add(entity, override or entity.material, swaps)) is not None:
            node["mesh"] = mesh
            node |= (
                {"skin": skins[entity.skin]}
                if entity.skin >= 0 and self.meshes.has_joints(entity.mesh)
                else {}
            )
            node |= {"weights": entity.weights} if entity.weights else {}
        if entity.hidden:
            self.out.extend(node, "KHR_node_visibility", {"visible": False})
        if entity.camera >= 0 and scene.cameras[entity.camera].projection != UNKNOWN:
            node["camera"] = self.out.add("cameras", _camera(scene.cameras[entity.camera]))
        if entity.light >= 0 and scene.lights[entity.light].type != UNKNOWN:
            self.out.extend(node, "KHR_lights_punctual", {"light": len(self._lights)})
            self._lights.append(_light(scene.lights[entity.light]))
            self.out.extend(self.out.root, "KHR_lights_punctual", {"lights": self._lights})
        if (rows := entity.instances) is not None:
            columns = {"TRANSLATION": rows[:, :3], "ROTATION": rows[:, 3:7], "SCALE": rows[:, 7:]}
            attributes = {name: self.out.accessor(values) for name, values in columns.items()}
            self.out.extend(node, "EXT_mesh_gpu_instancing", {"attributes": attributes})
        return node


def _camera(camera: Camera) -> Json:
    x, y = ("aspectRatio", "yfov") if camera.projection == "perspective" else ("xmag", "ymag")
    lens = {x: camera.x, y: camera.y, "znear": camera.near, "zfar": camera.far}
    lens = {key: value for key, value in lens.items() if value or key == "znear"}
    return labels(camera.name, camera.extras) | {"type": camera.projection, camera.projection: lens}


def _light(light: Light) -> Json:
    item = labels(light.name, light.extras)
    item |= {"type": light.type, "color": light.color, "intensity": light.intensity}
    if light.range:
        item["range"] = light.range
    if light.type == "spot":
        item["spot"] = {"innerConeAngle": light.inner_cone, "outerConeAngle": light.outer_cone}
    return item
