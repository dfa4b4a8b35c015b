"""Writes and reads a scene. What Python keeps on an entity, its references and `hidden`, is stored beside it."""

from pakformat.schema.frame import Reader, Writer
from pakformat.schema.references import WHOLE, Reference, owned_by
from pakformat.schema.scene import SCENE, Scene


def encode_scene(scene: Scene) -> bytes:
    hidden = [entity.hidden for entity in scene.entities]
    references = owned_by(WHOLE, scene.references)
    for number, entity in enumerate(scene.entities):
        references += owned_by(number, entity.references)
    return Writer(SCENE).finish(scene, hidden=hidden if any(hidden) else [], references=references)


def load_scene(payload: bytes) -> Scene:
    source = Reader(SCENE, payload)
    scene: Scene = source.root()
    for entity, hidden in zip(scene.entities, source.section("hidden"), strict=False):
        entity.hidden = bool(hidden)
    scene.references = []
    for target, name, owner in source.section("references"):
        (scene if owner == WHOLE else scene.entities[owner]).references.append(Reference(name, target))
    return scene
