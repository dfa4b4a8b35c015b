"""What `zpkg info` and the report say of each kind. `gpu_size` is what an asset takes once it is uploaded."""

import math
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from pakformat import payloads
from pakformat.payloads.packed_clip import is_packed
from pakformat.payloads.strings import message_count
from pakformat.schema.animation import Animation
from pakformat.schema.atlas import Sequence, Sprite
from pakformat.schema.collision import Shape
from pakformat.schema.material import TextureBinding
from pakformat.schema.mesh import Mesh
from pakformat.schema.references import Reference
from pakformat.schema.reflection import DESCRIPTOR_TYPES, STAGES
from pakformat.schema.vertices import VERTEX_FORMATS
from zpkg_tools.gltf_factors import stated_factors

Facts = dict[str, Any]


def describe_texture(payload: bytes) -> Facts:
    t = payloads.load_texture(payload)
    size = {"width": t.width, "height": t.height, "depth": t.depth}
    counts = {"levels": len(t.levels), "layers": t.layers, "faces": t.faces}
    facts = {"format": t.format, "vk_format": t.vk_format, "srgb": t.srgb, **size, **counts, "alpha": t.alpha}
    if t.harmonics:
        facts["harmonics"] = t.harmonics
    if t.durations:
        facts |= {"durations": _seconds(t.durations), "plays": t.plays}
    return facts | {"premultiplied": t.premultiplied, "gpu_size": sum(map(len, t.levels))}


def _seconds(durations: Iterable[float]) -> list[float]:
    return [round(seconds, 6) for seconds in durations]


def _vertex_layout(mesh: Mesh) -> list[list[str]]:
    """As the setting spells it. It is empty if none was declared."""
    buffers: dict[int, list[str]] = {}
    for a in mesh.primitives[0].attributes if mesh.primitives else ():
        if a.buffer >= 0:
            buffers.setdefault(a.buffer, []).append(f"{a.semantic}:{VERTEX_FORMATS[a.format].name}")
    return list(buffers.values())


