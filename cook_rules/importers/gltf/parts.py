"""A glTF file gives its scenes, meshes, materials, embedded images and animations."""

from collections.abc import Iterator
from functools import partial

from cook_rules.drafts.source import Part, Source
from cook_rules.importers.gltf import schema
from cook_rules.importers.gltf.animations import build_animation
from cook_rules.importers.gltf.core_fields import Converter
from cook_rules.importers.gltf.document import Document
from cook_rules.importers.gltf.lod_groups import lod_groups
from cook_rules.importers.gltf.materials import build_material
from cook_rules.importers.gltf.meshes import build_mesh
from cook_rules.importers.gltf.scenes import build_scene, scene_nodes
from cook_rules.importers.gltf.schema import broken, item
from cook_rules.importers.gltf.textures import build_texture, has_data, image_in_use, is_embedded
from cook_rules.importers.models.model import Model
from cook_rules.importers.models.steps import ready_parts
from cook_rules.importers.scenes import parents_first
from cook_rules.importers.settings import ImportSettings


def read(source: Source, settings: ImportSettings) -> list[Part]:
    document = Document(source)
    names = [node.name or "" for node in document.root.nodes]
    return ready_parts(Model(source, _parts(document), names), settings, lod_groups(document.root))


def _parts(document: Document) -> Iterator[Part]:
    root, source = document.root, document.source
    for number, (mesh, name) in enumerate(zip(root.meshes, document.meshes, strict=True)):
        yield Part("mesh", name.name, partial(build_mesh, document, mesh, mesh.name or str(number)))
    converter = Converter(document)
    for material, name in zip(root.materials, document.materials, strict=True):
        core = converter.core_fields(material, name.name.removeprefix("material/"))
        yield Part("material", name.name, partial(build_material, document, material, core))
    yield from converter.parts
    for animation, name in zip(root.animations, document.animations, strict=True):
        yield Part("animation", name.name, partial(build_animation, document, animation))
    spare = _alternative_images(root)
    for number, (image, name) in enumerate(zip(root.images, document.images, strict=True)):
        if is_embedded(image) and has_data(document, image) and number not in spare:
            yield Part("texture", name.name, partial(build_texture, document, image))
        elif not is_embedded(image) and number in spare:  # it is part of the model, so not packed by itself
            source.find(document.file_name(image.uri or ""), exported=True)
    yield from _scenes(document)


def _alternative_images(root: schema.Root) -> set[float]:
    """Other encodings of a picture that is cooked already, such as its WebP or Basis twin."""
    offered = {
        number
        for texture in root.textures
        for extension in texture.extensions.values()
        if isinstance(extension, dict) and isinstance(number := extension.get("source"), int | float)
    }
    return offered - {image_in_use(texture) for texture in root.textures}


def _scenes(document: Document) -> Iterator[Part]:
    root = document.root
    tops = [number for number in range(len(root.nodes)) if number not in document.parents]
    if len(parents_first(tops, [node.children for node in root.nodes])) < len(root.nodes):
        raise broken("a node is its own ancestor")
    default = item(root.scenes, root.scene, "scene") if root.scenes else schema.Scene()
    if not any(scene.nodes for scene in root.scenes):
        default.nodes = tops
    yield Part("scene", "", partial(build_scene, document, default))
    for scene, name in zip(root.scenes, document.scenes, strict=True):
        if scene is not default:
            yield Part("scene", name.name, partial(build_scene, document, scene))
    placed = {node for scene in root.scenes or [default] for node in scene_nodes(document, scene.nodes)}
    if stray := [node.name or str(number) for number, node in enumerate(root.nodes) if number not in placed]:
        document.source.warn(f"{len(stray)} nodes, such as {stray[0]!r}, are in no scene and are not cooked")
