"""ZEngine's project, mesh, material and scene files."""

import itertools
import json
import math
import struct
from uuid import UUID

import numpy as np
import pytest

from cook_rules.drafts.source import Link, Linker, Source
from cook_rules.errors import CookError
from cook_rules.importers.zengine import material as material_importer
from cook_rules.importers.zengine import scene as scene_importer
from pakformat import Pak, payloads
from tests.support.project import run
from tests.support.samples import rule, sidecar, solid

WRITERS = ("FbxImporter", "EnvironmentMapImporter", "VFSScanner")
SCENE = """scene:
  schema_version: 2
  uuid: "00000000-0000-0000-0000-{scene:012}"
  name: "Höhle"
  settings: {{sky: {{environment_map: "00000000-0000-0000-0000-{sky:012}"}}}}
  entities:
  - uuid: "00000000-0000-0000-0000-000000000099"
    components:
      NameComponent: {{fields: {{value: "Actor 東京"}}}}
      TransformComponent: {{fields: {{position: [1, 2, 3], rotation: [0, 0, 1.5707964], scale: [1, 1, 1]}}}}
      MeshComponent: {{fields: {{mesh_uuid: "00000000-0000-0000-0000-{mesh:012}"}}}}
      MaterialComponent: {{fields: {{material_uuid: "00000000-0000-0000-0000-{material:012}"}}}}
      HealthComponent: {{fields: {{points: 7}}}}
"""


def zemesh(uuid, material):
    def array(count, data):
        return struct.pack("<Q", count) + data

    vertices = np.float32([[0, 0, 0, 0, 0, 1, 0, 0], [1, 0, 0, 0, 0, 1, 1, 0], [0, 1, 0, 0, 0, 1, 0, 1]])
    identity, own = array(1, np.eye(4, dtype="f4").tobytes()), UUID(int=uuid).bytes
    submesh = UUID(int=material).bytes + struct.pack("<9I", 3, 3, 0, 0, 0, 0, 32, 4, 108)
    geometry = array(24, vertices.tobytes()) + array(3, struct.pack("<3I", 0, 1, 2)) + array(1, submesh)
    nodes = array(1, struct.pack("<5i", -1, -1, -1, -1, 0)) + identity * 2
    names = struct.pack("<IQ5sI", 1, 4, b"Root", 0) + array(1, bytes(8)) * 2 + array(0, b"")
    return struct.pack("<II", 0x5A4D5348, 65536) + own + geometry + bytes(16) + own + nodes + names


def zematerial(uuid, texture):
    textures = {"specular": {"uuid": str(UUID(int=texture)), "path": ""}}
    return {"material_version": 1, "uuid": str(UUID(int=uuid)), "alpha_mode": "MASK", "textures": textures}


@pytest.fixture
def game(project):
    config = {
        "workingSpace": ".",
        "platform": "Mobile_Vulkan",
        "sceneDir": "$(workingSpace)/Scenes",
        "sceneList": [{"name": "cave", "isDefault": True}],
        "assetDirs": {"textureDir": "$(workingSpace)/assets", "soundDir": "$(workingSpace)/NotMadeYet"},
    }
    return project.write(
        {
            "../project.json": config,
            "../Source/main.cpp": "int main() {}",
            "../Scenes/cave.zescene": SCENE.format(scene=1, mesh=2, material=3, sky=5),
            "a.zemesh": zemesh(2, 3),
            "a.zematerial": zematerial(3, 4),
            **{f"{n}.png": solid((n, n, n)) for n in (4, 5, 6)},
            **{f"{n}.png.meta": sidecar(n, WRITERS[n - 4]) for n in (4, 5, 6)},
            "a.zemesh.meta": sidecar(2, "GltfImporter/AssimpImporter"),
            "a.zematerial.meta": sidecar(3, "ImportCoordinator"),
        }
    )


def test_a_project_cooks_into_its_working_space(game):
    run("zcook", "--project", game.root / "project.json", "--platform", "PC_Vulkan", "--config", "Release")
    with Pak(game.root / "CookedAssets/output.pak", platform="pc") as pak:
        assert len(pak) == 7
        scene = payloads.load_scene(pak.read(UUID(int=1)))
        (actor,) = scene.entities
        assert (actor.name, actor.translation, actor.mesh.int, scene.environment.int) == (
            "Actor 東京",
            (1, 2, 3),
            2,
            5,
        )
        assert actor.matrix[:3, 0] == pytest.approx([0, -1, 0], abs=1e-6)
        assert json.loads(actor.extras)["components"]["HealthComponent"]["fields"] == {"points": 7}
        assert payloads.load_mesh(pak.read("assets/a.zemesh")).triangle_count == 1
        assert payloads.load_scene(pak.read("assets/a.zemesh#scene/hierarchy")).entities[0].name == "Root"
        assert not payloads.load_texture(pak.read(UUID(int=4))).srgb


