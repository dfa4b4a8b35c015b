"""Small pictures of textures, meshes and collisions, as data URLs."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageDraw

from pakformat.arrays import Array
from pakformat.errors import require
from pakformat.payloads import Collision, Mesh, Texture
from pakformat.schema.texture_formats import FORMATS
from zpkg_tools.export.png import to_8_bits, to_image
from zpkg_tools.report.pak_file import Asset
from zpkg_tools.shape_surfaces import surface_of

# The side of a picture, for a kind's largest payloads up to each rank. This keeps a large pak's page small.
_SIDES = {
    "texture": ((500, 256), (5_000, 64), (100_000, 24)),
    "mesh": ((200, 256),),
    "collision": ((200, 256),),
}
# The most that is decoded for one picture, where Python does that at a few megabytes a second.
_SLOW_BYTES, _SLOW_SIDE = 1 << 20, 32
# Rows are the picture's right, its down and towards the eye, which looks from the front, right and above.
_VIEW = np.array([[0.819, 0, -0.574], [0.242, -0.906, 0.346], [0.520, 0.423, 0.742]], np.float32)
_LIGHT = np.array([-0.36, -0.48, 0.8], np.float32)


def choose_sides(assets: Iterable[Asset]) -> dict[str, int]:
    """By the hash of the stored bytes."""
    ranked: dict[str, dict[str, None]] = {kind: {} for kind in _SIDES}
    for asset in sorted((a for a in assets if a.entry.kind in _SIDES), key=lambda a: -a.entry.stored_size):
        ranked[asset.entry.kind][asset.record.stored_sha256] = None
    return {
        payload: side
        for kind, payloads in ranked.items()
        for rank, side in reversed(_SIDES[kind])
        for payload in list(payloads)[:rank]
    }


def texture_picture(
    texture: Texture, spans: Sequence[tuple[int, int]], file: BinaryIO, side: int, is_slow: bool
) -> str:
    """Of the first layer or face, or a volume's middle slice, from the smallest level that is large enough."""
    level = max((n for n in range(len(spans)) if max(texture.level_size(n)) >= side), default=0)
    known, (width, height) = FORMATS[texture.format], texture.level_size(level)
    size, row_size = known.image_size(width, height), known.image_size(width, 1)
    start = spans[level][0] + size * ((texture.depth >> level) // 2)
    if is_slow and size > _SLOW_BYTES:
        side = min(side, _SLOW_SIDE)
    # A texture without mips may be huge, so of that only some blocks are taken: four texels for each pixel.
    step = max(max(width, height) // (side * max(known.block_height, 4)), 1)
    if step == 1:
        blocks = _read(file, start, size)
    else:
        rows = [_read(file, at, row_size) for at in range(start, start + size, row_size * step)]
        grid = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1, known.block_size)[:, ::step]
        blocks = grid.tobytes()
        width, height = grid.shape[1] * known.block_width, len(rows) * known.block_height
    image = to_8_bits(to_image(replace(texture, width=width, height=height, depth=0, levels=[blocks])))
    image.thumbnail((side, side))
    return _as_url(image)


def _read(file: BinaryIO, start: int, size: int) -> bytes:
    require(start + size <= file.seek(0, io.SEEK_END), "a level is out of bounds")
    file.seek(start)
    return file.read(size)


def mesh_picture(mesh: Mesh, side: int) -> str:
    parts = [
        (positions.values() @ _VIEW.T)[p.indices[: len(p.indices) // 3 * 3].reshape(-1, 3)]
        for p in mesh.primitives
        if p.topology == "triangles" and len(p.indices) > 2 and (positions := p.attribute("position"))
    ]
    return _painted(parts, side)


def collision_picture(collision: Collision, side: int) -> str:
    surfaces = map(surface_of, collision.shapes)
    return _painted(
        [(vertices @ _VIEW.T)[triangles] for vertices, triangles in surfaces if len(triangles)], side
    )


def _painted(parts: list[Array], side: int) -> str:
    """Flat-shaded, and painted from back to front at twice the size. It is "" if there is nothing to see."""
    if not parts:
        return ""
    corners = np.concatenate(parts)
    low, high = (np.array([end(corners[..., axis]) for axis in range(3)]) for end in (np.min, np.max))
    if not 0 < (extent := (high - low)[:2].max()) < np.inf or not np.isfinite(high - low).all():
        return ""
    corners = _visible((corners - (low + high) / 2) / extent * (1.9 * side) + side)
    normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 1] - corners[:, 0])
    light = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-20)
    order = np.lexsort((corners[..., 2].sum(axis=1), normals[:, 2] > 0))  # those that face away go first
    image = Image.new("L", (2 * side, 2 * side))
    paint = ImageDraw.Draw(image).polygon
    shades = (70 + 160 * light[order]).astype(np.uint8).tolist()
    for points, shade in zip(corners[order, :, :2].reshape(-1, 6).tolist(), shades, strict=True):
        paint(points, shade)
    cover = image.point([0, *[255] * 255])
    return _as_url(Image.merge("LA", (image, cover)).reduce(2).convert("RGBA"))


def _visible(corners: Array) -> Array:
    """Of the triangles that are smaller than a pixel, only each pixel's nearest is worth painting."""
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    spread = np.maximum(np.abs(b - a), np.abs(c - a))
    is_tiny = np.maximum(spread[:, 0], spread[:, 1]) < 2
    tiny = corners[is_tiny]
    tiny = tiny[np.argsort(-tiny[:, 0, 2])]
    _, nearest = np.unique(tiny[:, 0, :2].astype(np.int32) @ (1, 1 << 16), return_index=True)
    return np.concatenate((corners[~is_tiny], tiny[nearest]))


def _as_url(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=70, method=0)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()
