"""Characters cooked from FBX stand where ufbx's own evaluation puts them, in the pak and in its export."""

import shutil

import numpy as np
import pytest

from pakformat import Mount
from tests.support.fbx import Y_UP, Z_UP_CENTIMETRES
from tests.support.fbx_rigs import CUBIC, REFUSES_SCALE, SCALES_BY_AXIS, STEPPED, Rig, shifted
from tests.support.poses import gap, posed_points
from tests.support.project import Project
from tests.support.tools import node
from tests.support.ufbx_poses import evaluated
from zpkg_tools.export.glb import export_glb

pytest.importorskip("ufbx")

FRAMES = (0, 0.25, 0.5, 0.875, 1)
BETWEEN_FRAMES = (0.3, 0.61)
CENTIMETRES = Y_UP | {"UnitScaleFactor": 1}


class Arm(Rig):
    """Three bones up the Y axis, which are bound straight and rest bent, and a take that bends them further."""

    def __init__(self, settings=Y_UP, joint=None, mesh=None, hand=None, namespace="", take="Move"):
        super().__init__(settings)
        if mesh is not False:
            self.sleeve = self.ribbon("sleeve")
            self.body = self.node("body", mesh, self.sleeve)
        up = {"Lcl Translation": (0, 1, 0), "Lcl Rotation": (5, 0, 10)} | (joint or {})
        self.root = self.bone(f"{namespace}root", {"Lcl Translation": (0.5, 0, 0)} | (joint or {}))
        self.elbow = self.bone(f"{namespace}elbow", up, self.root)
        self.hand = self.bone(f"{namespace}hand", up | (hand or {}), self.elbow)
        self.clusters = [
            (self.root, shifted(0, 0, 0), {0: 1, 1: 1, 2: 0.5, 3: 0.75}),
            (self.elbow, shifted(0, -1, 0), {2: 0.5, 3: 0.25, 4: 0.5, 5: 1}),
            (self.hand, shifted(0, -2, 0), {4: 1.5, 6: 1, 7: 0.5}),
        ]
        if take:
            self.stack, self.base = self.take(take)
            self.key(self.root, "Lcl Translation", {0: (0, 0, 0), 1: (1, 2, 3)})
            self.key(self.elbow, "Lcl Rotation", {0: (0, 0, 0), 0.5: (20, 10, 60), 1: (-30, 40, 90)}, CUBIC)

    def key(self, *arguments, **options):
        self.animate(self.base, *arguments, **options)
        return self

    def skinned(self, clusters=None):
        self.skin(self.sleeve, clusters or self.clusters)
        return self

    def scaled(self, root, elbow):
        self.key(self.root, "Lcl Scaling", {0: (1, 1, 1), 1: root})
        return self.key(self.elbow, "Lcl Scaling", {0: elbow, 0.5: (1, 1, 1)})


def four_influences():
    arm = Arm()
    thumb = arm.bone("thumb", {"Lcl Translation": (1, 0, 1)}, arm.hand)
    bones = (arm.root, arm.elbow, arm.hand, thumb)
    return arm.skinned(
        [(b, shifted(0, -n, 0), dict.fromkeys(range(2 * n, 8), n + 1)) for n, b in enumerate(bones)]
    )


def unweighted_vertices():
    arm = Arm(mesh={"Lcl Rotation": (0, 30, 0), "GeometricTranslation": (0, 0, 1)})
    return arm.skinned(arm.clusters[:2]).key(arm.body, "Lcl Translation", {0: (3, 0, 0), 1: (0, 0, 2)})


def two_meshes():
    arm = Arm().skinned()
    arm.node("glove", {}, glove := arm.ribbon("glove", 2), parent=arm.hand)
    arm.skin(glove, [(arm.hand, shifted(2, 0, 0), {0: 1, 1: 1}), (arm.root, shifted(0, 0, 1), {2: 1, 3: 1})])
    arm.node("ring", {"Lcl Translation": (0, 0, 1)}, arm.triangle("ring"), parent=arm.hand)
    return arm


def two_skeletons_and_a_bone_bound_twice():
    arm = Arm()
    pole = arm.bone("pole", {"Lcl Translation": (0, 0, 2)})
    return arm.skinned(
        [*arm.clusters, (pole, shifted(0, 0, 0), {7: 1}), (arm.elbow, shifted(1, 0, 0), {0: 1})]
    )


def layers():
    arm = Arm().skinned()
    added = arm.layer(arm.stack, Weight=50, BlendMode=0)
    arm.animate(added, arm.root, "Lcl Translation", {0: (4, 0, 0), 0.5: (0, 0, 4)})
    arm.animate(arm.layer(arm.stack, Weight=25, BlendMode=2), arm.elbow, "Lcl Rotation", {0: (80, 0, 0)})
    return arm


