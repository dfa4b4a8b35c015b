"""What a payload holds, in a few words and a picture."""

import io
import math
from collections import Counter
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

from pakformat.container import layout
from pakformat.container.entry_file import EntryFile
from pakformat.container.regions import StoredEntry
from pakformat.errors import PakError
from pakformat.payloads import load_collision, load_mesh, texture_header
from zpkg_tools.describe import Facts, describe_payload
from zpkg_tools.report.pak_file import Asset
from zpkg_tools.report.pictures import collision_picture, mesh_picture, texture_picture

_SPEAKERS = {1: "mono", 2: "stereo"}
_PICTURES: dict[str, Callable[[bytes, int], str]] = {
    "mesh": lambda payload, side: mesh_picture(load_mesh(payload), side),
    "collision": lambda payload, side: collision_picture(load_collision(payload), side),
}


class Contents(NamedTuple):
    format: str
    details: str = ""
    gpu_size: int = 0
    picture: str = ""  # a data URL
    fault: str = ""  # why it cannot be read


def read_contents(asset: Asset, side: int) -> Contents:
    """With a picture of at most `side` pixels, unless that is 0. A plain file is not read."""
    pak, entry, kind = asset.file.pak, asset.entry, asset.entry.kind
    if entry.flags & layout.BORROWS:
        return Contents(entry.extension, "only its changes")
    if not entry.size or kind not in ("texture", *_SUMMARIES):
        return Contents(entry.extension)
    try:
        if kind == "texture":
            return _texture(asset, side)
        payload = pak.read(entry.uuid)
        facts = describe_payload(kind, payload)
        picture = _PICTURES[kind](payload, side) if side else ""
    except PakError as error:
        return Contents(entry.extension, fault=str(error))
    format, *details = _SUMMARIES[kind](facts)
    return Contents(format or entry.extension, _listed(*details), facts.get("gpu_size", 0), picture)


def _texture(asset: Asset, side: int) -> Contents:
    pak, entry = asset.file.pak, asset.entry
    file: BinaryIO
    if entry.flags & layout.BLOCKS:  # only its header and one level are decoded
        stored = StoredEntry(pak, entry)
        file = io.BufferedReader(EntryFile(stored))
        head = file.read(stored.region_at(0).size)
    else:
        file = io.BytesIO(head := pak.read(entry.uuid))
    t, spans = texture_header(head)
    is_slow = layout.codec_flag(entry.flags) == layout.GDEFLATE
    details = _listed(
        t.depth and "volume",
        t.faces == 6 and ("sky cube" if t.harmonics else "cube"),
        t.layers and _count(t.layers, "frame" if t.durations else "layer"),
        t.durations and f"{sum(t.durations):.2f} s",
        _count(len(spans), "mip") if len(spans) > 1 else "no mips",
        t.alpha != "opaque" and f"{t.alpha} alpha",
    )
    return Contents(
        f"{t.format}{' sRGB' * t.srgb} {'×'.join(str(n) for n in (t.width, t.height, t.depth) if n)}",
        details,
        sum(size for _, size in spans),
        texture_picture(t, spans, file, side, is_slow) if side else "",
    )


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _listed(*phrases: object) -> str:
    return ", ".join(str(phrase) for phrase in phrases if phrase)


def _shapes(shapes: list[Facts]) -> tuple[object, ...]:
    counts, plurals = Counter(shape["type"] for shape in shapes), {"box": "boxes", "mesh": "meshes"}
    vertices = sum(shape.get("vertices", 0) for shape in shapes)
    triangles = sum(shape["triangles"] for shape in shapes if shape["type"] == "mesh")
    return (
        _listed(*(_count(count, name, plurals.get(name, "")) for name, count in counts.items())),
        vertices and _count(vertices, "vertex", "vertices"),
        triangles and _count(triangles, "triangle"),
    )


# Each kind's format, or "" for its extension; then its details, of which the false ones are left out.
_SUMMARIES: dict[str, Callable[[Facts], tuple[Any, ...]]] = {
    "mesh": lambda f: (
        f"{f['triangles']:,} triangles",
        _count(f["vertices"], "vertex", "vertices"),
        f["lods"] > 1 and _count(f["lods"], "LOD"),
        f["meshlets"] and _count(f["meshlets"], "meshlet"),
        f["morph_targets"] and _count(len(f["morph_targets"]), "morph target"),
        f["skinned"] and "skinned",
        f["codec"] != "none" and f["codec"],
    ),
    "collision": lambda f: _shapes(f["shapes"]),
    "material": lambda f: ("", f["alpha_mode"], _count(len(f["textures"]), "texture")),
    "scene": lambda f: (
        "",
        _count(len(f["entities"]), "entity", "entities"),
        *(_count(f[f"{noun}s"], noun) for noun in ("skin", "light", "camera") if f[f"{noun}s"]),
        "colliders" in f and _count(len(f["colliders"]), "collider"),
    ),
    "animation": lambda f: (
        "",
        f"{f['duration']:.2f} s",
        _count(f["channels"], "channel"),
        _count(f["keys"], "key"),
        f["packed"] and "packed",
        "loop" in f and "loops",
        "events" in f and _count(len(f["events"]), "event"),
        "root_motion" in f and f"root motion of {math.hypot(*f['root_motion']['travel']):.2f} m",
    ),
    "sound": lambda f: (
        f"{f['codec']} {f['sample_rate'] / 1000:g} kHz {_SPEAKERS.get(f['channels'], _count(f['channels'], 'channel'))}, "
        f"{f['seconds']:.2f} s, {f['bitrate']} kbit/s",
        "loop" in f and "loops",
    ),
    "atlas": lambda f: (
        f"atlas of {_count(len(f['sprites']), 'sprite')}, {f['fill']:.0%} full",
        "sequences" in f and _count(len(f["sequences"]), "sequence"),
        _count(len(f["pages"]), "page"),
    ),
    "font": lambda f: (
        f"{f['mode']} font, {f['texels_per_em']} px",
        _count(f["glyphs"], "glyph"),
        _count(f["kerning_pairs"], "kerning pair"),
        _count(len(f["pages"]), "page"),
    ),
    "typeface": lambda f: ("", _count(f["glyphs"], "glyph")),
    "strings": lambda f: ("", _count(f["messages"], "message")),
    "languages": lambda f: ("", _count(len(f["languages"]), "language")),
    "reflection": lambda f: (f"{f['stage']} reflection, {_count(len(f['descriptors']), 'descriptor')}",),
}
