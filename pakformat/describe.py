"""Facts about a pak and its assets, for `zpkg list`, `info` and `report`."""

from collections import Counter
from typing import Any

from pakformat import layout
from pakformat.reader import Entry, Pak

Facts = dict[str, Any]

_COMPRESSIONS = {0: "none", layout.LZ4: "lz4", layout.ZSTD: "zstd"}


def describe_entry(entry: Entry) -> Facts:
    return {
        "uuid": str(entry.uuid),
        "path": entry.path,
        "kind": entry.kind,
        "name": entry.name,
        "offset": entry.offset,
        "stored_size": entry.stored_size,
        "size": entry.size,
        "compression": _COMPRESSIONS.get(entry.flags, "unknown"),
    }


def describe_pak(pak: Pak) -> Facts:
    entries = list(pak)
    stored, decoded = sum(entry.stored_size for entry in entries), sum(entry.size for entry in entries)
    distinct = sum(size for _, size in {(entry.offset, entry.stored_size) for entry in entries})
    return {
        "version": layout.VERSION,
        "platform": pak.platform,
        "stamp": pak.stamp,
        "fingerprint": pak.fingerprint,
        "partial": pak.partial,
        **({"patches": pak.base, "removals": len(pak._removals)} if pak.base else {}),
        "chunks": pak.manifest.chunks,
        "assets": len(entries),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "size": pak.size,
        "decoded_size": decoded,
        "saved_by_compression": decoded - stored,
        "saved_by_sharing": stored - distinct,
    }


def describe_payload(kind: str, payload: bytes) -> Facts:
    """`gpu_size` is what the asset takes once it is uploaded."""
    from pakformat import payloads

    if kind == "texture":
        t = payloads.load_texture(payload)
        shape = {
            "width": t.width,
            "height": t.height,
            "levels": len(t.levels),
            "layers": t.layers,
            "faces": t.faces,
        }
        facts = {"format": t.format, "vk_format": t.vk_format, "srgb": t.srgb, **shape, "alpha": t.alpha}
        return facts | {"premultiplied": t.premultiplied, "gpu_size": sum(map(len, t.levels))}
    if kind == "mesh":
        mesh = payloads.load_mesh(payload)
        arrays = [
            a
            for p in mesh.primitives
            for a in (*(a.data for a in p.attributes), *(n.indices for n in p.lods))
        ]
        return {
            "primitives": len(mesh.primitives),
            "triangles": mesh.triangle_count,
            "vertices": sum(primitive.vertex_count for primitive in mesh.primitives),
            "attributes": list(dict.fromkeys(a.semantic for p in mesh.primitives for a in p.attributes)),
            "lods": max((len(primitive.lods) for primitive in mesh.primitives), default=0),
            "morph_targets": [name for name, _ in mesh.targets],
            "bounds": mesh.bounds,
            "codec": mesh.codec,
            "gpu_size": sum(array.nbytes for array in arrays),
        }
    if kind == "material":
        material = payloads.load_material(payload)
        textures = {binding.slot: str(binding.texture) for binding in material.textures}
        factors = {
            name: getattr(material, name) for name in ("base_color", "metallic", "roughness", "double_sided")
        }
        return {"alpha_mode": material.alpha_mode, **factors, "textures": textures}
    if kind == "scene":
        scene = payloads.load_scene(payload)
        counts = {name: len(getattr(scene, name)) for name in ("skins", "cameras", "lights", "animations")}
        return {"entities": [entity.name for entity in scene.entities], **counts}
    if kind == "animation":
        animation = payloads.load_animation(payload)
        return {"duration": animation.duration, "channels": len(animation.channels)}
    return {"words": len(payloads.load_shader(payload))}
