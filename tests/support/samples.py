"""Tiny source assets, built in code, and a decoder for cooked textures that we did not write."""

import base64
import io
import json
import struct
import uuid
import zlib

import imagecodecs
import numpy as np
import texture2ddecoder
from PIL import Image

TRIANGLE_OBJ = "o Wall\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
SHADER = "#version 450\nlayout(location=0) out vec4 color;\nvoid main() { color = vec4(1); }\n"
TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def image(pixels, format="PNG", mode=None, **options):
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.asarray(pixels))
    buffer = io.BytesIO()
    (picture.convert(mode) if mode else picture).save(buffer, format, **options)
    return buffer.getvalue()


def png_chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(rows, width, color_type, *, height=None, pieces=1, after=b""):
    """`rows` are as the file holds them: each one's filter, and then its residuals."""
    header = struct.pack(">IIBBBBB", width, height or len(rows), 8, color_type, 0, 0, 0)
    stream = np.frombuffer(zlib.compress(np.asarray(rows, np.uint8).tobytes()), np.uint8)
    body = b"".join(png_chunk(b"IDAT", piece.tobytes()) for piece in np.array_split(stream, pieces))
    return b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", header) + body + after + png_chunk(b"IEND", b"")


def tiff(samples):
    return imagecodecs.tiff_encode(
        np.ascontiguousarray(samples), photometric="rgb" if samples.ndim == 3 else None
    )


def radiance(rgb):
    exponent = np.frexp(rgb.max(-1, keepdims=True))[1]
    texels = np.concatenate([np.ldexp(rgb, 8 - exponent), exponent + 128], -1).astype(np.uint8)
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % rgb.shape[:2] + texels.tobytes()


def solid(color, size=(8, 8)):
    return image(Image.new("RGBA" if len(color) == 4 else "RGB", size, tuple(color)))


def noise(seed, side=16, channels=3):
    return np.random.default_rng(seed).integers(0, 256, (side, side, channels), np.uint8)


def sidecar(number, importer="", **settings):
    pairs = [{"key": key, "value": str(value)} for key, value in settings.items()]
    return {"uuid": str(uuid.UUID(int=number)), "importer": importer, "settings": pairs}


def rule(match, **settings):
    return "[[rule]]\n" + "".join(f"{k} = {_toml(v)}\n" for k, v in {"match": match, **settings}.items())


def _toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


def atlas(path, match, **options):
    keys = {"path": path, "match": match} | options
    return "[[atlas]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())


def small_level():
    return {
        "brick.png": image(noise(1)),
        "other.png": image(noise(2)),
        "brick.mat.json": {"base_color_texture": "brick.png", "roughness": 0.8},
        "wall.obj": TRIANGLE_OBJ,
        "level.scene.json": {
            "entities": [{"name": "Wall é", "mesh": "wall.obj", "material": "brick.mat.json"}]
        },
        "notes.txt": "notes " * 50,
    }


def pixels(texture, level=0, index=0):
    return byte_pixels(texture, level, index).astype(int)


def byte_pixels(texture, level=0, index=0):
    blocks, (width, height) = bytes(texture.image(level, index)), texture.level_size(level)
    if texture.format == "rgba8":
        return np.frombuffer(blocks, np.uint8).reshape(height, width, 4)
    name, _, block = texture.format.partition("_")
    name = {"etc2": "etc2a8", "etc2_rgb": "etc2", "bc6h": "bc6"}.get(texture.format, name)
    extra = map(int, block.split("x")) if name == "astc" else ()
    bgra = getattr(texture2ddecoder, f"decode_{name}")(blocks, width, height, *extra)
    return np.array(Image.frombytes("RGBA", (width, height), bgra, "raw", "BGRA"))


def psnr(a, b):
    return 10 * np.log10(255**2 / max(np.mean((np.asarray(a, float) - b) ** 2), 1e-9))


