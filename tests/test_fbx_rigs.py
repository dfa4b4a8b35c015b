"""What the FBX importer makes of skins, blend shapes, takes, cameras and lights, and what it warns of."""

import json
import math
from itertools import count
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest

from cook_rules.drafts.source import Link, Linker, Note, Source
from cook_rules.errors import CookError
from cook_rules.importers.fbx.parts import read
from cook_rules.importers.settings import ImportSettings
from tests.support.fbx import Y_UP, Z_UP_CENTIMETRES, properties
from tests.support.fbx_rigs import REFUSES_SCALE, STEPPED, Rig, shifted
from tests.support.tools import node

pytest.importorskip("ufbx")

STILL = shifted(0, 0, 0)
ALL = dict.fromkeys(range(3), 1)


def imported(rig):
    result = SimpleNamespace(warnings=[], mesh={}, animation={}, scene={}, material={})
    for part in read(Source("a.fbx", rig.data(), "", None, result.warnings), ImportSettings()):
        link = Linker(Link(UUID(int=n), "mesh") for n in count(1))
        getattr(result, part.kind)[part.name.partition("/")[2]] = part.build(link)
    result.scene = result.scene[""]
    result.entity = {entity.name: entity for entity in result.scene.entities}
    return result


def warned(result, name):
    return "\n".join(warning for warning in result.warnings if repr(name) in warning)


def placed_triangle(rig, name, **options):
    rig.node(name, {}, geometry := rig.triangle(name, **options))
    return geometry


def at_vertex(primitive, rows, position):
    return rows[(primitive.attributes["position"] == position).all(1)][0]


@pytest.fixture(scope="module")
def skinned():
    rig = Rig()
    bones = [root := rig.bone("0"), *(rig.bone(str(n), parent=root) for n in range(1, 6))]
    rig.skin(
        placed_triangle(rig, "six"), [(b, STILL, dict.fromkeys(range(3), n + 1)) for n, b in enumerate(bones)]
    )
    for name in ("shirt", "coat"):
        rig.skin(placed_triangle(rig, name), [(root, STILL, ALL), (bones[1], STILL, {})])
    for name, second in (("halves", {2: 1}), ("stacked", {1: 1, 2: 1})):
        rig.skin(geometry := placed_triangle(rig, name), [(root, STILL, {0: 1, 1: 1})])
        rig.skin(geometry, [(bones[1], STILL, second)])
    rig.skin(placed_triangle(rig, "weightless"), [(root, STILL, {0: 0})])
    rig.skin(placed_triangle(rig, "dual"), [(root, STILL, ALL)], "DualQuaternion")
    rig.skin(placed_triangle(rig, "blended"), [(root, STILL, ALL)], "Blend")
    rig.skin(placed_triangle(rig, "stray"), [(root, STILL, ALL | {9: 1})])
    rig.skin(placed_triangle(rig, "negative"), [(root, STILL, ALL), (bones[1], STILL, {0: -1})])
    rig.skin(twice := placed_triangle(rig, "twice"), [(root, STILL, ALL), (None, STILL, ALL)])
    rig.node("again", {}, twice)
    return imported(rig)


def influences(result, name, position):
    (primitive,) = result.mesh[name].primitives
    joints, weights = (at_vertex(primitive, primitive.attributes[s], position) for s in ("joints", "weights"))
    places = result.scene.skins[result.entity[name].skin].joints
    return {result.scene.entities[places[j]].name: w for j, w in zip(joints, weights, strict=True) if w}


def test_a_vertex_has_its_four_heaviest_bones_and_then_the_rest(skinned):
    assert influences(skinned, "six", (0, 0, 0)) == pytest.approx({str(n): (n + 1) / 18 for n in range(2, 6)})
    (primitive,) = skinned.mesh["six"].primitives
    assert primitive.attributes["joints1"][0].tolist() == [1, 0, 0, 0]
    assert primitive.attributes["weights1"][0] == pytest.approx([2 / 18, 1 / 18, 0, 0])
    assert primitive.most_joints == 6


