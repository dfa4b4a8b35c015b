"""What `lightmap_uv` adds to a mesh's cook, beside xatlas alone at the same size and padding."""

import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import corpus, judge
from cook_rules.drafts.mesh import MeshDraft
from cook_rules.drafts.source import Linker, Source, placeholder_links
from cook_rules.importers.gltf.parts import read
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.cook import cook_mesh
from pakformat.payloads import load_mesh
from pakformat.schema.mesh import Mesh

_MODELS = (
    "Barrel/barrel.glb",
    "Kenney/character.glb",
    "KayKitCharacter/Knight.glb",
    "WaterBottle/glTF/WaterBottle.gltf",
    "SheenChair/glTF/SheenChair.gltf",
)
_MAPPED = MeshSettings(lightmap_uv=True)
_ROUNDS = 3


def _source(file: Path) -> Source:
    return Source(str(file), file.read_bytes(), "", lambda lookup, *_: _source(file.parent / lookup.text), [])


def _drafts(file: Path) -> list[MeshDraft]:
    parts = (part for part in read(_source(file), ImportSettings()) if part.kind == "mesh")
    drafts = [part.build(Linker(placeholder_links())) for part in parts]
    for primitive in (primitive for draft in drafts for primitive in draft.primitives):
        primitive.attributes.pop("uv1", None)
    return drafts


def _cook(drafts: list[MeshDraft], settings: MeshSettings) -> list[bytes]:
    return [cook_mesh(draft, settings, Workbench(1, print, print)) for draft in drafts]


def _by_xatlas(meshes: list[Mesh]) -> list[np.ndarray]:
    """It leaves its padding round each chart, so half of ours gives the same gap. Its map may be oblong."""
    import xatlas

    maps = []
    for mesh in meshes:
        atlas, packing = xatlas.Atlas(), xatlas.PackOptions()
        packing.resolution, packing.padding = _MAPPED.lightmap_size, _MAPPED.lightmap_padding // 2
        packing.bilinear = False
        for own in mesh.primitives:
            positions, normals = (own.attribute(name).values() for name in ("position", "normal"))
            atlas.add_mesh(positions, own.indices.astype(np.uint32).reshape(-1, 3), normals)
        atlas.generate(pack_options=packing)
        shape = np.array([atlas.width, atlas.height]) / max(atlas.width, atlas.height)
        maps.append(np.vstack([uvs[rows] * shape for _, rows, uvs in map(atlas.get_mesh, range(len(atlas)))]))
    return maps


def _covered(maps: list[np.ndarray]) -> float:
    return statistics.mean(float(np.abs(np.linalg.det(uvs[:, 1:] - uvs[:, :1])).sum()) / 2 for uvs in maps)


def _timed(*steps) -> list[tuple[float, object]]:
    """Each one's least time and its result. They take turns."""

    def once(step) -> tuple[float, object]:
        started, result = time.perf_counter(), step()
        return time.perf_counter() - started, result

    rounds = [[once(step) for step in steps] for _ in range(_ROUNDS)]
    return [min(runs, key=lambda run: run[0]) for runs in zip(*rounds, strict=True)]


def against_xatlas(_: Path) -> None:
    for name in _MODELS:
        drafts = _drafts(corpus() / "gltf" / name)
        cook_plain, meshes = (
            partial(_cook, drafts, MeshSettings()),
            [*map(load_mesh, _cook(drafts, MeshSettings()))],
        )
        (plain, _), (mapped, payloads), (alone, theirs) = _timed(
            cook_plain, partial(_cook, drafts, _MAPPED), partial(_by_xatlas, meshes)
        )
        ours = [
            np.vstack([own.attribute("uv1").values()[own.indices.reshape(-1, 3)] for own in mesh.primitives])
            for mesh in map(load_mesh, payloads)
        ]
        print(
            f"{name}: {sum(mesh.triangle_count for mesh in meshes)} triangles, {mapped - plain:.3f} s and "
            f"{_covered(ours):.0%} covered; xatlas alone {alone:.3f} s and {_covered(theirs):.0%}"
        )
        judge(f"{name}: time over xatlas's", (mapped - plain) / alone, at_most=1.3)