def steps_and_cycles():
    arm = Arm().skinned()
    arm.key(arm.hand, "Lcl Rotation", {0: (0, 0, 0), 0.25: (0, 0, 90), 0.625: (90, 0, 0)}, STEPPED)
    return arm.key(
        arm.hand, "Lcl Translation", {0: (0, 1, 0), 0.25: (0, 2, 0), 0.375: (0, 1, 0)}, repeats=True
    )


def part_of_the_keys():
    arm = Arm(take=None).skinned()
    arm.animate(arm.take("Move", 2, 3)[1], arm.elbow, "Lcl Rotation", {-1: (0, 0, 0), 5: (0, 90, 170)})
    return arm


def blend_shapes(mesh=None):
    arm = Arm(CENTIMETRES, mesh=mesh).skinned()
    deformer = arm.blend(arm.sleeve)
    arm.channel(deformer, "held", {100: {0: (0, 0, 1)}}, percent=30)
    shapes = {-50: {7: (1, 0, 0)}, 40: {6: (0, 0, 1), 7: (0, 1, 0)}, 80: {6: (-1, 0, 0)}}
    return arm.key(arm.channel(deformer, "swell", shapes, percent=60), "DeformPercent", {0: -70, 1: 100})


def instanced_blend_shapes():
    arm = Arm(mesh={"GeometricTranslation": (0, 0, 2)})
    arm.node("twin", {"GeometricRotation": (0, 90, 0)}, arm.sleeve, parent=arm.hand)
    channel = arm.channel(arm.blend(arm.sleeve), "swell", {100: {6: (0, 0, 1)}})
    return arm.key(channel, "DeformPercent", {0: 0, 1: 100})


GEOMETRIC = {
    "GeometricTranslation": (1, 0, 0),
    "GeometricRotation": (0, 40, 20),
    "GeometricScaling": (2, 1, -1),
}
PIVOTS = {"RotationPivot": (0.5, 0, 0), "RotationOffset": (0, 0, 1), "ScalingPivot": (0, 1, 0)}
ORIENTED = {"PreRotation": (30, 0, 0), "PostRotation": (0, 40, 0), "RotationOrder": 4, "RotationActive": 1}
CHARACTERS = {
    "plain": lambda: Arm().skinned(),
    "z up in centimetres": lambda: Arm(Z_UP_CENTIMETRES, mesh={"Lcl Translation": (9, 9, 9)}).skinned(),
    "left-handed": lambda: Arm(Y_UP | {"CoordAxisSign": -1}).skinned(),
    "left-handed with z up": lambda: Arm(Z_UP_CENTIMETRES | {"FrontAxisSign": 1}).skinned(),
    "pivots and joint orientation": lambda: (
        Arm(joint=PIVOTS | ORIENTED).skinned().scaled((2, 2, 2), (1, 2, 3))
    ),
    "geometric transform": lambda: blend_shapes(GEOMETRIC),
    "even scale refused": lambda: (
        Arm(CENTIMETRES, REFUSES_SCALE).skinned().scaled((3, 3, 3), (0.5, 0.5, 0.5))
    ),
    "even scale refused at rest": lambda: Arm(joint=REFUSES_SCALE | {"Lcl Scaling": (2, 2, 2)}).skinned(),
    "uneven scale refused": lambda: Arm(CENTIMETRES, REFUSES_SCALE).skinned().scaled((2, 2, 2), (1, 2, 0.5)),
    "zero scale refused": lambda: Arm(joint=REFUSES_SCALE).skinned().scaled((0, 0, 0), (1, 1, 1)),
    "even scale by axis": lambda: Arm(joint=SCALES_BY_AXIS).skinned().scaled((2, 2, 2), (0.5, 0.5, 0.5)),
    "uneven scale by axis": lambda: Arm(joint=SCALES_BY_AXIS).skinned().scaled((1, 2, 1), (1, 1, 1)),
}
CHARACTERS |= {
    make.__name__: make
    for make in (
        four_influences,
        unweighted_vertices,
        two_meshes,
        two_skeletons_and_a_bone_bound_twice,
        layers,
        steps_and_cycles,
        part_of_the_keys,
        blend_shapes,
        instanced_blend_shapes,
    )
}


def performer(**options):
    """Its hand has no keys, and is not where the character's is. Only its own file scales its bones."""
    arm = Arm(CENTIMETRES, REFUSES_SCALE, hand={"Lcl Rotation": (70, 0, 0)}, take="mixamo.com", **options)
    arm.take("Take 001")
    return arm.scaled((2, 2, 2), (0.5, 0.5, 0.5))


def idle_rotation_space(props):
    return Arm(joint=PIVOTS | props).skinned().scaled((2, 2, 2), (1, 2, 3))


@pytest.fixture(scope="module")
def cooked(shared_project):
    files = {name: make() for name, make in CHARACTERS.items()}
    files["character"] = Arm(CENTIMETRES, REFUSES_SCALE, namespace="hero:", take=None).skinned()
    files["walk"] = performer(mesh=False, namespace="mixamorig:")
    files["idle"] = idle_rotation_space(ORIENTED | {"RotationActive": 0})
    shared_project.write({f"{name}.fbx": rig.data() for name, rig in files.items()})
    shared_project.result = shared_project.cook()
    return shared_project


