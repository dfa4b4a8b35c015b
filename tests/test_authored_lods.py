"""Levels of detail that an artist made become one mesh's."""

import runpy
from uuid import UUID

import numpy as np
import pytest

from cook_rules.drafts.source import Link, Source
from cook_rules.errors import CookError
from cook_rules.importers.fbx import parts as fbx_parts
from cook_rules.importers.gltf import parts as gltf_parts
from cook_rules.importers.obj import parts as obj_parts
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.mesh.distance import Surface
from pakformat import Mount, Pak
from tests.support.bounds import Poser
from tests.support.fbx import Z_UP_CENTIMETRES
from tests.support.fbx_rigs import Rig, shifted
from tests.support.gltf import cooked_mesh
from tests.support.project import run
from tests.support.samples import Gltf, rule
from tests.support.tools import ROOT, node
from tests.test_views import FINE

SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
FLAT = SQUARE[[0, 1, 2, 0, 2, 3]]
PEAK = np.array([corner for n in range(4) for corner in (SQUARE[n - 1], SQUARE[n], (0, 0, 0.25))])
HALF = FLAT[:3]
ORIGIN = np.zeros(3)


class Imported:
    """A file's parts, linked as a cook would link them."""

    def __init__(self, model, importer=gltf_parts, **settings):
        data = model if isinstance(model, bytes) else model.glb()
        self.warnings = []
        source = Source("m", data, "", lambda *_: None, self.warnings)
        self._parts = {part.name: part for part in importer.read(source, ImportSettings(**settings))}
        self.names = {UUID(int=number): name for number, name in enumerate(self._parts, 1)}
        self.meshes = [name.removeprefix("mesh/") for name in self._parts if name.startswith("mesh/")]
        self.scene = self.build("")[0]
        self.entity = {entity.name: entity for entity in self.scene.entities}

    def build(self, name):
        linked = []

        def link(sibling, kind, *_):
            linked.append(uuid := next(uuid for uuid, name in self.names.items() if name == sibling.name))
            return Link(
                uuid, kind, list(dict.fromkeys(self.build(sibling.name)[1])) if kind == "mesh" else ()
            )

        return self._parts[name].build(link), linked

    def mesh(self, entity, **settings):
        return cooked_mesh(self.build(self.names[self.entity[entity].mesh])[0], **settings)[0]

    @property
    def drawn(self):
        """For each entity that is drawn, its name and its triangles at each level."""
        found, hidden = [], []
        for entity in self.scene.entities:
            hidden.append(entity.hidden or (entity.parent >= 0 and hidden[entity.parent]))
            if entity.mesh and not hidden[-1]:
                mesh = cooked_mesh(self.build(self.names[entity.mesh])[0])[0]
                found.append((entity.name, np.sum(counts(mesh), 0).tolist()))
        return found


