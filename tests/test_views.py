"""The typed loaders and the C views: a caller's mistakes, later releases' values, and vertex buffers."""

import configparser
import json
import struct
from uuid import UUID

import numpy as np
import pytest

from pakformat import DamagedPak, Mount, Pak, WrongPak, WrongPayload, payloads
from pakformat.payloads.animation import encode_animation
from pakformat.payloads.atlas import encode_atlas
from pakformat.payloads.collision import encode_collision
from pakformat.payloads.font import encode_font
from pakformat.payloads.languages import encode_languages
from pakformat.payloads.material import encode_material
from pakformat.payloads.mesh import encode_mesh
from pakformat.payloads.reflection import encode_reflection
from pakformat.payloads.scene import encode_scene
from pakformat.payloads.texture import Texture, encode_texture
from pakformat.schema.animation import ANIMATION, Animation, Channel
from pakformat.schema.atlas import Atlas
from pakformat.schema.collision import COLLISION, Collision, Shape
from pakformat.schema.font import Font, FontPage, Glyph
from pakformat.schema.languages import Languages
from pakformat.schema.material import MATERIAL, Material, TextureBinding
from pakformat.schema.mesh import MESH, Attribute, Lod, Mesh, Primitive
from pakformat.schema.reflection import REFLECTION, Constant, Reflection
from pakformat.schema.scene import SCENE, Camera, Entity, Light, Scene
from tests.support.project import run
from tests.support.samples import rich_model
from tests.support.schema import with_field
from tests.support.tools import ROOT, posix_only
from zpkg_tools.export.glb import export_glb

pytestmark = posix_only()
FINE, WRONG_KIND, BAD_BUFFER = "no error", "of another kind", "too small or misaligned"
BUFFERS = {"position": 0, "uv0": 1, "uv1": -1, "uv2": 1, "color": 0, "color1": -1}
FLOAT_FORMATS = {2: 103, 3: 106, 4: 109}


def mesh(codec="none"):
    """Each attribute's values count up from ten times its place."""
    attributes = []
    for place, (semantic, buffer) in enumerate(BUFFERS.items()):
        width = {"p": 3, "u": 2, "c": 4}[semantic[0]]
        data = np.arange(3, dtype="f4").repeat(width).reshape(3, width) + 10 * place
        attributes.append(Attribute(semantic, FLOAT_FORMATS[width], data, buffer=buffer))
    return Mesh([Primitive("triangles", 0, attributes, [Lod(np.uint16([0, 1, 2]))], (0,) * 6)], codec=codec)


def channel(path):
    return Channel("Hip", 0, path, "linear", np.float32([0, 1]), np.ones((2, 3), "f4"))


BINDINGS = [TextureBinding(UUID(int=1), "normal", mip_filter="none"), TextureBinding(UUID(int=2), "emissive")]
LIGHT, CAMERA = Light("", "", "spot", (1, 1, 1), 1, 0, 0, 1), Camera("", "", "perspective", 0, 1, 1, 0)
CONSTANTS = [Constant("a", 0, "int", 4, 7), Constant("b", 1, "float", 4, 0.5)]
SHAPES = [Shape("sphere", radius=1), Shape("mesh", vertices=np.eye(3), triangles=[[0, 1, 2]])]
PAYLOADS = {
    "texture": encode_texture(Texture("rgba8", True, 1, 1, [b"abcd"])),
    "mesh": encode_mesh(mesh()),
    "material": encode_material(Material(textures=BINDINGS)),
    "scene": encode_scene(Scene(entities=[Entity(light=1)], lights=[LIGHT, LIGHT], cameras=[CAMERA])),
    "animation": encode_animation(Animation("", "", [channel("scale"), channel("translation")])),
    "atlas": encode_atlas(Atlas(1)),
    "collision": encode_collision(Collision((0,) * 6, SHAPES)),
    "font": encode_font(Font("sdf", 8, 2, 6, 2, 9, [FontPage(UUID(int=1), 4, 4)], [Glyph(*[0] * 9)])),
    "languages": encode_languages(Languages()),
    "reflection": encode_reflection(Reflection("main", 1, (0, 0, 0), (-1, -1, -1), None, [], CONSTANTS)),
}