def _levels(mesh: Mesh) -> list[Facts]:
    """A primitive with fewer LODs than the others stays at its last."""
    surfaces = [p for p in mesh.primitives if p.topology == "triangles"]
    count = max((len(p.lods) for p in surfaces), default=0)
    levels = ([p.lods[min(n, len(p.lods) - 1)] for p in surfaces] for n in range(count))
    return [
        {"triangles": sum(len(lod.indices) // 3 for lod in lods), "error": max(lod.error for lod in lods)}
        for lods in levels
    ]


def describe_mesh(payload: bytes) -> Facts:
    mesh = payloads.load_mesh(payload)
    lods = [lod for p in mesh.primitives for lod in p.lods]
    arrays = [attribute.data for p in mesh.primitives for attribute in p.attributes]
    arrays += [lod.indices for lod in lods]
    clusters = [lod.meshlets for lod in lods if lod.meshlets]
    arrays += [a for m in clusters for a in (m.records, m.vertices, m.corners)]
    return {
        "primitives": len(mesh.primitives),
        "triangles": mesh.triangle_count,
        "vertices": sum(primitive.vertex_count for primitive in mesh.primitives),
        "attributes": list(dict.fromkeys(a.semantic for p in mesh.primitives for a in p.attributes)),
        **({"vertex_layout": layout} if (layout := _vertex_layout(mesh)) else {}),
        "skinned": any(primitive.looks_skinned for primitive in mesh.primitives),
        "lods": max((len(primitive.lods) for primitive in mesh.primitives), default=0),
        **({"levels": _levels(mesh)} if len(lods) > len(mesh.primitives) else {}),
        "meshlets": sum(len(m.records) for p in mesh.primitives if (m := p.lods[0].meshlets)),
        "morph_targets": [name for name, _ in mesh.targets],
        "bounds": mesh.bounds,
        "codec": mesh.codec,
        "gpu_size": sum(array.nbytes for array in arrays),
    }


def _shape(shape: Shape) -> Facts:
    if shape.type in ("hull", "mesh"):
        return {"type": shape.type, "vertices": len(shape.vertices), "triangles": len(shape.triangles)}
    names = {
        "box": ("center", "rotation", "half_extents"),
        "sphere": ("center", "radius"),
        "capsule": ("center", "rotation", "radius", "half_height"),
    }
    return {"type": shape.type} | {name: getattr(shape, name) for name in names[shape.type]}


def describe_collision(payload: bytes) -> Facts:
    collision = payloads.load_collision(payload)
    return {"shapes": [_shape(shape) for shape in collision.shapes], "bounds": collision.bounds}


def describe_material(payload: bytes) -> Facts:
    material = payloads.load_material(payload)
    textures = {binding.slot: str(binding.texture) for binding in material.textures}
    names = ("base_color", "metallic", "roughness", "double_sided")
    factors = {name: getattr(material, name) for name in names} | stated_factors(material)
    optional = {
        "emissive": material.emissive if any(material.emissive) else None,
        "unlit": material.unlit,
        "shaders": {name: str(shader) for name, shader in material.shaders.items()},
        "parameters": {
            name: str(value.texture) if isinstance(value, TextureBinding) else value
            for name, value in material.parameters.items()
        },
        "references": _references(material.references),
    }
    used = {key: value for key, value in optional.items() if value}
    return {"alpha_mode": material.alpha_mode, **factors, "textures": textures, **used}


def describe_scene(payload: bytes) -> Facts:
    scene = payloads.load_scene(payload)
    counts = {name: len(getattr(scene, name)) for name in ("skins", "cameras", "lights", "animations")}
    references = _references(scene.references)
    for entity in scene.entities:
        references += _references(entity.references, entity=entity.name)
    optional = {
        "hidden": [entity.name for entity in scene.entities if entity.hidden],
        "colliders": [
            {"entity": entity.name, "collision": str(entity.collision)}
            for entity in scene.entities
            if entity.collision
        ],
        "variants": [variant.name for variant in scene.variants],
        "references": references,
        "joint_bounds": [
            {"skin": number, "joint": scene.entities[joint].name, "bounds": bounds}
            for number, skin in enumerate(scene.skins)
            for joint, bounds in zip(skin.joints, skin.joint_bounds or (), strict=False)
        ],
    }
    used = {key: names for key, names in optional.items() if names}
    return {"entities": [entity.name for entity in scene.entities], **counts, "bounds": scene.bounds, **used}


def describe_animation(payload: bytes) -> Facts:
    animation = payloads.load_animation(payload)
    counts = {"channels": len(animation.channels), "keys": sum(len(c.times) for c in animation.channels)}
    return {
        "duration": animation.duration,
        **counts,
        "bounds": animation.bounds,
        "packed": is_packed(payload),
        **({"loop": True} if animation.loop else {}),
        **({"events": [event._asdict() for event in animation.events]} if animation.events else {}),
        **({"root_motion": _root_motion(animation)} if animation.root_motion else {}),
    }


def _root_motion(animation: Animation) -> Facts:
    """From its start to its end, in metres and degrees."""
    first, last = animation.root_motion[0], animation.root_motion[-1]
    turns = np.unwrap([2 * math.atan2(key.sine, key.cosine) for key in animation.root_motion])
    return {
        "keys": len(animation.root_motion),
        "travel": [round(last.x - first.x, 4), 0, round(last.z - first.z, 4)],
        "turn": round(math.degrees(turns[-1] - turns[0]), 2),
    }


def describe_shader(payload: bytes) -> Facts:
    return {"words": len(payloads.load_shader(payload))}


def describe_reflection(payload: bytes) -> Facts:
    facts = asdict(shader := payloads.load_reflection(payload))
    for constant in facts["constants"]:
        del constant["value"]  # `default` says the same
    for descriptor in facts["descriptors"]:
        descriptor["type"] = DESCRIPTOR_TYPES.get(descriptor["type"], descriptor["type"])
    size, ids = facts.pop("workgroup_size"), facts.pop("workgroup_ids")
    workgroup = {"workgroup": {"size": size, "ids": ids}} if any(size) else {}
    return facts | {"stage": STAGES.get(shader.stage, shader.stage)} | workgroup


def _sprite(sprite: Sprite) -> Facts:
    defaults = Sprite._field_defaults
    return {name: value for name, value in sprite._asdict().items() if value != defaults.get(name)}


def _sequence(sequence: Sequence) -> Facts:
    return {
        "name": sequence.name,
        "plays": sequence.plays,
        "frames": [frame.sprite.name for frame in sequence.frames],
        "durations": _seconds(frame.duration for frame in sequence.frames),
    }


def describe_atlas(payload: bytes) -> Facts:
    """`fill` is the share of all pages that the rectangles take with their padding, and `bare_fill` without."""
    atlas = payloads.load_atlas(payload)
    rectangles = {(s.page, s.x, s.y, s.width, s.height) for s in atlas.sprites}
    area = sum(page.width * page.height for page in atlas.pages)

    def fill(margin: int) -> float:
        return round(sum((w + margin) * (h + margin) for *_, w, h in rectangles) / area, 3) if area else 0

    return {
        "padding": atlas.padding,
        "fill": fill(2 * atlas.padding),
        "bare_fill": fill(0),
        "pages": [page._asdict() | {"texture": str(page.texture)} for page in atlas.pages],
        "sprites": list(map(_sprite, atlas.sprites)),
        **({"sequences": list(map(_sequence, atlas.sequences))} if atlas.sequences else {}),
    }


def describe_strings(payload: bytes) -> Facts:
    header = payloads.load_strings(payload).info()
    rule = {"plural_forms": header["plural-forms"]} if "plural-forms" in header else {}
    return {"messages": message_count(payload) - bool(header), **rule}


def describe_languages(payload: bytes) -> Facts:
    languages = payloads.load_languages(payload).languages
    return {"languages": {own.locale: [chunk.name for chunk in own.chunks] for own in languages}}


def describe_font(payload: bytes) -> Facts:
    font = payloads.load_font(payload)
    return {
        "mode": font.mode,
        "texels_per_em": font.size,
        **({"spread": font.spread} if font.spread else {}),
        **{name: round(getattr(font, name), 3) for name in ("ascent", "descent", "line_height")},
        "glyphs": len(font.glyphs),
        "kerning_pairs": len(font.kernings),
        "characters": "".join(chr(min(glyph.character, sys.maxunicode)) for glyph in font.glyphs[1:]),
        "pages": [page._asdict() | {"texture": str(page.texture)} for page in font.pages],
    }


def describe_typeface(payload: bytes) -> Facts:
    typeface = payloads.load_typeface(payload)
    return {"glyphs": typeface.glyph_count, "tables": list(typeface.tables)}


def describe_sound(payload: bytes) -> Facts:
    sound = payloads.load_sound(payload)
    return {
        "codec": sound.codec,
        "channels": sound.channels,
        "sample_rate": sound.sample_rate,
        "frames": sound.frames,
        "seconds": round(sound.seconds, 3),
        "bitrate": round(len(payload) / 125 / sound.seconds),
        **({"loop": sound.loop} if sound.loop else {}),
    }


def _references(references: list[Reference], **labels: str) -> list[Facts]:
    return [{**labels, "name": name, "target": str(target)} for name, target in references]