def counts(mesh):
    return [[len(lod.indices) // 3 for lod in primitive.lods] for primitive in mesh.primitives]


def at_level(mesh, level, semantic="position", target=-1):
    own = (p for p in mesh.primitives if len(p.lods[level].indices))
    return np.vstack([p.attribute(semantic, target).values()[p.lods[level].indices] for p in own])


def placed(model, name, positions, attributes=None, primitive=None, **fields):
    streams = {
        key: model.accessor(rows, "u1" if "JOINTS" in key else "f4")
        for key, rows in (attributes or {}).items()
    }
    number = model.mesh(name, positions, streams, **primitive or {})
    model["nodes"][number] |= fields
    return number


def named(*names):
    """With 4, 2 and 1 triangles in turn."""
    model = Gltf()
    for name, positions in zip(names, (PEAK, FLAT, HALF) * 2, strict=False):
        placed(model, name, positions)
    return model


def animate(model, target, path, values):
    sampler = {"input": model.accessor([0, 1]), "output": model.accessor(values)}
    clip = model.setdefault("animations", [{"name": "A", "samplers": [], "channels": []}])[0]
    clip["channels"].append({"sampler": len(clip["samplers"]), "target": {"node": target, "path": path}})
    clip["samplers"].append(sampler)


@pytest.mark.parametrize(
    ("names", "drawn"),
    [
        (["Rock_LOD0", "Rock_LOD1", "Rock_LOD2"], [("Rock_LOD0", [4, 2, 1])]),
        (["Rock", "Rock_LOD1"], [("Rock", [4, 2])]),
        (["Rock_LOD1", "Rock_LOD10", "Rock_LOD3"], [("Rock_LOD1", [4, 1, 2])]),
        (["rock_lod0", "Rock_Lod01"], [("rock_lod0", [4, 2])]),
        (["Rock_LOD0.002", "Rock_LOD1.001"], [("Rock_LOD0.002", [4, 2])]),
        (["R_LOD0", "R_LOD1.001", "R_LOD1", "R_LOD0.001"], [("R_LOD0", [4, 1]), ("R_LOD0.001", [4, 2])]),
        (["Rock_LOD1"], [("Rock_LOD1", [4])]),
        (
            ["Rock_LOD0", "Tree_LOD1", "Rock_LODE"],
            [("Rock_LOD0", [4]), ("Tree_LOD1", [2]), ("Rock_LODE", [1])],
        ),
    ],
)
def test_names_give_the_levels(names, drawn):
    result = Imported(named(*names))
    assert (result.drawn, result.meshes, result.warnings) == (drawn, [name for name, _ in drawn], [])


def test_a_setting_turns_the_names_off():
    assert len(Imported(named("R_LOD0", "R_LOD1"), name_conventions=False).drawn) == 2


def test_an_obj_has_levels_by_name():
    text = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\no R_LOD0\nf 1 2 3 4\no R_LOD1\nf 1 2 3\n"
    assert Imported(text.encode(), obj_parts).drawn == [("R_LOD0", [2, 1])]


def test_each_error_is_measured_both_ways_and_never_falls():
    model = named("R_LOD0", "R_LOD1", "R_LOD2")
    placed(model, "R_LOD3", PEAK)
    errors = [lod.error for lod in Imported(model).mesh("R_LOD0").primitives[0].lods]
    assert errors == pytest.approx([0, 0.25, 2**0.5, 2**0.5])


def test_the_distance_agrees_with_brute_force():
    """A dent in the middle of a large face, a lone spike, and triangles with no area."""
    generator = np.random.default_rng(1)
    shares = np.array([(a, b, 24 - a - b) for a in range(25) for b in range(25 - a)]) / 24
    for _ in range(3):
        soups = [
            generator.normal(size=(count, 1, 3)) + generator.normal(size=(count, 3, 3)) / 2
            for count in (7, 3)
        ]
        soups[0][0, 1:] = soups[0][0, 0]
        a, b = ((shares @ soup).reshape(-1, 3) for soup in soups)
        squares = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
        expected = max(squares.min(0).max(), squares.min(1).max()) ** 0.5
        assert Surface(soups[0]).distance_to(Surface(soups[1])) == pytest.approx(expected, rel=0.01)
    ring = np.array([[(-1, y, 0), (1, y, 0), (0, y, 0)] for y in (-1, 1)], float)
    assert Surface(ring).distance_to(Surface(FLAT.reshape(-1, 3, 3))) == pytest.approx(1, rel=0.02)


def test_copies_of_a_group_share_one_mesh():
    model = named("R_LOD0", "R_LOD1")
    for x in (5, 9):
        levels = [model.add("nodes", {"name": f"R_LOD{n}", "mesh": n}) for n in (1, 0)]
        model.add("nodes", {"name": "R", "children": levels, "translation": [x, 0, 0]})
    result = Imported(model)
    assert (result.drawn, result.meshes) == ([("R_LOD0", [4, 2])] * 3, ["R_LOD0"])


def test_a_mesh_that_is_also_placed_alone_stays_as_it_is():
    model = named("R_LOD0", "R_LOD1")
    model.add("nodes", {"name": "Alone", "mesh": 0})
    result = Imported(model)
    assert (result.drawn, result.meshes) == ([("R_LOD0", [4, 2]), ("Alone", [4])], ["R_LOD0", "R_LOD0~2"])


def test_a_levels_own_transform_is_baked_in():
    model, normals = named("R_LOD0"), {"NORMAL": [[0, 0, 1]] * 6, "TANGENT": [[1, 0, 0, 1]] * 6}
    placed(model, "R_LOD1", (FLAT - (3, 0, 0)) / (-2, 4, 1), normals, scale=[-2, 4, 1], translation=[3, 0, 0])
    mesh = Imported(model).mesh("R_LOD0")
    a, b, c = at_level(mesh, 1).reshape(-1, 3, 3).swapaxes(0, 1)
    assert np.unique(at_level(mesh, 1), axis=0).tolist() == sorted(SQUARE.tolist())
    assert (np.cross(b - a, c - a)[:, 2] < 0).all()  # it was wound the other way in its own space
    assert at_level(mesh, 1, "tangent").tolist() == [[-1, 0, 0, -1]] * 6
    assert np.linalg.norm(at_level(mesh, 0, "tangent")[:, :3], axis=1) == pytest.approx(1)


def test_levels_that_stand_side_by_side_are_lined_up():
    model = named("R_LOD0")
    placed(model, "R_LOD1", FLAT, translation=[3, 0, 0])
    assert Imported(model).mesh("R_LOD0").primitives[0].lods[1].error == 0.25


def test_a_level_may_be_the_child_of_the_finest_and_other_children_stay():
    model = named("R", "R_LOD1", "Lamp")
    model["nodes"][0]["children"] = [1, 2]
    assert Imported(model).drawn == [("R", [4, 2]), ("Lamp", [1])]


def car():
    model = Gltf()
    for level, body in enumerate((PEAK, FLAT)):
        parts = [
            placed(model, f"Body_LOD{level}", body),
            placed(model, f"Wheel_LOD{level}", HALF, translation=[0, 0, 1]),
        ]
        model.add("nodes", {"name": f"Car_LOD{level}", "children": parts})
    return model


def test_a_level_may_be_an_empty_with_several_meshes():
    result = Imported(car())
    assert (result.drawn, result.warnings) == ([("Car_LOD0", [5, 3])], [])
    assert (result.meshes, result.mesh("Car_LOD0").bounds[5]) == (["Car_LOD0"], 1)


def test_a_collision_proxy_within_a_level_is_not_drawn_with_it():
    model = car()
    model["nodes"][2]["children"].append(placed(model, "UCX_Car", PEAK))
    result = Imported(model)
    assert (result.drawn, result.warnings) == ([("Car_LOD0", [5, 3])], [])
    assert result.entity["Car_LOD0"].collision


def test_a_part_that_is_marked_for_collision_keeps_its_own_mesh():
    model = car()
    model["nodes"][0]["name"] += "-col"
    result = Imported(model)
    assert result.drawn == [("Body_LOD0-col", [4, 2]), ("Wheel_LOD0", [1, 1])]
    assert result.entity["Body_LOD0-col"].collision


def test_parts_that_a_clip_moves_get_levels_of_their_own():
    animate(model := car(), 1, "translation", [[0, 0, 1], [0, 0, 2]])
    result = Imported(model)
    assert (result.drawn, result.warnings) == ([("Body_LOD0", [4, 2]), ("Wheel_LOD0", [1, 1])], [])


@pytest.mark.parametrize(("hidden", "drawn"), [([1], 1), ([0], 1), ([0, 1], 0)])
def test_a_group_shows_if_any_level_does(hidden, drawn):
    model = named("R_LOD0", "R_LOD1")
    for number in hidden:
        model["nodes"][number]["extensions"] = {"KHR_node_visibility": {"visible": False}}
    assert Imported(model).drawn == [("R_LOD0", [4, 2])] * drawn


def tree():
    """Bark has colours only at first, and a look. A billboard of its own material, twice as tall, takes over."""
    model = Gltf(materials=[{"name": name} for name in ("Bark", "Leaf", "Board", "Snow")])
    model["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Winter"}]}}
    look = {"extensions": {"KHR_materials_variants": {"mappings": [{"material": 3, "variants": [0]}]}}}
    placed(model, "T_LOD0", PEAK, {"COLOR_0": [[1, 0, 0]] * 12}, {"material": 0} | look)
    model["meshes"][0]["primitives"].insert(
        0, {"attributes": {"POSITION": model.accessor(HALF)}, "material": 1}
    )
    placed(model, "T_LOD1", FLAT, None, {"material": 0} | look)
    placed(model, "T_LOD2", HALF * (1, 2, 1), None, {"material": 2} | look)
    return model