def load(kind, payload):
    return getattr(payloads, f"load_{kind}")(payload)


@pytest.fixture
def results(c_views):
    def ask(payload, question="results"):
        return dict(line.split(": ") for line in run(c_views, question, input=payload).out.splitlines())

    return ask


@pytest.mark.parametrize("kind", PAYLOADS)
def test_another_kinds_payload_is_not_called_damaged(results, kind):
    said = results(PAYLOADS[kind])
    assert said.pop(kind) == FINE
    assert all(WRONG_KIND in message for message in said.values())
    for other in [*said, "shader", "sound", "strings", "typeface"]:
        with pytest.raises(WrongPayload, match=f"is no {other}"):
            load(other, PAYLOADS[kind])


@pytest.mark.parametrize("kind", PAYLOADS)
def test_a_buffer_may_be_larger_than_its_payload(results, kind):
    assert results(PAYLOADS[kind], "capacity")[kind] == FINE
    assert load(kind, PAYLOADS[kind] + bytes(9))


@pytest.mark.parametrize("kind", PAYLOADS)
@pytest.mark.parametrize("end", [0, 7, -1])
def test_a_part_of_a_payload_is_not_called_damaged(results, kind, end):
    assert BAD_BUFFER in results(PAYLOADS[kind][:end])[kind]
    with pytest.raises(WrongPayload, match="read all of it"):
        load(kind, PAYLOADS[kind][:end])


def test_a_wrong_pointer_is_not_called_damaged(c_views):
    *pointers, not_a_pak = run(c_views, "mistakes", input=PAYLOADS["scene"]).out.splitlines()
    assert [BAD_BUFFER in message for message in pointers] == [True] * 4
    assert "check the file and the offset" in not_a_pak


@pytest.mark.parametrize("codec", ["none", "meshopt"])
def test_attributes_of_any_set_interleave_and_read_back(codec):
    loaded = load("mesh", encode_mesh(mesh(codec))).primitives[0].attributes
    given = mesh().primitives[0].attributes
    assert [(a.semantic, a.data.tolist()) for a in loaded] == [(a.semantic, a.data.tolist()) for a in given]
    places = [(a.set, a.buffer_offset, a.stride) for a in loaded]
    assert places == [(0, 0, 28), (0, 0, 16), (1, 0, 8), (2, 8, 16), (0, 12, 28), (1, 0, 16)]


def test_c_finds_an_attribute_by_semantic_and_set(c_views):
    found = run(c_views, "attributes", input=PAYLOADS["mesh"]).out.splitlines()
    assert found == ["0 0 0 1", "3 0 1 11", "3 1 -1 21", "3 2 1 31", "5 0 0 41", "5 1 -1 51"]


def test_an_encoded_mesh_cannot_be_taken_for_one_to_upload(c_views, results):
    payload = encode_mesh(mesh("meshopt"))
    assert "must be decoded first" in run(c_views, "attributes", input=payload).out
    assert results(payload)["mesh"] == FINE


def test_both_readers_refuse_a_triangle_that_names_no_vertex_of_its_shape(results):
    payload = with_field(COLLISION, PAYLOADS["collision"], "shapes", "vertices", 0, 2, position=1)
    assert "damaged" in results(payload)["collision"]
    with pytest.raises(DamagedPak):
        load("collision", payload)


def test_a_mip_filter_is_always_one_of_vulkans(c_views):
    assert run(c_views, "samplers", input=PAYLOADS["material"]).out.splitlines() == ["3 0 1", "5 1 0"]


@pytest.mark.parametrize("field", ["semantic", "format"])
def test_both_readers_skip_an_attribute_of_a_later_release(c_views, field):
    payload = with_field(MESH, PAYLOADS["mesh"], "attributes", field, 200, position=1)
    assert [a.semantic for a in load("mesh", payload).primitives[0].attributes] == [
        semantic for semantic in BUFFERS if semantic != "uv0"
    ]
    assert run(c_views, "attributes", input=payload).out.splitlines()[:2] == ["0 0 0 1", "3 1 -1 21"]


