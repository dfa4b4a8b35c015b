"""FBX materials, textures and nodes. Each read starts a process, so one file holds many cases."""

import json
import math
from codecs import BOM_UTF8
from itertools import count, repeat
from types import SimpleNamespace
from uuid import UUID

import numpy as np
import pytest

from cook_rules.drafts.source import Link, Linker, Source
from cook_rules.errors import CookError
from cook_rules.importers.fbx.parts import read
from cook_rules.importers.settings import ImportSettings
from pakformat.payloads.material import encode_material, load_material
from tests.support.fbx import Y_UP, Z_UP_CENTIMETRES, Fbx, properties
from tests.support.samples import image, rule, solid
from tests.support.tools import node
from zpkg_tools.gltf_factors import stated_factors

pytest.importorskip("ufbx")

FILES = {"grey.png": solid((90, 90, 90)), "blue.png": solid((128, 128, 255))}
PHYSICAL = {"3dsMax|ClassIDa": 0x3D6B1CEC, "3dsMax|ClassIDb": 0xDEADC001 - (1 << 32)}
MAX_GLTF = {"3dsMax|ClassIDa": 943849874, "3dsMax|ClassIDb": 1174294043}
SPEC_GLOSS = {"3dsMax|ClassIDa": -804315648, "3dsMax|ClassIDb": 31173939}


def prefixed(prefix, **values):
    return {prefix + name: value for name, value in values.items()}


def imported(data):
    warnings = []

    def beside(lookup, *_):
        return Source(lookup.text, FILES[lookup.text], "", beside, []) if lookup.text in FILES else None

    result = SimpleNamespace(material={}, mesh={}, files={}, warnings=warnings)
    for part in read(Source("a.fbx", data, "", beside, warnings), ImportSettings()):
        link = Linker(Link(UUID(int=n), "mesh") for n in count(1))
        draft = part.build(link)
        if part.kind == "material":
            result.material[draft.material.name] = draft.material
            result.files[draft.material.name] = [request.reference.text for request in link.requests]
        elif part.kind == "mesh":
            (result.mesh[part.name.rpartition("/")[2]],) = draft.primitives
        else:
            result.entities = draft.entities
    result.entity = {entity.name: entity for entity in result.entities}
    return result


def slots(material):
    return {binding.slot: binding.strength for binding in material.textures}


def warned(result, name):
    return "\n".join(warning for warning in result.warnings if repr(name) in warning)


def world(result, entity):
    return (
        entity.matrix if entity.parent < 0 else world(result, result.entities[entity.parent]) @ entity.matrix
    )


OPACITIES = {
    "by colour": ({"TransparentColor": (0.6, 0.6, 0.6), "TransparencyFactor": 1}, 0.4),
    "by factor": ({"TransparentColor": (1, 1, 1), "TransparencyFactor": 0.6}, 0.4),
    "by factor alone": ({"TransparencyFactor": 0.6}, 0.4),
    "by opacity": ({"TransparentColor": (1, 1, 1), "Opacity": 0.4}, 0.4),
    "opaque in Maya": ({"TransparencyFactor": 1}, 1),
    "opaque in Max": ({"TransparentColor": (1, 1, 1), "TransparencyFactor": 0}, 1),
}
PLACEMENTS = {
    "moved": (
        {"Translation": (0.25, 0.5, 0), "Scaling": (2, 3, 1)},
        lambda u, v: (2 * u + 0.25, 3 * v + 0.5),
    ),
    "turned": ({"Rotation": (0, 0, 90)}, lambda u, v: (-v, u)),
    "stretched and turned": ({"Rotation": (0, 0, 90), "Scaling": (2, 3, 1)}, lambda u, v: (-3 * v, 2 * u)),
    "pivoted": ({"Rotation": (0, 0, 90), "TextureRotationPivot": (0.5, 0.5, 0)}, lambda u, v: (1 - v, u)),
    "swapped": ({"UVSwap": 1, "Scaling": (2, 3, 1)}, lambda u, v: (3 * v, 2 * u)),
}