def test_each_material_is_a_primitive_that_has_every_level():
    result = Imported(tree())
    mesh, entity = result.mesh("T_LOD0", lods=5), result.entity["T_LOD0"]
    assert counts(mesh) == [[1, 0, 0], [4, 2, 0], [0, 0, 1]]
    worn = [result.names[entity.materials[primitive.material_slot]] for primitive in mesh.primitives]
    assert worn == ["material/Leaf", "material/Bark", "material/Board"]
    assert len({tuple(lod.error for lod in primitive.lods) for primitive in mesh.primitives}) == 1
    assert at_level(mesh, 1, "color").tolist() == [[1, 1, 1, 1]] * 6
    swaps = [
        (swap.entity, swap.primitive, result.names[swap.material]) for swap in result.scene.variants[0].swaps
    ]
    assert swaps == [(0, 1, "material/Snow"), (0, 2, "material/Snow")]


def skinned(binds, weights=(0.75, 0.25)):
    """The coarser level lists the joints the other way round, with a third."""
    model = Gltf(nodes=[{"name": name} for name in "ABC"])
    model.add("nodes", {"children": [0, 1, 2]})
    placed(model, "S_LOD0", PEAK, {"JOINTS_0": [[0, 1]] * 12, "WEIGHTS_0": [weights] * 12}, skin=0)
    placed(model, "S_LOD1", FLAT + 5, {"JOINTS_0": [[2, 1, 0]] * 6, "WEIGHTS_0": [[5, 3, 2]] * 6}, skin=1)
    matrices = model.accessor([shifted(*bind).T.ravel() for bind in binds])
    model["skins"] = [{"joints": [0, 1]}, {"joints": [2, 1, 0], "inverseBindMatrices": matrices}]
    return model