def test_meshes_that_are_bound_alike_share_a_skin(skinned):
    assert skinned.entity["shirt"].skin == skinned.entity["coat"].skin != skinned.entity["six"].skin


def test_two_skins_on_one_mesh_become_one(skinned):
    assert [influences(skinned, "halves", at) for at in ((0, 0, 0), (0, 1, 0))] == [{"0": 1}, {"1": 1}]


def test_a_skin_without_weights_leaves_a_static_mesh(skinned):
    assert skinned.entity["weightless"].skin == -1
    assert "joints" not in skinned.mesh["weightless"].primitives[0].attributes


def test_what_a_skin_loses_is_warned_about(skinned):
    lost = {"stacked": "share vertices", "dual": "dual-quaternion", "twice": "instances"}
    lost |= {"stray": "on no vertex", "negative": "negative"}
    assert {name for name in skinned.mesh if warned(skinned, name)} == set(lost)
    assert all(words in warned(skinned, name) for name, words in lost.items())
    assert any("bones that it lacks" in warning for warning in skinned.warnings)


@pytest.fixture(scope="module")
def morphed():
    rig, lift = Rig(), {2: (0, 0, 1)}
    face = placed_triangle(rig, "face", normals=True)
    first, second = rig.blend(face, "mouth"), rig.blend(face, "eyes")
    rig.channel(first, "mouth.Smile", {50: lift, 100: lift}, percent=60)
    rig.channel(first, "mouth.Open", {100: lift}, percent=25, normal=(0.5, 0, 0))
    rig.channel(second, "eyes.Open", {100: dict.fromkeys(range(3), (1, 0, 0))}, normal=(0, 0, 0))
    rig.channel(second, "eyes.Shapeless", {})
    rig.channel(rig.blend(placed_triangle(rig, "torn")), "Tear", {100: {7: (0, 0, 1)}})
    return imported(rig)


def test_blend_shapes_keep_their_names_and_default_weights(morphed):
    names, weights = zip(*morphed.mesh["face"].targets, strict=True)
    assert names == ("Smile 50%", "Smile", "mouth.Open", "eyes.Open")
    assert weights == pytest.approx((0.8, 0.2, 0.25, 0))


def test_a_shapes_own_normals_are_kept(morphed):
    (primitive,) = morphed.mesh["face"].primitives
    assert at_vertex(primitive, primitive.targets[2]["normal"], (0, 1, 0)).tolist() == [0.5, 0, 0]


def test_a_shape_without_normals_turns_them_with_the_surface(morphed):
    (primitive,) = morphed.mesh["face"].primitives
    turned = primitive.attributes["normal"] + primitive.targets[1]["normal"]
    assert turned == pytest.approx(np.tile((0, -(0.5**0.5), 0.5**0.5), (3, 1)))
    assert list(primitive.targets[3]) == ["position"]


def test_a_shape_that_moves_a_missing_vertex_is_warned_about(morphed):
    assert morphed.warnings == [warned(morphed, "Tear")]