@pytest.fixture(scope="module")
def shaded():
    fbx = Fbx()
    material, texture = fbx.material, fbx.texture
    for name, (props, _) in OPACITIES.items():
        material(name, props, model="lambert" if "colour" in name else "phong")
    for name, (props, _) in PLACEMENTS.items():
        material(name, maps={"DiffuseColor": texture(**props)})
    material("dim", {"DiffuseColor": (1, 0.5, 0), "DiffuseFactor": 0.8})
    material("dim map", {"DiffuseColor": (0, 0, 0), "DiffuseFactor": 0.8}, {"DiffuseColor": texture()})
    material("glowing", {"EmissiveColor": (4, 2, 0), "EmissiveFactor": 0.5})
    shiny = {"SpecularColor": (1, 0.5, 0), "SpecularFactor": 0.5, "ShininessExponent": 25}
    material("shiny", shiny, {"ShininessExponent": texture()})
    material("cut out", maps={"DiffuseColor": texture(), "TransparentColor": texture("holes.png")})
    material("own alpha", maps={"DiffuseColor": texture(), "TransparentColor": texture()})
    material("bumpy", {"BumpFactor": 0.3}, {"Bump": texture("grey.png")})
    material("normals as bump", {"BumpFactor": 0.3}, {"Bump": texture("blue.png")})
    relief = {"NormalMap": texture("blue.png"), "Bump": texture("grey.png"), "DisplacementColor": texture()}
    material("all relief", {"BumpFactor": 0.5, "DisplacementFactor": 2}, relief)
    material("reflective", maps={"DiffuseColor": (shared := texture()), "ReflectionColor": shared})
    material("procedural", {"DiffuseColor": (1, 0, 0)}, {"DiffuseColor": texture("")})
    material("projected", maps={"DiffuseColor": texture(CurrentMappingType=4)})
    for name, files in (("one layer", ["t.png"]), ("two layers", ["under.png", "over.png"])):
        layered = fbx.add("LayeredTexture", name, "", "")
        for file in files:
            fbx.connect(texture(file), layered)
        material(name, maps={"DiffuseColor": layered})
    glass = prefixed("Maya|", base=0.5, baseColor=(1, 1, 0), transmission=0.75, specularIOR=1.25, coat=0.5)
    glass |= prefixed("Maya|", opacity=(0.5, 0.5, 0.5), sheen=0, sheenRoughness=0.3, specularRoughness=0.25)
    material("arnold", glass, model="unknown", shader="ARNOLD_SHADER_ID")
    velvet = prefixed("Maya|", coat=0.0, coatRoughness=0.25, specular=0.5, specularColor=(1, 0, 0))
    velvet |= prefixed("Maya|", sheen=0.5, sheenColor=(1, 0.5, 0), sheenRoughness=0.75)
    maps = prefixed("Maya|", coat=texture("grey.png"), specularColor=texture())
    material("velvet", velvet, maps, "unknown", "ARNOLD_SHADER_ID")
    jade = prefixed("3dsMax|extension|", enableVolume=1, volumeThickness=2, volumeDistance=4)
    material("jade", MAX_GLTF | jade | {"3dsMax|extension|volumeColor": (0, 1, 0.5)}, model="unknown")
    stingray = prefixed("Maya|", base_color=(0, 1, 0), use_color_map=0, use_normal_map=1, uv_scale=(2, 4, 0))
    maps = prefixed("Maya|TEX_", color_map=texture(), normal_map=texture(), brdf_lut=texture())
    material("stingray", stingray | {"Maya|opacity": 0.5}, maps, "unknown", "SFX_PBS_SHADER")
    inputs = "3dsMax|Parameters|"
    physical = prefixed(inputs, roughness=0.75, roughness_inv=1, bump_map_amt=0.5, base_color_map_on=0)
    maps = prefixed(inputs, bump_map=texture("grey.png"), base_color_map=texture())
    material("physical", PHYSICAL | physical, maps, "unknown")
    glossy = prefixed("3dsMax|main|", glossiness=0.75, useGlossiness=1)
    material("glossy", SPEC_GLOSS | glossy, {"3dsMax|main|glossiness_map": texture()}, "unknown")
    material("plug-in", {"3dsMax|ClassIDa": 7, "3dsMax|ClassIDb": 8}, model="unknown")
    leaf = prefixed("3dsMax|main|", alphaMode=2, alphaCutoff=0.25, DoubleSided=1)
    material("leaf", MAX_GLTF | leaf, model="unknown")
    second = material("second", maps={"DiffuseColor": texture(), "NormalMap": texture(UVSet="b")})
    fbx.node("in order", {}, fbx.triangle("in order", "ab"), second)
    fbx.node("reordered", {}, fbx.triangle("reordered", "ba"), second)
    fbx.node(
        "third", {}, fbx.triangle("third", "abc"), material("third", maps={"NormalMap": texture(UVSet="c")})
    )
    unknown = material("unknown set", maps={"DiffuseColor": texture(UVSet="default")})
    fbx.node("unknown set", {}, fbx.triangle("unknown set", "ab"), unknown)
    maps = {
        p: texture(UVSet=n)
        for p, n in zip(("DiffuseColor", "NormalMap", "EmissiveColor"), "abc", strict=True)
    }
    fbx.node("three sets", {}, fbx.triangle("three sets", "abc"), material("greedy", maps=maps))
    return imported(fbx.data())