def test_levels_with_skins_of_their_own_come_under_one():
    result = Imported(skinned([(-5, -5, -4), (-5, -5, -5), (-5, -5, -5)]))
    mesh, (skin,) = result.mesh("S_LOD0"), result.scene.skins
    assert [result.scene.entities[joint].name for joint in skin.joints] == ["A", "B", "C"]
    assert skin.inverse_binds[2, 12:15].tolist() == [0, 0, 1]
    assert at_level(mesh, 1, "joints").tolist() == [[0, 1, 2, 0]] * 6
    assert np.abs(at_level(mesh, 1)).max(0).tolist() == [1, 1, 0]


def morphed():
    model = Gltf()
    for level, (positions, lifts) in enumerate(
        [(PEAK, {"Up": 1, "Down": -1}), (FLAT, {"Down": -2, "Odd": 9})]
    ):
        targets = [{"POSITION": model.accessor(0 * positions + (0, 0, lift))} for lift in lifts.values()]
        placed(model, f"F_LOD{level}", positions, None, {"targets": targets})
        model["meshes"][level]["extras"] = {"targetNames": list(lifts)}
        animate(model, level, "weights", [0, 0, 1, 1])
    return model


def test_morph_targets_join_by_name_and_the_finests_channel_drives_them():
    result = Imported(morphed())
    mesh = result.mesh("F_LOD0")
    assert [[at_level(mesh, level, target=n)[0, 2] for n in (0, 1)] for level in (0, 1)] == [[1, -1], [0, -2]]
    assert [channel.node for channel in result.build("animation/A")[0].animation.channels] == [0]
    assert ["morph targets that its finest level lacks" in text for text in result.warnings] == [True]