def test_the_projects_platform_and_scene_list_are_honoured(game):
    run("zcook", "--project", game.root / "project.json", "--scene-roots")
    with Pak(game.root / "CookedAssets/output.pak", platform="mobile") as pak:
        assert sorted(entry.uuid.int for entry in pak) == [1, 2, 3, 4, 5]


def test_bad_engine_files_are_refused_by_name(game):
    game.write(
        {
            "a.zemesh.meta": sidecar(8),
            "long.zemesh": zemesh(9, 3) + b"\0",
            "../Scenes/old.zescene": b"ZE\0\0\1",
        }
    )
    result = run("zcook", "--project", game.root / "project.json", code=1)
    assert "make them agree (it is used by Scenes/cave.zescene)" in result.err
    assert "long.zemesh: error: it has trailing bytes" in result.err
    assert "old.zescene: error: it is an older, binary ZEngine scene" in result.err


@pytest.mark.parametrize(("skinned", "is_reached"), [("false", True), ("true", False)])
def test_a_collision_rule_that_reaches_a_zemesh_is_warned_of(project, skinned, is_reached):
    rules = rule("*", collision="hull") + f"when = {{ skinned = {skinned} }}"
    said = project.write({"a.zemesh": zemesh(2, 0), "cook.toml": rules}).cook().err
    assert ("a.zemesh: warning: a .zemesh gets no collision" in said) == is_reached


def test_an_older_project_has_its_meshes_and_materials_under_assets(project):
    project.write(
        {
            "../old/projectConfig.json": {
                "workingSpace": ".",
                "defaultImportDir": {"textureDir": "Imported"},
            },
            "../old/Imported/4.png": solid((4, 4, 4)),
            "../old/Imported/4.png.meta": sidecar(4, "GltfImporter"),
            "../old/Assets/Meshes/a.zemesh": zemesh(2, 3),
            "../old/Assets/Materials/a.zematerial": zematerial(3, 4),
        }
    )
    run("zcook", "--project", project.root / "old")
    with Pak(project.root / "old/CookedAssets/output.pak") as pak:
        assert {2, 3, 4} < {entry.uuid.int for entry in pak}


def built(importer, text):
    (part,) = importer.read(Source("a", text.encode(), "", None, []), None)
    return part.build(Linker(Link(UUID(int=n), "texture") for n in itertools.count(1)))


def entity(number, parent=None, **components):
    fields = {"Name": {"value": f"e{number}"}, "Parent": {"parent_uuid": parent and str(UUID(int=parent))}}
    return {
        "uuid": str(UUID(int=number)),
        "components": {
            f"{name}Component": {"schema_version": 1, "fields": own}
            for name, own in (fields | components).items()
        },
    }


def scene_text(*entities):
    return json.dumps({"scene": {"schema_version": 2, "uuid": str(UUID(int=99)), "entities": entities}})


def scene_of(*entities):
    return payloads.load_scene(payloads.scene.encode_scene(built(scene_importer, scene_text(*entities))))


def world(scene, entity):
    return entity.matrix if entity.parent < 0 else world(scene, scene.entities[entity.parent]) @ entity.matrix


def engine_rotation(angles):
    (sx, sy, sz), (cx, cy, cz) = np.sin(angles), np.cos(angles)
    about_x, about_y = [[1, 0, 0], [0, cx, -sx], [0, sx, cx]], [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]
    return (np.array([[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]]) @ about_y @ about_x).T


def test_a_child_listed_first_is_placed_by_its_parent():
    turn, scale = [0.3, -1.1, 2.0], [1, 2, 3]
    scene = scene_of(
        entity(1, parent=2, Transform={"position": [1, 0, 0]}),
        entity(2, Transform={"position": [0, 5, 0], "rotation": turn, "scale": scale}),
    )
    parent, child = scene.entities
    assert (parent.name, child.name, child.node) == ("e2", "e1", 0)
    assert parent.matrix[:3, :3] == pytest.approx(engine_rotation(turn) * scale, abs=1e-6)
    assert world(scene, child)[:3, 3] == pytest.approx(engine_rotation(turn)[:, 0] + [0, 5, 0], abs=1e-6)