@pytest.mark.parametrize("name", OPACITIES)
def test_transparency_gives_the_alpha(shaded, name):
    material, alpha = shaded.material[name], OPACITIES[name][1]
    assert material.base_color[3] == pytest.approx(alpha)
    assert material.alpha_mode == ("blend" if alpha < 1 else "opaque")


def test_a_transparency_map_is_bound_unless_it_is_the_colour_map(shaded):
    assert list(slots(shaded.material["cut out"])) == ["base_color", "opacity"]
    assert shaded.material["cut out"].alpha_mode == "blend"
    assert list(slots(shaded.material["own alpha"])) == ["base_color"]


def test_the_diffuse_factor_scales_the_colour_or_its_map(shaded):
    assert shaded.material["dim"].base_color == pytest.approx((0.8, 0.4, 0, 1))
    assert shaded.material["dim map"].base_color == pytest.approx((0.8, 0.8, 0.8, 1))


def test_an_emissive_colour_past_one_goes_into_the_strength(shaded):
    material = shaded.material["glowing"]
    assert (material.emissive, material.emissive_strength) == ((1, 0.5, 0), 2)


def test_phongs_highlight_is_kept_in_the_extras(shaded):
    kept = {"specular_color": [1, 0.5, 0], "specular_factor": 0.5, "specular_exponent": 25}
    assert json.loads(shaded.material["shiny"].extras) == {"fbx": kept}
    assert shaded.material["dim"].extras == ""


@pytest.mark.parametrize(
    ("name", "slot", "roughness"), [("shiny", "shininess", 0.5), ("glossy", "glossiness", 0.25)]
)
def test_gloss_is_not_taken_for_roughness(shaded, name, slot, roughness):
    assert (list(slots(shaded.material[name])), shaded.material[name].roughness) == ([slot], roughness)


def test_a_bump_map_is_a_height_if_it_is_grey(shaded):
    assert slots(shaded.material["bumpy"]) == pytest.approx({"height": 0.3})
    assert slots(shaded.material["normals as bump"]) == pytest.approx({"normal": 0.3})


def test_normal_bump_and_displacement_maps_are_all_kept(shaded):
    assert slots(shaded.material["all relief"]) == {"normal": 0.5, "bump": 0.5, "height": 2}


def test_a_layered_texture_gives_its_bottom_layer(shaded):
    assert (shaded.files["one layer"], shaded.files["two layers"]) == (["t.png"], ["under.png"])


def test_a_procedural_texture_leaves_the_colour(shaded):
    assert shaded.material["procedural"].base_color == (1, 0, 0, 1)


def test_only_what_is_lost_is_warned_about(shaded):
    lost = {"reflective": "reflection_color", "procedural": "is procedural", "projected": "is projected"}
    lost |= {"two layers": "is layered", "plug-in": "is read as Phong"}
    assert {name for name in shaded.material if warned(shaded, name)} == set(lost)
    assert all(words in warned(shaded, name) for name, words in lost.items())


def test_arnolds_standard_surface(shaded):
    material = shaded.material["arnold"]
    assert (material.base_color, material.alpha_mode) == ((0.5, 0.5, 0, 0.5), "blend")
    assert (material.transmission, material.ior, material.roughness) == (0.75, 1.25, 0.25)
    assert json.loads(material.extras) == {"fbx": {"coat_factor": 0.5}}
    assert (material.clearcoat, material.sheen_color, material.sheen_roughness) == (0.5, (0, 0, 0), 0)