def with_level(positions, **fields):
    placed(model := named("S_LOD0"), "S_LOD1", positions, **fields)
    return model


def instanced():
    model = with_level(FLAT)
    instances = {"attributes": {"TRANSLATION": model.accessor([ORIGIN])}}
    model["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": instances}
    return model


def half_skinned():
    del (model := skinned([(-5, -5, -5)] * 3))["nodes"][-1]["skin"]
    return model


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (with_level(FLAT + 9), "lies apart"),
        (instanced(), "instances differ"),
        (half_skinned(), "only some"),
        (skinned([(-5, -5, -5), (-5, -5, -4), (-5, -5, -5)]), "another pose"),
    ],
)
def test_a_level_that_cannot_be_merged_is_hidden_with_a_warning(model, words):
    result = Imported(model)
    assert result.drawn == [("S_LOD0", [4])]
    assert [words in text and "'S_LOD1' is hidden" in text for text in result.warnings] == [True]


def with_msft_lod(ids):
    model = named("High", "Medium", "Low")
    model["nodes"][0]["extensions"] = {"MSFT_lod": {"ids": ids}}
    model |= {"scenes": [{"nodes": [0]}], "extensionsUsed": ["MSFT_lod"], "extensionsRequired": ["MSFT_lod"]}
    return model


def test_msft_lod_gives_levels_which_nodes_may_share():
    model = with_msft_lod([1, 2])
    moved = {"name": "Far", "translation": [9, 0, 0], "rotation": [1, 0, 0, 1]}
    model["scenes"][0]["nodes"].append(model.add("nodes", model["nodes"][0] | moved))
    result = Imported(model, name_conventions=False)
    assert result.drawn == [("High", [4, 2, 1]), ("Far", [4, 2, 1])]
    assert (result.meshes, result.warnings) == (["High"], [])


def test_msft_lod_that_loops_still_draws_one_level():
    model = with_msft_lod([0, 1, 1, 2])
    model["nodes"][1]["extensions"] = {"MSFT_lod": {"ids": [0]}}
    assert Imported(model).drawn == [("High", [4, 2, 1])]


def test_msft_lod_of_a_missing_node_is_an_error():
    with pytest.raises(CookError, match="refers to node 7"):
        Imported(with_msft_lod([7]))


def test_an_fbx_lod_group_gives_levels_in_each_instances_own_materials():
    rig = Rig()
    shapes = [rig.ribbon("fine", 3), rig.ribbon("coarse", 2)]
    for name in ("stone", "moss"):
        material, group = (
            rig.material(name),
            rig.node(name, {}, rig.add("NodeAttribute", name, "LodGroup", "")),
        )
        for level, shape in enumerate(shapes):
            rig.node(f"{name} {level}", {"Visibility": level}, shape, material, parent=group)
    result = Imported(rig.data(), fbx_parts, name_conventions=False)
    assert (result.drawn, result.warnings) == ([("stone 0", [4, 2]), ("moss 0", [4, 2])], [])
    for name in ("stone", "moss"):
        assert [result.names[uuid] for uuid in result.entity[f"{name} 0"].materials] == [f"material/{name}"]