class Gltf(dict):
    def __init__(self, **root):
        super().__init__(asset={"version": "2.0"}, **root)
        self.binary = bytearray()

    def add(self, array, item):
        self.setdefault(array, []).append(item)
        return len(self[array]) - 1

    def view(self, data):
        self.binary += data + bytes(-len(data) % 4)
        offset = len(self.binary) - len(data) - -len(data) % 4
        return self.add("bufferViews", {"buffer": 0, "byteOffset": offset, "byteLength": len(data)})

    def accessor(self, values, dtype="f4", **more):
        values = np.array(values, dtype).reshape(len(values), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        component = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}[dtype]
        described = {"componentType": component, "count": len(values), "type": kind}
        return self.add("accessors", {"bufferView": self.view(values.tobytes()), **described, **more})

    def mesh(self, name, positions=TRIANGLE, attributes=None, **primitive):
        """Adds a mesh and a node that shows it."""
        primitive["attributes"] = {"POSITION": self.accessor(positions), **(attributes or {})}
        return self.add(
            "nodes", {"name": name, "mesh": self.add("meshes", {"name": name, "primitives": [primitive]})}
        )

    def texture(self, name, data):
        source = self.add("images", {"name": name, "mimeType": "image/png", "bufferView": self.view(data)})
        return {"index": self.add("textures", {"source": source})}

    def gltf(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(self | {"buffers": [{"byteLength": len(self.binary), "uri": uri}]}).encode()

    def glb(self):
        text = json.dumps(self | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.binary))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def rich_model():
    """A skinned, morphed, animated and textured triangle, with a camera, a light and instances."""
    model = Gltf(extensionsUsed=["KHR_lights_punctual", "EXT_mesh_gpu_instancing", "KHR_materials_sheen"])
    transform = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": 1, "texCoord": 1}}
    sheen = {"sheenColorTexture": model.texture("Sheen", solid((9, 9, 9))), "sheenRoughnessFactor": 0.25}
    extensions = {
        "KHR_materials_sheen": sheen,
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_transmission": {"transmissionFactor": 0.5},
        "KHR_materials_emissive_strength": {"emissiveStrength": 4},
    }
    base = {"baseColorTexture": model.texture("Skin", solid((200, 30, 30))) | {"extensions": transform}}
    model["textures"][1]["sampler"] = model.add(
        "samplers", {"magFilter": 9728, "minFilter": 9729, "wrapS": 33071}
    )
    model.add(
        "materials",
        {"name": "Fur", "pbrMetallicRoughness": base, "extensions": extensions, "doubleSided": True},
    )
    attributes = {
        "TEXCOORD_0": model.accessor([[0, 0], [1, 0], [0, 1]]),
        "TEXCOORD_1": model.accessor([[0, 0], [65535, 0], [0, 65535]], "u2", normalized=True),
        "COLOR_0": model.accessor([[1, 0, 0]] * 3),
        "JOINTS_0": model.accessor([[0, 1, 2, 3]] * 3, "u1"),
        "WEIGHTS_0": model.accessor([[0.05, 0.2, 0.1, 0.05]] * 3),
        "JOINTS_1": model.accessor([[4, 5, 0, 0]] * 3, "u1"),
        "WEIGHTS_1": model.accessor([[0.35, 0.25, 0, 0]] * 3),
    }
    model.mesh(
        "Body", attributes=attributes, material=0, targets=[{"POSITION": model.accessor([[0, 0, 1]] * 3)}]
    )
    model["meshes"][0] |= {"weights": [0.5], "extras": {"targetNames": ["Smile"]}}
    model["nodes"][0] |= {"skin": 0, "extras": {"hp": 3}}
    joints = [
        model.add("nodes", {"name": f"Bone{n}"} | ({"children": [n + 2]} if n < 5 else {})) for n in range(6)
    ]
    model.add(
        "skins",
        {"joints": joints, "inverseBindMatrices": model.accessor([np.diag([2, 2, 2, 1]).ravel()] * 6)},
    )
    model.add("nodes", {"camera": model.add("cameras", {"perspective": {"yfov": 0.75, "znear": 0.5}})})
    model["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "spot": {}}]}}
    model.add("nodes", {"extensions": {"KHR_lights_punctual": {"light": 0}}})
    instances = {"attributes": {"TRANSLATION": model.accessor([[1, 2, 3], [4, 5, 6]])}}
    model["nodes"][model.mesh("Grass")]["extensions"] = {"EXT_mesh_gpu_instancing": instances}
    times = model.accessor([0, 2])
    tracks = (("STEP", "translation", 1, [[0, 0, 0]] * 2), ("CUBICSPLINE", "scale", 2, [[1, 1, 1]] * 6))
    tracks += (("LINEAR", "weights", 0, [0, 1]),)
    samplers = [
        {"input": times, "output": model.accessor(keys), "interpolation": how} for how, _, _, keys in tracks
    ]
    channels = [
        {"sampler": n, "target": {"node": node, "path": path}} for n, (_, path, node, _) in enumerate(tracks)
    ]
    model.add("animations", {"name": "Walk", "samplers": samplers, "channels": channels})
    return model