def test_a_layered_materials_coat_sheen_and_specular_are_fields(shaded):
    material = load_material(encode_material(shaded.material["velvet"]))
    assert (material.clearcoat, material.clearcoat_roughness) == (1, 0.25)
    assert (material.sheen_color, material.sheen_roughness) == ((0.5, 0.25, 0), 0.75)
    assert (material.specular_strength, material.specular_color) == (0.5, (1, 1, 1))
    assert {binding.slot_code for binding in material.textures} == {"clearcoat", "specular", "specular_color"}
    assert stated_factors(shaded.material["shiny"]) == {}


def test_the_volume_of_3ds_maxs_gltf_material(shaded):
    assert stated_factors(shaded.material["jade"]) == {
        "thickness": 2,
        "attenuation_distance": 4,
        "attenuation_color": (0, 1, 0.5),
    }


def test_stingray_pbs(shaded):
    material = shaded.material["stingray"]
    assert material.base_color == (0, 1, 0, 0.5)
    assert [(binding.slot, binding.scale) for binding in material.textures] == [("normal", (2, 4))]


def test_the_physical_material_of_3ds_max(shaded):
    assert (shaded.material["physical"].roughness, slots(shaded.material["physical"])) == (
        0.25,
        {"height": 0.5},
    )


def test_the_gltf_material_of_3ds_max(shaded):
    material = shaded.material["leaf"]
    assert (material.alpha_mode, material.alpha_cutoff, material.double_sided) == ("mask", 0.25, True)


def test_blenders_principled_shader():
    fbx = Fbx(creator="Blender (stable FBX IO) - 4.2.0 - 5.12.4")
    props = {"TransparentColor": (0.1, 0.1, 0.1), "TransparencyFactor": 0.5, "SpecularFactor": 0.25}
    maps = {"NormalMap": fbx.texture(), "ShininessExponent": fbx.texture()}
    fbx.material("m", props | {"ReflectionFactor": 0.75, "BumpFactor": 2}, maps)
    material = imported(fbx.data()).material["m"]
    assert (material.base_color[3], material.metallic, material.extras) == (0.5, 0.75, "")
    assert slots(material) == {"normal": 2, "roughness": 1}


def test_a_factor_out_of_range_is_refused():
    fbx = Fbx()
    fbx.material("m", {"Opacity": 1e300})
    with pytest.raises(CookError, match="a material holds a number that is infinite"):
        imported(fbx.data())


@pytest.mark.parametrize("name", PLACEMENTS)
def test_a_placed_texture_is_sampled_at_the_same_spot(shaded, name):
    (binding,) = shaded.material[name].textures
    cos, sin = math.cos(binding.rotation), math.sin(binding.rotation)
    for u, v in ((0, 0), (1, 0), (0.25, 0.75)):
        sampled = (
            np.array([[cos, sin], [-sin, cos]]) @ np.multiply(binding.scale, (u, 1 - v)) + binding.offset
        )
        assert (sampled[0], 1 - sampled[1]) == pytest.approx(PLACEMENTS[name][1](u, v))


@pytest.mark.parametrize(
    ("mesh", "material", "uv_set", "place"),
    [("in order", "second", 1, 1), ("reordered", "second", 1, 0), ("third", "third", 2, 2)],
)
def test_a_map_and_its_tangents_use_the_uv_set_that_it_names(shaded, mesh, material, uv_set, place):
    primitive = shaded.mesh[mesh]
    assert shaded.material[material].texture("normal").uv_set == primitive.normal_map_uv == uv_set
    assert primitive.attributes[f"uv{uv_set}"][0, 0] == place


def test_an_unknown_uv_set_is_the_first(shaded):
    assert shaded.material["unknown set"].textures[0].uv_set == 0


def test_maps_on_three_uv_sets_each_get_their_own(shaded):
    assert {t.slot: t.uv_set for t in shaded.material["greedy"].textures} == {
        "base_color": 0,
        "normal": 1,
        "emissive": 2,
    }
    assert [shaded.mesh["three sets"].attributes[f"uv{n}"][0, 0] for n in range(3)] == [0, 1, 2]
    assert not warned(shaded, "three sets")