@pytest.fixture(scope="module")
def animated():
    rig, slide = Rig(), {1: (0, 0, 0), 3: (2, 0, 0)}
    door, lamp = rig.node("door", {}, rig.triangle("door")), rig.node("lamp", {"Visibility": 1})
    rig.bone("tail", parent=(hips := rig.bone("hips", parent=rig.node("armature"))))
    rig.bone("bystander")
    rig.animate(rig.take("late", 2, 2.5)[1], door, "Lcl Translation", slide)
    rig.animate(rig.take("unbounded", 0, 0)[1], door, "Lcl Translation", slide)
    rig.animate(rig.take("pose", 0, 0)[1], door, "Lcl Translation", {0: (1, 0, 0)})
    rig.animate(rig.take("jumps", 0, 4)[1], door, "Lcl Translation", slide, STEPPED)
    rig.animate(rig.take("spin")[1], door, "Lcl Rotation", {0: (0, 0, 0), 1: (0, 720, 0)})
    rig.animate(walk := rig.take("walk")[1], hips, "Lcl Translation", slide)
    rig.animate(walk, lamp, "Visibility", {0: 1, 1: 1})
    rig.animate(rig.take("WALK")[1], hips, "Lcl Translation", slide)
    rig.animate(rig.take("blink")[1], lamp, "Visibility", {0: 1, 0.5: 0}, STEPPED)
    paint = rig.material("paint", {"DiffuseColor": (1, 0, 0)})
    rig.animate(rig.take("repaint")[1], paint, "DiffuseColor", {0: (0, 0, 1)})
    orphan = rig.channel(rig.add("Deformer", "", "BlendShape", ""), "Smile", {})
    rig.animate(rig.take("grin")[1], orphan, "DeformPercent", {0: 0, 1: 100})
    return imported(rig)


def channel_of(result, take, path):
    return next(channel for channel in result.animation[take].animation.channels if channel.path == path)


@pytest.mark.parametrize(
    ("take", "times", "xs"), [("late", [0, 0.5], [1, 1.5]), ("unbounded", [0, 2], [0, 2]), ("pose", [0], [1])]
)
def test_a_clip_spans_its_takes_range_or_else_its_keys(animated, take, times, xs):
    channel = channel_of(animated, take, "translation")
    assert (channel.times.tolist(), channel.values[:, 0].tolist()) == (times, xs)


def test_stepped_keys_give_a_stepped_channel(animated):
    channel = channel_of(animated, "jumps", "translation")
    assert channel.interpolation == "step"
    assert (channel.times.tolist(), channel.values[:, 0].tolist()) == ([0, 3, 4], [0, 2, 2])


def test_whole_turns_between_two_keys_are_kept(animated):
    channel = channel_of(animated, "spin", "rotation")
    angles = np.unwrap(2 * np.arctan2(channel.values[:, 1], channel.values[:, 3]), period=4 * math.pi)
    assert np.degrees(angles) == pytest.approx(720 * channel.times, abs=1e-3)


def test_a_take_poses_the_whole_skeleton_that_it_moves_and_nothing_else(animated):
    def driven(take):
        return {channel.node_name for channel in animated.animation[take].animation.channels}

    assert (driven("walk"), driven("late")) == ({"armature", "hips", "tail"}, {"door"})


def test_a_clip_comes_with_the_hierarchy_that_it_moves(animated):
    armature, hips, tail = (animated.entity[name].node for name in ("armature", "hips", "tail"))
    parents = {number: rest.parent for number, rest in animated.animation["walk"].nodes.items()}
    assert parents == {armature: -1, hips: armature, tail: hips}


def test_each_take_that_moves_something_is_a_clip(animated):
    assert list(animated.animation) == ["late", "unbounded", "pose", "jumps", "spin", "walk", "WALK~2"]
    assert len(animated.scene.animations) == 7


def test_keys_that_a_clip_cannot_hold_are_warned_about(animated):
    lost = {"blink": "Visibility", "repaint": "DiffuseColor", "grin": "on no mesh"}
    assert all(words in warned(animated, take) for take, words in lost.items())
    assert len(animated.warnings) == len(lost)


def test_a_static_model_that_is_keyed_where_it_stands_has_no_clip():
    rig, angles = Rig(), (10.1, 20.2, 30.3)
    rock = rig.node("rock", {"Lcl Rotation": angles}, rig.triangle("rock"))
    rig.animate(rig.take("Default Take")[1], rock, "Lcl Rotation", {0: angles, 1: angles})
    result = imported(rig)
    assert (result.animation, result.scene.animations, result.warnings) == ({}, [], [])