def exported(project, folder, names):
    """A project of the exports, which the glTF importer has read back."""
    again = Project(folder, real_cooks=0)
    with Mount().add(project.pak) as mount:
        again.write({f"{name}.glb": export_glb(mount, mount.entry(f"{name}.fbx")) for name in names})
    again.cook()
    return again


@pytest.fixture(scope="module")
def exports(cooked, tmp_path_factory):
    return exported(cooked, tmp_path_factory.mktemp("exports"), [*CHARACTERS, "walk"])


@pytest.fixture(scope="module")
def expected(cooked, tmp_path_factory):
    """By name, and by time or None for the rest pose."""
    folder = tmp_path_factory.mktemp("references")
    files = {name: (cooked.assets / f"{name}.fbx", "Move") for name in CHARACTERS}
    for name, rig, take in (
        ("walk", performer().skinned(), "mixamo.com"),
        ("idle", idle_rotation_space({}), "Move"),
    ):
        (folder / name).write_bytes(rig.data())
        files[name] = folder / name, take
    asked = [(name, time) for name in files for time in (None, *FRAMES, *BETWEEN_FRAMES)]
    requests = [(files[name][0], None if time is None else files[name][1], time) for name, time in asked]
    return dict(zip(asked, evaluated(requests), strict=True))


def assert_moves_as_expected(pak, scene, clip, expected, name):
    assert gap(np.array(expected[name, 0]), expected[name, 0.5]) > 0.05
    for time in (*FRAMES, *BETWEEN_FRAMES):
        # A scale and its inverse have keys of their own, which need not fall on frames.
        allowed = 2e-3 if time in BETWEEN_FRAMES else 5e-4 if "refused" in name or name == "walk" else 1e-5
        assert gap(posed_points(pak, scene, clip, time), expected[name, time]) < allowed, time


@pytest.mark.parametrize("name", CHARACTERS)
def test_the_rest_pose_is_ufbxs(cooked, expected, name):
    assert gap(posed_points(cooked.pak, f"{name}.fbx"), expected[name, None]) < 1e-5


@pytest.mark.parametrize("name", [*CHARACTERS, "idle"])
def test_a_take_moves_the_vertices_as_ufbx_does(cooked, expected, name):
    assert_moves_as_expected(cooked.pak, f"{name}.fbx", f"{name}.fbx#animation/Move", expected, name)


@pytest.mark.parametrize("name", CHARACTERS)
def test_the_export_moves_as_ufbx_does(exports, expected, name):
    assert_moves_as_expected(exports.pak, f"{name}.glb", f"{name}.glb#animation/Move", expected, name)


def test_the_exports_pass_the_validator(exports):
    assert node("validate.js", *exports.assets.glob("*.glb")) == {}


def test_a_file_of_only_animation_drives_a_character_from_another(cooked, expected):
    assert_moves_as_expected(cooked.pak, "character.fbx", "walk.fbx#animation/mixamo.com", expected, "walk")


def test_a_file_of_only_animation_gives_its_skeleton_and_the_takes_that_have_keys(cooked):
    paths = [path for path in cooked.records if path.startswith("walk.fbx")]
    assert sorted(paths) == ["walk.fbx", "walk.fbx#animation/mixamo.com"]
    assert list(map(cooked.path_of, cooked.load("walk.fbx").animations)) == ["walk.fbx#animation/mixamo.com"]
    names = {channel.node_name for channel in cooked.load("walk.fbx#animation/mixamo.com").channels}
    assert names == {"mixamorig:root", "mixamorig:elbow", "mixamorig:hand"}


def test_none_of_them_is_warned_about(cooked):
    assert cooked.result.err == ""


def test_real_rigs_from_blender_and_maya_move_as_ufbx_has_them(project, corpus, tmp_path_factory):
    sources = {"sausage": "blender_279_sausage_7400_binary", "cube": "maya_blend_shape_cube_7700_binary"}
    for name, file in sources.items():
        shutil.copyfile(corpus / f"fbx/ufbx/{file}.fbx", project.assets / f"{name}.fbx")
    assert project.cook().err == ""
    again = exported(project, tmp_path_factory.mktemp("real"), sources)
    paths = [path for path in project.records if "#animation/" in path]
    assert len(paths) == 4
    asked = [(path, frame / 24) for path in paths for frame in (0, 3, 10, 17)]
    asked = [(path, min(time, project.load(path).duration)) for path, time in asked]
    requests = [
        (project.assets / path.partition("#")[0], project.load(path).name, time) for path, time in asked
    ]
    for (path, time), points in zip(asked, evaluated(requests), strict=True):
        for pak, clip in ((project.pak, path), (again.pak, path.replace(".fbx", ".glb"))):
            assert gap(posed_points(pak, clip.partition("#")[0], clip, time), points) < 1e-4, (clip, time)