def test_every_colour_set_is_carried():
    fbx = Fbx()
    fbx.node("m", {}, fbx.triangle("m", colors=[(1, 0, 0, 1), (0, 1, 0, 0.5)]))
    attributes = imported(fbx.data()).mesh["m"].attributes
    assert [attributes[name][0].tolist() for name in ("color", "color1")] == [[1, 0, 0, 1], [0, 1, 0, 0.5]]


def test_colours_keep_their_range_until_gltf_forbids_it(project):
    fbx = Fbx()
    fbx.node("m", {}, fbx.triangle("m", colors=[(4, -1, 0.5, 1)]))
    project.write({"a.fbx": fbx.data()}).cook()
    assert project.load("a.fbx#mesh/m").primitives[0].attribute("color").data[0].tolist() == [4, -1, 0.5, 1]
    project.zpkg("export", "a.fbx", "-o", "a.glb")
    assert node("validate.js", project.root / "a.glb") == {}


TURNED = {"Lcl Rotation": (10, 20, 30), "Lcl Translation": (1, 2, 3), "Lcl Scaling": (2, 3, -4)}
TURNED |= {"RotationPivot": (5, 6, 7), "ScalingPivot": (3, 1, 2), "ScalingOffset": (1, 0, 1)}
ROTATION_SPACE = {"PreRotation": (30, 0, 0), "PostRotation": (0, 40, 0), "RotationOrder": 4}


@pytest.fixture(
    scope="module",
    params=[Y_UP, Z_UP_CENTIMETRES, Y_UP | {"CoordAxisSign": -1}],
    ids=["y up", "z up", "left-handed"],
)
def placed(request):
    fbx = Fbx(request.param)
    node, triangle = fbx.node, fbx.triangle
    for prefix, parent in (("top", 0), ("inner", node("group"))):
        node(f"{prefix} plain", TURNED, parent=parent)
        node(f"{prefix} off", TURNED | ROTATION_SPACE | {"RotationActive": 0}, parent=parent)
        limits = {"RotationActive": 1, "RotationSpaceForLimitOnly": 1}
        node(f"{prefix} limits", TURNED | ROTATION_SPACE | limits, parent=parent)
    node("on", {"PreRotation": (90, 0, 0), "RotationActive": 1}, parent=node("holder"))
    node("mirror", {"GeometricScaling": (-1, 1, 1)}, triangle("mirror", normals=True))
    node("bare mirror", {"GeometricScaling": (1, 1, -1)}, triangle("bare mirror"))
    node("half turn", {"GeometricScaling": (-1, -1, 1)}, triangle("half turn", normals=True))
    node("quarter", {"GeometricRotation": (90, 0, 90)}, triangle("quarter", normals=True))
    shared = triangle("shared", normals=True)
    node("left", {"GeometricScaling": (-1, 1, 1)}, shared, parent=(pair := node("pair")))
    node("right", {"GeometricTranslation": (5, 0, 0), "Show": 0}, shared, parent=pair)
    node("unscaled", {"InheritType": 2}, parent=node("big", {"Lcl Scaling": (2, 3, 4)}, parent=pair))
    node("inside", {}, triangle("inside"), parent=node("hidden", {"Visibility": 0}, triangle("hidden")))
    node("faint", {"Visibility": 0.5})
    node(
        "free",
        {"Visibility Inheritance": 0},
        parent=(veil := node("veil", {"Visibility": 0}, triangle("veil"))),
    )
    node("bound", parent=veil)
    node("child", parent=node("not shown", {"Show": 0}, triangle("not shown")))
    fbx.connect(
        node("layered"), fbx.add("CollectionExclusive", "off", "DisplayLayer", properties({"Show": 0}))
    )
    return imported(fbx.data())


def drawn_by(result, name):
    """The entity that has the node's mesh."""
    entity = result.entity[name]
    children = (e for e in result.entities if e.parent >= 0 and result.entities[e.parent] is entity)
    return entity if entity.mesh else next(child for child in children if child.mesh)


def is_hidden(result, entity):
    return entity.hidden or (entity.parent >= 0 and is_hidden(result, result.entities[entity.parent]))