def stretching(scale, props=None):
    rig = Rig()
    rig.bone("hand", REFUSES_SCALE, arm := rig.bone("arm", props))
    rig.animate(rig.take("reach")[1], arm, "Lcl Scaling", {0: (1, 1, 1), 1: scale})
    return rig


def test_an_uneven_scale_that_a_child_refuses_gets_a_named_entity_and_a_note():
    result = imported(stretching((2, 1, 1)))
    assert sorted(result.entity) == ["arm", "arm scale", "hand"]
    assert [(type(warning), "'arm scale'" in warning) for warning in result.warnings] == [(Note, True)]


def test_motion_that_is_not_played_is_warned_about():
    rig = stretching((2, 2, 2), {"ScalingPivot": (1, 0, 0)})
    rig.add("Constraint", "aim", "Aim", 'Type: "Aim"')
    rig.connect(rig.node("target"), rig.node("eye"), "LookAtProperty")
    wheel = rig.node("wheel", {"PreRotation": (90, 0, 0), "RotationActive": 0})
    rig.animate(rig.take("roll")[1], wheel, "Lcl Rotation", {0: (0, 0, 0), 0.5: (9, 0, 0)}, repeats=True)
    result = imported(rig)
    lost = {"arm": "pivot", "eye": "target", "wheel": "repeat"}
    assert all(words in warned(result, name) for name, words in lost.items())
    assert any("constraints" in warning for warning in result.warnings)


@pytest.mark.parametrize("what", ["a skin", "a blend shape", "the take 'far'"])
def test_a_number_out_of_range_is_refused(what):
    rig = Rig()
    geometry, bone = placed_triangle(rig, "mesh"), rig.bone("bone")
    rig.skin(geometry, [(bone, STILL, {0: 1e300 if "skin" in what else 1})])
    rig.channel(rig.blend(geometry), "shape", {100: {0: (0, 0, 1e300 if "shape" in what else 1)}})
    rig.animate(rig.take("far")[1], bone, "Lcl Translation", {0: (0, 0, 1e300 if "take" in what else 1)})
    with pytest.raises(CookError, match=f"{what} holds a number that is infinite"):
        imported(rig)


LENS = {"AspectWidth": 200, "AspectHeight": 100, "FieldOfView": 40, "NearPlane": 10, "FarPlane": 500}
CAMERAS = {
    "wide": LENS,
    "flat": LENS | {"CameraProjectionType": 1, "OrthoZoom": 2, "GateFit": 2},
    "unclipped": {"FieldOfView": 40},
    "close": LENS | {"NearPlane": 0},
    "Producer Top": LENS,
    "blind": LENS | {"FieldOfView": 0},
}
LIGHTS = {
    "sun": {"LightType": 1, "Color": (2, 1, 0), "Intensity": 150},
    "torch": {"LightType": 2, "InnerAngle": 30, "OuterAngle": 60, "DecayType": 2},
    "hard": {"LightType": 2, "InnerAngle": 200, "OuterAngle": 200},
    "bulb": {"EnableFarAttenuation": 1, "FarAttenuationEnd": 300, "DecayType": 1, "CastShadows": 1},
    "off": {"CastLight": 0},
    "panel": {"LightType": 3},
    "dark": {"Intensity": -100},
}


def studio(settings=Z_UP_CENTIMETRES, creator="tests"):
    rig = Rig(settings, creator)
    for kind, table in (("Camera", CAMERAS), ("Light", LIGHTS)):
        for name, props in table.items():
            holder = rig.node(name, {}, rig.add("NodeAttribute", "", kind, properties(props)))
            rig.node(f"under {name}", {"Lcl Translation": (100, 0, 0)}, parent=holder)
    return rig


def staged(rig):
    result = imported(rig)
    scene, worlds, result.fitted = result.scene, [], {}
    for entity in scene.entities:
        worlds.append((worlds[entity.parent] if entity.parent >= 0 else np.eye(4)) @ entity.matrix)
        for items, number in ((scene.cameras, entity.camera), (scene.lights, entity.light)):
            if number >= 0:
                own = vars(items[number])
                result.fitted[own["name"]] = SimpleNamespace(
                    **own, axes=worlds[-1][:3, :3].T, hidden=entity.hidden
                )
    result.origin = {entity.name: world[:3, 3] for entity, world in zip(scene.entities, worlds, strict=True)}
    return result


