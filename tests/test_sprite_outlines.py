"""The polygon round a sprite's solid texels."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageDraw

from cook_rules.importers.atlas.measure import _visible_box
from cook_rules.importers.atlas.outline import outline_of

Y, X = np.mgrid[:24, :24]
RADIUS = np.hypot(X - 11.5, Y - 11.5)
MASKS = {
    "one texel": (X == 3) & (Y == 23),
    "disc": RADIUS < 11,
    "ring round a dot": (RADIUS < 2) | ((RADIUS > 8) & (RADIUS < 11)),
    "horseshoe": (RADIUS > 8) & (RADIUS < 11) & ((X < 12) | (abs(Y - 11.5) > 3)),
    "diagonal": X == Y,
    "corners": (X % 23 == 0) & (Y % 23 == 0),
    "comb": (X % 4 == 0) | (Y == 23),
    "chessboard": (X + Y) % 2 == 0,
    **{f"noise {n}": np.random.default_rng(n).random((24, 24)) < n / 100 for n in (2, 10, 40)},
}


def outline(solid, most):
    return outline_of(solid.copy(), _visible_box(solid), most)


def edges(points):
    return list(zip(points, [*points[1:], points[0]], strict=True))


def area(points):
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in edges(points)) / 2


def meet(first, second):
    ((ax, ay), (bx, by)), ((cx, cy), (dx, dy)) = first, second
    if det := (bx - ax) * (dy - cy) - (by - ay) * (dx - cx):
        along = (cx - ax) * (dy - cy) - (cy - ay) * (dx - cx), (cx - ax) * (by - ay) - (cy - ay) * (bx - ax)
        return all(0 <= Fraction(part, det) <= 1 for part in along)
    is_in_line = (cx - ax) * (by - ay) == (cy - ay) * (bx - ax)
    return is_in_line and max(min(first), min(second)) <= min(max(first), max(second))


def check(solid, most, scale=8):
    points = outline(solid, most)
    assert 3 <= len(set(points)) == len(points) <= most
    assert area(points) >= solid.sum()
    assert not any(meet(a, b) for a, b in combinations(edges(points), 2) if not {*a} & {*b})
    drawn = Image.new("1", (solid.shape[1] * scale, solid.shape[0] * scale))
    ImageDraw.Draw(drawn).polygon([(x * scale, y * scale) for x, y in points], 1, 1)
    assert np.asarray(drawn)[np.kron(solid, np.ones((scale, scale))) > 0].all()
    return points


@pytest.mark.parametrize("name", MASKS)
def test_it_holds_every_solid_texel_and_never_meets_itself(name):
    for most in (4, 5, 9, 40):
        check(MASKS[name], most)


def test_a_large_busy_mask_is_traced_coarsely():
    check(np.random.default_rng(1).random((40, 601)) < 0.01, 12, scale=2)


def test_with_enough_vertices_it_is_the_texels_own_edge():
    assert area(check(MASKS["comb"], 255)) == MASKS["comb"].sum()
    assert outline(MASKS["one texel"], 8) == ((3, 23), (4, 23), (4, 24), (3, 24))


@pytest.mark.parametrize(
    ("name", "most", "largest"), [("horseshoe", 24, 220), ("diagonal", 6, 70), ("disc", 8, 430)]
)
def test_it_follows_the_shape_as_far_as_its_vertices_allow(name, most, largest):
    assert area(outline(MASKS[name], most)) <= largest