@pytest.mark.parametrize("name", ["top off", "top limits", "inner off", "inner limits"])
def test_a_rotation_space_that_is_not_active_is_ignored(placed, name):
    plain = placed.entity[f"{name.split()[0]} plain"]
    assert placed.entity[name].matrix == pytest.approx(plain.matrix, abs=1e-5)


def test_an_active_pre_rotation_is_applied(placed):
    assert placed.entity["on"].rotation == pytest.approx((0.5**0.5, 0, 0, 0.5**0.5))


@pytest.mark.parametrize(("name", "z"), [("mirror", 1), ("bare mirror", -1), ("half turn", 1), ("shared", 1)])
def test_the_winding_agrees_with_the_normals(placed, name, z):
    primitive = placed.mesh[name]
    a, b, c = primitive.attributes["position"][primitive.indices]
    assert np.cross(b - a, c - a).tolist() == primitive.attributes["normal"][0].tolist() == [0, 0, z]


def test_a_quarter_turn_leaves_no_trace_of_the_systems_sine(placed):
    attributes = placed.mesh["quarter"].attributes
    assert set(np.abs([attributes["position"], attributes["normal"]]).ravel().tolist()) == {0, 1}


def test_instances_keep_their_own_geometric_transforms(placed):
    assert drawn_by(placed, "left").scale == (-1, 1, 1)
    assert drawn_by(placed, "right").translation == (5, 0, 0)


def test_a_child_may_ignore_its_parents_scale(placed):
    assert world(placed, placed.entity["unscaled"]) == pytest.approx(world(placed, placed.entity["pair"]))


def test_a_node_with_no_visibility_is_hidden_with_its_descendants(placed):
    assert [placed.entity[name].hidden for name in ("hidden", "inside", "faint")] == [True, False, False]
    assert is_hidden(placed, placed.entity["inside"])


def test_a_child_that_does_not_inherit_visibility_stays_shown(placed):
    entities = (drawn_by(placed, "veil"), placed.entity["bound"], placed.entity["free"])
    assert [is_hidden(placed, entity) for entity in entities] == [True, True, False]


def test_show_hides_only_the_nodes_own_mesh(placed):
    assert is_hidden(placed, drawn_by(placed, "not shown")) and is_hidden(placed, drawn_by(placed, "right"))
    assert not is_hidden(placed, placed.entity["child"])


def test_a_hidden_display_layer_hides_its_nodes(placed):
    assert placed.entity["layered"].hidden


def test_text_saved_with_a_byte_order_mark_and_crlf_is_read():
    fbx = Fbx()
    fbx.node("a", {}, fbx.triangle("a"))
    assert list(imported(BOM_UTF8 + fbx.data().replace(b"\n", b"\r\n")).mesh) == ["a"]


def test_user_properties_become_extras():
    own = [
        '"loot", "KString", "", "U", "gold"',
        '"locked", "Bool", "", "A+U",1',
        '"keys", "int", "Integer", "U",3',
        '"mass", "double", "Number", "A+U",2.5',
        '"tint", "Vector", "", "A+U",1,0.5,0',
        '"MaxHandle", "int", "Integer", "UH",7',
        '"currentUVSet", "KString", "", "U", "map1"',
    ]
    body, fbx = "Properties70: {\n" + "".join(f"P: {line}\n" for line in own) + "}", Fbx()
    fbx.connect(fbx.add("Model", "chest", "Null", body), 0)
    fbx.add("Material", "wood", "", body)
    result = imported(fbx.data())
    expected = {"loot": "gold", "locked": True, "keys": 3, "mass": 2.5, "tint": [1, 0.5, 0]}
    assert json.loads(result.entity["chest"].extras) == expected
    assert json.loads(result.material["wood"].extras).items() >= expected.items()


def test_a_smoothed_cage_and_a_blender_tiling_are_warned_of():
    fbx = Fbx(creator="Blender (stable FBX IO) - 4.2.0 - 5.12.4")
    fbx.material("tiled", maps={"DiffuseColor": fbx.texture(Scaling=(0.25, 0.25, 1))})
    fbx.material("plain", maps={"DiffuseColor": fbx.texture()})
    fbx.node("cage", None, fbx.triangle("cage"))
    smoothed = b"Smoothness: 2\nPreviewDivisionLevels: 2\nVertices:"
    result = imported(fbx.data().replace(b"Vertices:", smoothed))
    assert "Mapping node" in warned(result, "tiled")
    assert not warned(result, "plain")
    assert any("subdivision surfaces" in warning for warning in result.warnings)