@pytest.fixture(scope="module")
def lit():
    return staged(studio())


def test_a_camera_looks_along_its_nodes_x_with_y_up_and_no_scale(lit):
    _, up, back = lit.fitted["wide"].axes
    assert np.array([-back, up]) == pytest.approx(np.array([(1, 0, 0), (0, 0, -1)]), abs=1e-6)


def test_an_editors_viewport_is_no_camera(lit):
    assert "Producer Top" in lit.entity and "Producer Top" not in lit.fitted


def test_a_light_shines_down_its_nodes_y(lit):
    assert -lit.fitted["sun"].axes[2] == pytest.approx((0, 0, 1), abs=1e-6)


def test_the_children_of_cameras_and_lights_are_not_turned(lit):
    assert [*lit.origin["under wide"], *lit.origin["under sun"]] == pytest.approx([1, 0, 0] * 2, abs=1e-6)


def test_a_left_handed_static_model_stays_upright():
    rig = Rig(Y_UP | {"CoordAxisSign": -1})
    rig.node("rock", {"Lcl Translation": (1, 2, 3)}, rig.triangle("rock"))
    assert np.sign(staged(rig).origin["rock"]).tolist() == [-1, 1, 1]


def test_a_camera_from_a_left_handed_file_is_not_a_mirror():
    axes = staged(studio(Y_UP | {"CoordAxisSign": -1})).fitted["wide"].axes
    assert (np.linalg.det(axes), *axes[1], *-axes[2]) == pytest.approx((1, 0, 1, 0, -1, 0, 0), abs=1e-6)


def test_lenses_are_in_radians_and_metres(lit):
    def lens(name):
        return [getattr(lit.fitted[name], field) for field in ("projection", "x", "y", "near", "far")]

    assert lens("wide") == pytest.approx(["perspective", 2, math.radians(40), 0.1, 5])
    assert lens("flat") == pytest.approx(["orthographic", 0.3, 0.15, 0.1, 5])
    assert lens("unclipped")[3:] == pytest.approx([0.1, 40])


def test_blenders_orthographic_scale_is_in_metres_already():
    assert staged(studio(creator="Blender (stable FBX IO) - 4.2.0 - 5.12.4")).fitted["flat"].x == 1


def test_lights_keep_their_colour_cone_and_reach(lit):
    sun, torch, bulb = (lit.fitted[name] for name in ("sun", "torch", "bulb"))
    assert (sun.type, sun.color, sun.intensity) == ("directional", (1, 0.5, 0), 3)
    assert (torch.type, torch.extras) == ("spot", "")
    assert np.degrees([torch.inner_cone, torch.outer_cone]) == pytest.approx([15, 30])
    assert (bulb.type, bulb.range) == ("point", pytest.approx(3))
    assert json.loads(bulb.extras) == {"fbx": {"decay": "linear", "cast_shadows": True}}


def test_a_light_that_is_switched_off_is_hidden(lit):
    assert [name for name, item in lit.fitted.items() if item.hidden] == ["off"]


def test_what_cameras_and_lights_lose_is_warned_about(lit):
    lost = {"close": "near plane", "blind": "left out", "panel": "point light", "dark": "darkens"}
    assert all(words in warned(lit, name) for name, words in lost.items())
    assert len(lit.warnings) == len(lost) and "blind" not in lit.fitted


def test_exported_cameras_and_lights_pass_the_validator(project):
    project.write({"studio.fbx": studio().data()}).cook()
    project.zpkg("export", "studio.fbx", "-o", "studio.glb")
    assert node("validate.js", project.root / "studio.glb") == {}
