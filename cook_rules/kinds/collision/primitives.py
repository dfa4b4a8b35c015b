"""The box, sphere or capsule that a mesh stands for. Each is None if the mesh is too unlike one."""

from itertools import permutations, product

import numpy as np

from cook_rules.drafts.vectors import cross, dot, length, normalized
from cook_rules.kinds.collision.geometry import area_normals, total, volume
from cook_rules.kinds.collision.hull import Hull
from pakformat.arrays import Array
from pakformat.schema.collision import Shape

# The least share of a box's volume that its mesh fills, and of a radius that a vertex reaches.
_LIKENESS = 0.9
_UPRIGHT = np.eye(3)


def box_along(axes: Array, points: Array) -> Shape:
    """`axes` has a row for each, and is less than a right angle from upright."""
    along = dot(points.astype(float)[:, None], axes)
    least, most = along.min(0), along.max(0)
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = axes.tolist()
    rotation = _unit(np.array([yz - zy, zx - xz, xy - yx, 1 + xx + yy + zz]))
    return Shape("box", _stored(dot(axes.T, (least + most) / 2)), rotation, _stored((most - least) / 2))


def upright_box(points: Array) -> Shape:
    return box_along(_UPRIGHT, points)


def fit_box(hull: Hull, points: Array) -> Shape | None:
    """The smallest that lies along one of the hull's faces, and one of that face's edges."""
    corners = hull.vertices.astype(float)[hull.triangles]
    edges = normalized(corners[:, [1, 2, 0]] - corners).reshape(-1, 3)
    normals = normalized(area_normals(corners)).repeat(3, 0)
    frames = np.concatenate([[_UPRIGHT], np.stack([edges, normals, cross(edges, normals)], 1)])
    x, y, z = np.ptp(dot(hull.vertices.astype(float)[:, None, None], frames), axis=0).T
    volumes = x * y * z
    best = int(np.argmax(volumes <= volumes.min() * 1.0001))  # rounding must not turn an upright box
    if volume(hull.vertices, hull.triangles) < _LIKENESS * volumes[best]:
        return None
    # Any order and sense of its axes give the same box, and those nearest to upright turn it least.
    senses = [np.array(signs)[:, None] for signs in product((1, -1), repeat=3)]
    same = (frames[best][list(order)] * signs for order in permutations(range(3)) for signs in senses)
    return box_along(max(same, key=lambda axes: axes[0, 0] + axes[1, 1] + axes[2, 2]), points)


def fit_sphere(vertices: Array, triangles: Array) -> Shape | None:
    center = _center(vertices.astype(float)[triangles])
    distances = length(vertices - center)
    if distances.min() < _LIKENESS * distances.max():
        return None
    return Shape("sphere", _stored(center), radius=float(distances.max()))


def fit_capsule(vertices: Array, triangles: Array) -> Shape | None:
    """One that is all caps is a sphere, as engines refuse a capsule of no height."""
    corners = vertices.astype(float)[triangles]
    center = _center(corners)
    axis, offsets = _long_axis(corners - center), vertices - center
    along = dot(offsets, axis)
    radius = float(length(offsets - along[:, None] * axis).max())
    half_height = float(np.abs(along).max()) - radius
    if half_height < radius / 20:
        return fit_sphere(vertices, triangles)
    distances = length(offsets - np.clip(along, -half_height, half_height)[:, None] * axis)
    if distances.min() < _LIKENESS * radius or _LIKENESS * distances.max() > radius:
        return None
    x, y, z = axis if axis[1] >= 0 else -axis
    rotation = _unit(np.array([z, 0, -x, 1 + y]))  # the shortest turn from Y
    return Shape("capsule", _stored(center), rotation, radius=radius, half_height=half_height)


def _center(corners: Array) -> Array:
    """Of the surface, which how it is cut into triangles does not sway."""
    areas = length(area_normals(corners))[:, None]
    return total((corners[:, 0] + corners[:, 1] + corners[:, 2]) * areas) / (3 * total(areas))


def _long_axis(corners: Array) -> Array:
    """That of the largest second moment of a surface about the origin."""
    middles = ((corners + corners[:, [1, 2, 0]]) / 2).reshape(-1, 3)  # these three integrate a square exactly
    areas = length(area_normals(corners)).repeat(3)[:, None]
    moments = total((middles[:, :, None] * middles[:, None]).reshape(-1, 9) * areas).reshape(3, 3)
    for _ in range(12):  # in a high power of it, every row lies along that axis
        moments /= np.abs(moments).max()
        moments = dot(moments[:, None], moments)
    return normalized(moments[moments.diagonal().argmax()])


def _unit(quaternion: Array) -> tuple[float, ...]:
    return _stored(quaternion / np.sqrt(total((quaternion * quaternion)[:, None])))


def _stored(vector: Array) -> tuple[float, ...]:
    return tuple((vector + 0.0).tolist())  # with no negative zero
