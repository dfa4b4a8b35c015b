"""Judges lightmap UVs with Mesa's rasteriser and plain geometry, and none of the cooker's code."""

from functools import cache

import numpy as np

from tests.support.viewer import require_egl

_VERTEX = "#version 330\nin vec2 uv;\nvoid main() { gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0); }"
_FRAGMENT = "#version 330\nout vec4 color;\nvoid main() { color = vec4(1.0); }"


def triangles_of(mesh, semantic="uv1", levels=slice(1)):
    surfaces = (p for p in mesh.primitives if p.topology == "triangles")
    rows = np.vstack(
        [p.attribute(semantic).values()[lod.indices] for p in surfaces for lod in p.lods[levels]]
    )
    return rows.astype(float).reshape(-1, 3, rows.shape[1])


@cache
def _program():
    require_egl()
    import moderngl

    context = moderngl.create_context(standalone=True, backend="egl")
    context.enable(moderngl.BLEND)
    context.blend_func = moderngl.ONE, moderngl.ONE
    return context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)


def coverage(uvs, side=1024):
    """How many triangles cover each pixel."""
    uvs = np.vstack([uvs, np.zeros((10, 3, 2))])  # Mesa may draw nothing of a short list with empty triangles
    context = _program().ctx
    with context:
        target = context.simple_framebuffer((side, side), 1, dtype="f4")
        target.use()
        target.clear()
        array = context.vertex_array(_program(), vertices := context.buffer(uvs.astype("f4").tobytes()), "uv")
        array.render()
        counts = np.frombuffer(target.read(components=1, dtype="f4"), "f4").reshape(side, side)
        for made in (array, vertices, target.color_attachments[0], target.depth_attachment, target):
            made.release()
    return counts


def least_gap(uvs, size):
    """In texels, between the boxes round any two islands, and twice that from any to the map's edge."""
    points, corners = np.unique(uvs.reshape(-1, 2), axis=0, return_inverse=True)
    labels, corners = np.arange(len(points)), corners.reshape(-1, 3)
    while (labels[corners] != (least := labels[corners].min(1, keepdims=True))).any():
        np.minimum.at(labels, corners, least)
    islands = [points[labels == label] * size for label in np.unique(labels)]
    low, high = np.array([own.min(0) for own in islands]), np.array([own.max(0) for own in islands])
    gaps = np.maximum(low[:, None] - high, low - high[:, None]).max(2) + np.diag(np.full(len(low), np.inf))
    return min(gaps.min(), 2 * low.min(), 2 * (size - high.max()))