def test_a_number_with_an_exponent_and_no_point_is_a_number():
    text = scene_text(entity(1, Transform={"position": [7, 8, 9]}, Fog={"far": 7})).replace("7", "1e+09")
    (only,) = built(scene_importer, text.replace("8", "-2.5e3")).entities
    assert only.translation == (1e9, -2500, 9)
    assert json.loads(only.extras)["components"]["FogComponent"]["fields"] == {"far": 1e9}


def test_lights_shine_and_cameras_see_as_in_the_engine():
    turn = [0.4, 0.2, -0.9]
    scene = scene_of(
        entity(1, Transform={"rotation": turn}, Light={"type": 0, "intensity": 3, "range": 10}),
        entity(2, Light={"type": 1, "range": 4, "color": [1, 0.5, 0]}),
        entity(3, Light={"type": 2, "spot_angle": 60}),
        entity(4, Camera={"fov_y": 90, "near": 0.5, "far": 80, "aspect_ratio": 2, "is_main": True}),
    )
    sun, lamp, spot = scene.lights
    assert (sun.type, sun.intensity, sun.range) == ("directional", 3, 0)
    (holder,) = (e for e in scene.entities if e.light == 0)
    assert -world(scene, holder)[:3, 2] == pytest.approx(engine_rotation(turn)[:, 2], abs=1e-6)
    assert (lamp.type, lamp.color, lamp.range, scene.entities[1].light) == ("point", (1, 0.5, 0), 4, 1)
    assert (spot.type, spot.outer_cone) == ("spot", pytest.approx(math.pi / 6))
    camera = scene.cameras[scene.entities[3].camera]
    assert (camera.x, camera.y, camera.near, camera.far) == pytest.approx((2, math.pi / 2, 0.5, 80))
    assert json.loads(scene.entities[3].extras)["components"]["CameraComponent"]["fields"]["is_main"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (scene_text(entity(1, parent=2), entity(2, parent=1)), "the parents of the entity 'e1' form a loop"),
        (scene_text(entity(1, parent=7)), "of the entity 'e1' is not in the scene"),
        (scene_text(entity(1), entity(1)), "two entities have the UUID"),
        (scene_text(entity(1, Light={"type": 3})), r"entities\[0\].components.LightComponent.fields.type"),
        (scene_text(entity(1)).replace('"schema_version": 1', '"schema_version": 2'), "schema_version"),
        (scene_text(entity(1)).replace('"value"', '"value": "x", "value"'), "one key twice"),
    ],
)
def test_a_scene_that_the_engine_refuses_is_refused(text, cause):
    with pytest.raises(CookError, match=cause):
        built(scene_importer, text)


def material_of(*maps, **given):
    textures = {name: {"uuid": str(UUID(int=n))} for n, name in enumerate(maps, 1)}
    colors = {"albedo_color": [1, 0.5, 0.25, 1], "roughness_color": [0.25, 0.75, 0, 0]}
    return built(material_importer, json.dumps(colors | {"textures": textures} | given)).material


def test_factors_multiply_their_maps():
    made = material_of("albedo", "specular", alpha_mode="OPAQUE", alpha_cutoff=0.5)
    assert (made.metallic, made.roughness, made.alpha_mode) == (0.25, 0.75, "opaque")
    assert made.base_color == (1, 0.5, 0.25, 1)


def test_a_legacy_materials_maps_replace_its_factors():
    made = material_of("albedo", "specular", "emissive", alpha_mode="LEGACY")
    assert (made.base_color, made.emissive, made.metallic, made.roughness) == ((1,) * 4, (1,) * 3, 1, 1)
    bound = {binding.slot: binding.texture for binding in made.textures}
    assert bound["occlusion"] == bound["metallic_roughness"]
    assert material_of(alpha_mode="LEGACY").base_color == (1, 0.5, 0.25, 1)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"alpha_mode": "LEGACY", "alpha_cutoff": 0}, ("opaque", 0)),
        ({"alpha_mode": "LEGACY", "alpha_cutoff": 0.3}, ("mask", 0.3)),
        ({"factors": [0, 0, 0.5, 0]}, ("mask", 0.5)),
    ],
)
def test_a_legacy_material_is_alpha_tested_by_its_cutoff(given, expected):
    made = material_of(**given)
    assert (made.alpha_mode, made.alpha_cutoff) == expected
