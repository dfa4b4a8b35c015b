"""The whole step that makes `hulls`, beside V-HACD alone on the same triangles. And what the other shapes cost."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import corpus, judge
from cook_rules.drafts.source import Source
from cook_rules.importers.models.model import OpenMesh
from cook_rules.importers.obj.parts import read
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.collision.decompose import convex_pieces
from tests.support.collision import capsule, ring, shapes_of

HULLS, VERTICES = 16, 64  # the defaults
MODELS = ("obj/KayKit/Barrel_A.obj", "obj/KayKit/Wall_Doorway.obj")


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def against_vhacd(folder: Path) -> None:
    solids = {"ring": ring()} | {Path(model).stem: _solid(corpus() / model) for model in MODELS}
    for name, solid in solids.items():
        (mesh,) = shapes_of(solid, "mesh")
        alone = partial(convex_pieces, mesh.vertices, mesh.triangles, HULLS, VERTICES)
        whole = partial(shapes_of, solid, "hulls", hull_vertices=VERTICES, max_hulls=HULLS)
        theirs, ours = np.min([(cpu_seconds(alone), cpu_seconds(whole)) for _ in range(2)], 0)
        print(f"{name}, {len(mesh.triangles)} triangles: V-HACD {theirs:.2f} s, the whole step {ours:.2f} s")
        judge(f"{name}: times V-HACD's CPU time", ours / theirs, at_most=1.3)
    ball = capsule(segments=1000, rings=250)
    for shape in ("box", "hull", "mesh"):
        print(f"{shape} of {len(ball[1]):,} triangles: {cpu_seconds(partial(shapes_of, ball, shape)):.2f} s")


def _solid(obj: Path) -> tuple[np.ndarray, np.ndarray]:
    source = Source(obj.name, obj.read_bytes(), "", lambda *_: None, [])
    (mesh,) = (part for part in read(source, ImportSettings()) if part.kind == "mesh")
    (primitive,) = OpenMesh(mesh.build).draft.primitives
    return primitive.attributes["position"], primitive.indices.reshape(-1, 3)
