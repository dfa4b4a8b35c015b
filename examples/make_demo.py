"""Makes the demo's textures, models, sprites and sound. Run it from anywhere to write them again."""

import json
import struct
import wave
from io import BytesIO
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image, ImageDraw

DEMO = Path(__file__).with_name("demo")
# Each face of a unit cube: its normal, and its U and V directions.
FACES = [
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
    ((0, 0, -1), (-1, 0, 0), (0, 1, 0)),
    ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    ((-1, 0, 0), (0, 0, 1), (0, 1, 0)),
    ((0, 1, 0), (1, 0, 0), (0, 0, -1)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
]


def masonry(name, width, height, color, stagger):
    y, x = np.mgrid[:128, :128]
    x = (x + y // height % 2 * stagger) % 128
    edge = np.minimum(np.minimum(x % width, width - 1 - x % width), np.minimum(y % height, -(y + 1) % height))
    relief = np.clip(edge / 2.5, 0, 1)
    shade = np.random.default_rng(1).uniform(0.8, 1.1, (128, 128))[y // height, x // width]
    pixels = np.where(edge[..., None] < 1, (205, 198, 184), shade[..., None] * color)
    Image.fromarray(pixels.astype(np.uint8)).save(DEMO / f"textures/{name}.png")
    return relief


def normal_map(name, relief):
    down, right = np.gradient(relief)
    normals = np.stack([-right, down, np.full_like(relief, 0.6)], -1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    Image.fromarray(np.rint(normals * 127.5 + 127.5).astype(np.uint8)).save(DEMO / f"textures/{name}.png")


def fern():
    image = Image.new("RGBA", (128, 128))
    draw = ImageDraw.Draw(image)
    for number, lean in enumerate(np.linspace(-0.9, 0.9, 9)):
        tip = (64 + 66 * np.sin(lean), 127 - 120 * np.cos(lean))
        middle = (64 + 38 * np.sin(lean), 127 - 75 * np.cos(lean))
        outline = [(64, 127), (middle[0] - 6, middle[1]), tip, (middle[0] + 6, middle[1])]
        draw.polygon(outline, (50, 125 + number % 3 * 22, 48, 255))
    image.save(DEMO / "textures/fern.png")


def sky():
    """A panorama of blue above brown, with a small sun."""
    polar, around = np.pi * (np.mgrid[:64, :128] + 0.5) / 64
    up = np.cos(polar)[..., None]
    towards = np.dstack([-np.sin(polar) * np.cos(around), up, -np.sin(polar) * np.sin(around)])
    light = np.where(up > 0, (0.62, 0.68, 0.74) - np.sqrt(abs(up)) * (0.5, 0.42, 0.15), (0.16, 0.13, 0.1))
    light[towards @ (0.27, 0.72, 0.64) > 0.997] = (125, 112, 90)
    (DEMO / "textures/sky.hdr").write_bytes(imagecodecs.rgbe_encode(light.astype(np.float32), header=True))


def orb():
    """A ball of quads, with a radius of 1."""
    polar, around = (np.mgrid[:13, :24] * np.pi / 12).reshape(2, -1)
    points = np.stack([np.sin(polar) * np.cos(around), np.cos(polar), np.sin(polar) * np.sin(around)], 1)
    lines = ["o orb", *(f"{word} {x:.3f} {y:.3f} {z:.3f}" for word in ("v", "vn") for x, y, z in points)]
    for here in range(12 * 24):
        beside = here // 24 * 24 + (here + 1) % 24
        lines.append("f " + " ".join(f"{n + 1}//{n + 1}" for n in (here, beside, beside + 24, here + 24)))
    (DEMO / "models/orb.obj").write_text("\n".join(lines) + "\n")


def box(size, centre=(0, 0, 0)):
    """Positions, normals and UVs, four to a face. The UVs are in metres."""
    corners = []
    for normal, u, v in np.array(FACES):
        for s, t in ((0, 0), (1, 0), (1, 1), (0, 1)):
            position = (normal / 2 + u * (s - 0.5) + v * (t - 0.5)) * size + centre
            corners.append([*position, *normal, s * abs(u @ size), t * abs(v @ size)])
    return np.array(corners, np.float32)


def write_obj(name, corners):
    lines = [f"o {name}"]
    for keyword, columns in (("v", slice(0, 3)), ("vn", slice(3, 6)), ("vt", slice(6, 8))):
        lines += [" ".join([keyword, *(f"{value:g}" for value in row[columns])]) for row in corners]
    lines += ["f " + " ".join(f"{n}/{n}/{n}" for n in range(f, f + 4)) for f in range(1, len(corners), 4)]
    (DEMO / f"models/{name}.obj").write_text("\n".join(lines) + "\n")


def windmill():
    binary, views, accessors = bytearray(), [], []

    def view(data):
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)})
        binary.extend(data + bytes(-len(data) % 4))
        return len(views) - 1

    def accessor(values, kind):
        component = 5126 if values.dtype == np.float32 else 5123
        bounds = {"min": np.ravel(values.min(0)).tolist(), "max": np.ravel(values.max(0)).tolist()}
        described = {"componentType": component, "count": len(values), "type": kind, **bounds}
        accessors.append({"bufferView": view(values.tobytes()), **described})
        return len(accessors) - 1

    def mesh(name, corners, material):
        indices = (np.arange(0, len(corners), 4)[:, None] + [0, 1, 2, 0, 2, 3]).astype(np.uint16).ravel()
        streams = {"POSITION": corners[:, :3], "NORMAL": corners[:, 3:6], "TEXCOORD_0": corners[:, 6:]}
        attributes = {key: accessor(values, f"VEC{values.shape[1]}") for key, values in streams.items()}
        primitive = {"attributes": attributes, "indices": accessor(indices, "SCALAR"), "material": material}
        return {"name": name, "primitives": [primitive]}

    stripes, png = np.tile(np.repeat([[236, 230, 214], [52, 104, 170]], 8, 0), (2, 1)), BytesIO()
    Image.fromarray(np.repeat(stripes[:, None], 32, 1).astype(np.uint8)).save(png, "PNG")
    tower = np.concatenate([box((0.9, 2.2, 0.9), (0, 1.1, 0)), box((1.1, 0.2, 1.1), (0, 2.3, 0))])
    turns = np.arange(5) * np.pi / 4 + 0.3
    spin = np.column_stack([0 * turns, 0 * turns, np.sin(turns), np.cos(turns)]).astype(np.float32)
    keys = {"input": accessor(np.arange(5, dtype=np.float32), "SCALAR"), "output": accessor(spin, "VEC4")}
    channel = {"sampler": 0, "target": {"node": 1, "path": "rotation"}}
    sails = np.concatenate([box((2.3, 0.26, 0.04)), box((0.26, 2.3, 0.05))])
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "Tower", "mesh": 0, "children": [1]},
            {"name": "Sails", "mesh": 1, "translation": [0, 1.9, 0.6], "rotation": spin[0].tolist()},
        ],
        "meshes": [mesh("Tower", tower, 0), mesh("Sails", sails, 1)],
        "materials": [
            {
                "name": "Paint",
                "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0},
            },
            {
                "name": "Canvas",
                "pbrMetallicRoughness": {"baseColorFactor": [0.9, 0.6, 0.12, 1], "metallicFactor": 0},
            },
        ],
        "textures": [{"source": 0}],
        "images": [{"name": "Stripes", "mimeType": "image/png", "bufferView": view(png.getvalue())}],
        "animations": [{"name": "Spin", "samplers": [keys], "channels": [channel]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document).encode()
    chunks = ((b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", binary))
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    (DEMO / "models/windmill.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def coin(frames=8, side=48):
    """Half a turn about its upright, drawn large and scaled down. Each frame trims to another width."""
    (DEMO / "sprites").mkdir(exist_ok=True)
    for number in range(frames):
        image, middle = Image.new("RGBA", (4 * side, 4 * side), (200, 140, 20, 0)), 2 * side
        draw, angle = ImageDraw.Draw(image), np.pi * number / frames
        squeeze, rim = max(abs(np.cos(angle)), 0.04), 8 * np.sin(angle) * (1 if np.cos(angle) > 0 else -1)
        discs = [(shift, 84, (176, 116, 16)) for shift in np.linspace(-rim, rim, 9)]
        for shift, radius, color in (*discs, (rim, 80, (250, 200, 48)), (rim, 56, (228, 164, 28))):
            across, centre = radius * squeeze, middle + shift
            draw.ellipse((centre - across, middle - radius, centre + across, middle + radius), color)
        image.reduce(4).save(DEMO / f"sprites/coin-{number + 1}.png")


def chime(rate=22050):
    """Three struck tubes. A free bar's partials are not harmonics, and the higher ones die sooner."""
    times = np.arange(rate * 3 // 2) / rate
    samples = np.zeros_like(times)
    for start, pitch in ((0, 659.3), (0.18, 880), (0.41, 740)):
        age = np.maximum(times - start, 0)
        for ratio in (1, 2.756, 5.404, 8.933):
            samples += np.sin(2 * np.pi * pitch * ratio * age) * np.exp(-4 * ratio**0.7 * age) / ratio
    samples *= np.minimum(times[::-1] / 0.2, 1) * 0.5 / np.abs(samples).max()
    (DEMO / "sounds").mkdir(exist_ok=True)
    with wave.open(str(DEMO / "sounds/chime.wav"), "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(np.rint(samples * 32767).astype("<i2").tobytes())


if __name__ == "__main__":
    normal_map("brick_n", masonry("brick", 64, 32, (176, 82, 58), 32))
    masonry("paving", 64, 64, (150, 148, 140), 0)
    fern()
    sky()
    orb()
    write_obj("wall", box((5, 1.5, 0.3), (0, 0.75, 0)))
    write_obj("floor", box((5, 0.2, 5), (0, -0.1, 0)))
    write_obj("card", box((1, 1, 0), (0, 0.5, 0))[:4])
    windmill()
    coin()
    chime()
