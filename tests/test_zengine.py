"""ZEngine's project, mesh, material and scene files."""

import json
import struct
from uuid import UUID

import numpy as np
import pytest

from pakformat import Pak, payloads
from tests.support.project import run
from tests.support.samples import sidecar, solid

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
            **{f"{n}.png.meta": sidecar(n, "TextureImporter") for n in (4, 5, 6)},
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
        assert actor.matrix[:3, 0] == pytest.approx([0, 1, 0], abs=1e-6)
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
    assert "but its sidecar says" in result.err
    assert "long.zemesh: error: it has trailing bytes" in result.err
    assert "old.zescene: error: it is an older, binary ZEngine scene" in result.err