def test_a_normal_that_is_not_finite_is_left_for_the_cooker_to_make():
    fbx = Fbx()
    fbx.node("m", {}, fbx.triangle("m", normals=True))
    data = fbx.data().replace(b"a: 0,0,1,0,0,1,0,0,1", b"a: 1e999,0,1,0,0,1,0,0,1")
    assert imported(data).mesh["m"].attributes["normal"].tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 1]]


def test_a_flipped_normal_map_is_cooked_flipped(project):
    fbx = Fbx()
    flip = {"3dsMax|main|normal_flip_green": 1}
    fbx.material("m", SPEC_GLOSS | flip, {"3dsMax|main|norm_map": fbx.texture("n.png")}, "unknown")
    files = {"a.fbx": fbx.data(), "n.png": solid((128, 204, 230)), "cook.toml": rule("*", format="rgba8")}
    project.write(files).cook("strict=1")
    texture = project.load(str(project.load("a.fbx#material/m").texture("normal").texture))
    assert list(texture.levels[0][:2]) == pytest.approx([128, 51], abs=2)


@pytest.mark.parametrize(
    ("version", "written", "sampling"),
    [
        # A Point node at (0.25, 0.5), with the scale (4, 2).
        ("4.2.0", {"Scaling": (0.25, 0.5, 1), "Translation": (0.25, 0.5, 0)}, (4, 2, 0.25, -1.5, 0)),
        # A Point node that is turned by 90 degrees.
        ("2.80 (sub 75)", {"Rotation": (0, 0, -90)}, (1, 1, -1, 1, math.pi / 2)),
        # A Texture node at (0.25, 0.5), with the scale (0.25, 0.5).
        ("4.2.0", {"Scaling": (4, 2, 1), "Translation": (0.25, 0.5, 0)}, (4, 2, -1, 0, 0)),
        ("2.79 (sub 0)", {"Scaling": (0.25, 0.5, 1)}, (0.25, 0.5, 0, 0.5, 0)),
    ],
)
def test_a_blender_mapping_is_read_as_the_node_that_tiles(version, written, sampling):
    fbx = Fbx(creator=f"Blender (stable FBX IO) - {version} - 5.12.4")
    fbx.material("tiled", maps={"DiffuseColor": fbx.texture(**written)})
    (binding,) = imported(fbx.data()).material["tiled"].textures
    assert (*binding.scale, *binding.offset, binding.rotation) == pytest.approx(sampling)


def from_maya(transparency_map):
    fbx = Fbx()
    fbx.material("leaf", maps={"TransparentColor": fbx.texture(transparency_map)})
    info = properties({"Original|ApplicationName": "Maya"})
    header = f'FBXVersion: 7400\nSceneInfo: "SceneInfo::GlobalInfo", "UserData" {{\n{info}\n}}'
    return fbx.data().replace(b"FBXVersion: 7400", header.encode())


def test_mayas_transparency_map_gives_its_alpha_as_the_opacity(project):
    picture = image(np.full((4, 4, 4), (200, 200, 200, 40), np.uint8))
    project.write({"m.fbx": from_maya("t.png"), "t.png": picture}).cook("strict=1")
    (binding,) = project.load("m.fbx#material/leaf").textures
    beside = Source("t.png", picture, "", None, [])
    parts = read(Source("m.fbx", from_maya("t.png"), "", lambda *_: beside, []), ImportSettings())
    built = {
        part.name: (part.build(link := Linker(repeat(Link(UUID(int=1), "texture")))), link) for part in parts
    }
    assert binding.slot == "opacity"
    assert [request.reference.name for request in built["material/leaf"][1].requests] == ["texture/t/alpha"]
    assert built["texture/t/alpha"][0].pictures[0].pixels()[0, 0].tolist() == [40, 40, 40, 255]


def test_mayas_transparency_map_with_no_alpha_is_warned_of():
    assert "white may mean clear" in warned(imported(from_maya("grey.png")), "leaf")