def test_both_readers_skip_a_slot_of_a_later_release(c_views):
    payload = with_field(MATERIAL, PAYLOADS["material"], "textures", "slot_code", 200)
    assert load("material", payload).textures == BINDINGS[1:]
    assert run(c_views, "samplers", input=payload).out == "5 1 0\n"


@pytest.mark.parametrize(
    ("layout", "section", "field", "read", "expected"),
    [
        (ANIMATION, "channels", "path", lambda clip: [c.path for c in clip.channels], ["translation"]),
        (ANIMATION, "channels", "interpolation", lambda clip: len(clip.channels), 1),
        (REFLECTION, "constants", "type", lambda shader: shader.constants, CONSTANTS[1:]),
        (COLLISION, "shapes", "type", lambda body: [shape.type for shape in body.shapes], ["mesh"]),
        # Entities and swaps know these by their places, so they stay.
        (SCENE, "lights", "type", lambda scene: [light.type for light in scene.lights], ["unknown", "spot"]),
        (SCENE, "cameras", "projection", lambda scene: scene.cameras[0].projection, "unknown"),
        (MESH, "primitives", "topology", lambda mesh: mesh.primitives[0].topology, "unknown"),
        (MATERIAL, "info", "alpha_mode", lambda material: material.alpha_mode, "unknown"),
        (MATERIAL, "textures", "wrap_u", lambda material: material.textures[0].wrap_u, "unknown"),
    ],
)
def test_a_value_of_a_later_release_spoils_nothing_else(results, layout, section, field, read, expected):
    payload = with_field(layout, PAYLOADS[layout.name], section, field, 200)
    assert results(payload)[layout.name] == FINE
    assert read(load(layout.name, payload)) == expected


@pytest.mark.parametrize(
    ("kind", "payload"),
    [
        ("mesh", with_field(MESH, PAYLOADS["mesh"], "info", "codec", 9)),
        ("mesh", with_field(MESH, PAYLOADS["mesh"], "primitives", "index_size", 1)),
        ("scene", PAYLOADS["scene"][:4] + b"\x09\0" + PAYLOADS["scene"][6:]),
        ("texture", PAYLOADS["texture"][:12] + struct.pack("<I", 64) + PAYLOADS["texture"][16:]),
    ],
    ids=["codec", "index size", "version", "texture format"],
)
def test_what_cannot_be_skipped_is_refused_as_another_version(results, kind, payload):
    assert "another format version" in results(payload)[kind]
    with pytest.raises(WrongPak, match="not known here"):
        load(kind, payload)


def test_an_export_names_each_set_and_leaves_out_values_of_a_later_release(project):
    project.write({"m.glb": rich_model().glb()}).cook()
    with Pak(project.pak) as pak:
        files = {entry.name: pak.read(entry.uuid) for entry in pak}
        scene, material, body = (
            pak.entry(f"m.glb{part}").name for part in ("", "#material/Fur", "#mesh/Body")
        )
    files[scene] = with_field(SCENE, files[scene], "lights", "type", 200)
    files[material] = with_field(MATERIAL, files[material], "textures", "wrap_u", 200)
    files[body] = PAYLOADS["mesh"]
    for name, payload in files.items():
        (project.root / name).write_bytes(payload)
    with Mount().add(project.pak, project.root) as mount:
        glb = export_glb(mount, mount.entry("m.glb"))
    root = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
    assert {"TEXCOORD_2", "COLOR_1"} < root["meshes"][0]["primitives"][0]["attributes"].keys()
    assert "KHR_lights_punctual" not in root["extensionsUsed"]
    assert root["samplers"][0].keys() == {"magFilter", "minFilter", "wrapT"}


def test_the_headers_version_is_the_packages(c_views):
    (settings := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    major, minor, patch = map(int, settings["metadata"]["version"].split("."))
    assert int(run(c_views, "version", input=b"").out) == 10000 * major + 100 * minor + patch