def test_fbx_levels_line_up_through_units_pivots_and_skins():
    rig = Rig(Z_UP_CENTIMETRES)
    bones = [root := rig.bone("root"), rig.bone("tip", parent=root)]
    for level, order in enumerate((bones, bones[::-1])):
        points = SQUARE + np.array([7 * level, 0, 0])
        rigid, bound = (rig.geometry(name, points, [(0, 1, 2, 3)]) for name in (f"r{level}", f"s{level}"))
        rig.node(
            f"R_LOD{level}",
            {"GeometricTranslation": (-7 * level, 0, 0), "RotationPivot": (level, 2, 0)},
            rigid,
        )
        rig.node(f"S_LOD{level}", {"Lcl Translation": (-7 * level, 0, 0)}, bound)
        rig.skin(bound, [(bone, shifted(-7 * level, 0, 0), dict.fromkeys(range(4), bone)) for bone in order])
    result = Imported(rig.data(), fbx_parts)
    assert (result.drawn, result.warnings) == ([("R_LOD0", [2, 2]), ("S_LOD0", [2, 2])], [])
    assert [result.mesh(name).primitives[0].lods[1].error for name in ("R_LOD0", "S_LOD0")] == pytest.approx(
        [0, 0], abs=1e-5
    )
    assert np.array_equal(*(at_level(result.mesh("S_LOD0"), level, "joints") for level in (0, 1)))


@pytest.fixture(scope="module")
def cooked(shared_project):
    files = {
        "tree.glb": tree(),
        "packed.glb": tree(),
        "skin.glb": skinned([(-5, -5, -5)] * 3),
        "face.glb": morphed(),
    }
    settings = rule("packed.glb", codec="meshopt", quantize=True, meshlets=True) + rule(
        "tree.glb", meshlets=True
    )
    shared_project.real_cooks = 0
    shared_project.write(
        {name: model.glb() for name, model in files.items()} | {"cook.toml": settings}
    ).cook()
    return shared_project


@pytest.mark.parametrize("name", ["tree", "packed"])
def test_an_empty_level_survives_the_codec_and_has_no_meshlets(cooked, name):
    mesh = cooked.load(f"{name}.glb#mesh/T_LOD0")
    clustered = [
        [lod.meshlets.records["triangle_count"].sum() if lod.meshlets else 0 for lod in p.lods]
        for p in mesh.primitives
    ]
    assert counts(mesh) == clustered == [[1, 0, 0], [4, 2, 0], [0, 0, 1]]


def test_the_c_reader_takes_empty_levels(cooked, c_views):
    for name in ("tree", "packed"):
        said = run(c_views, "results", input=cooked.read(f"{name}.glb#mesh/T_LOD0")).out
        assert f"mesh: {FINE}" in said


def test_bounds_hold_every_level(cooked):
    assert (
        cooked.load("tree.glb#mesh/T_LOD0").bounds
        == cooked.load("tree.glb").bounds
        == (-1, -2, 0, 1, 2, 0.25)
    )
    with Pak(cooked.pak) as pak:
        Poser(pak).scene_looseness("skin.glb")
        Poser(pak).clip_looseness("face.glb#animation/A", "face.glb", 3)


def test_the_viewer_draws_the_finest_level(cooked):
    placed_primitives = runpy.run_path(ROOT / "examples/viewer/posing.py")["placed_primitives"]
    with Mount().add(cooked.pak) as mount:
        assert [len(each.primitive.indices) for each in placed_primitives(mount, "tree.glb")] == [3, 12]


def test_exports_pass_the_validator(cooked):
    for name in ("tree.glb", "packed.glb", "skin.glb", "face.glb"):
        cooked.zpkg("export", name, "-o", name)
    assert node("validate.js", *cooked.root.glob("*.glb")) == {}


def test_an_export_holds_every_level(cooked):
    cooked.zpkg("export", "tree.glb", "-o", "tree.glb")
    again = Imported((cooked.root / "tree.glb").read_bytes())
    assert (counts(again.mesh("T_LOD0")), again.warnings) == ([[1, 0, 0], [4, 2, 0], [0, 0, 1]], [])
