"""`.tex`: a KTX 2.0 file without supercompression. The key `ZPKGalpha` holds the alpha class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from struct import Struct, iter_unpack, pack, unpack

from pakformat.errors import WrongPak, require, require_kind, require_size
from pakformat.frame_times import frame_number_at
from pakformat.schema.texture_formats import BY_VK_FORMAT, FORMATS, Format

IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
HEADER = Struct("<12s9I4I2Q")
LEVEL = Struct("<3Q")
ALPHA_CLASSES = ("opaque", "cutout", "blended")

_ALPHA_KEY, _HARMONICS_KEY = b"ZPKGalpha", b"ZPKGharmonics"
_HARMONICS = Struct("<27f")
# The standard key has one duration for all frames, so it gets their mean, and ours has each one's.
_ANIMATION_KEY, _SECONDS_KEY = b"KTXanimData", b"ZPKGseconds"
_ANIMATION = Struct("<3I")  # a frame's ticks, the ticks in a second, and how many times it plays
_TICKS_A_SECOND = 60_000
_ALPHA, _LINEAR, _EXPONENT, _SIGNED, _FLOAT = 15, 0x10, 0x20, 0x40, 0x80
_FULL, _ONE, _MINUS_ONE = 0xFFFFFFFF, 0x3F800000, 0xBF800000


def _plain_samples(known: Format) -> list[tuple[int, int, int, int, int]]:
    bits = 8 * known.block_size // known.channels
    flags, lower, upper = (_FLOAT | _SIGNED, _MINUS_ONE, _ONE) if known.is_float else (0, 0, 2**bits - 1)
    channels = (0, 1, 2, _ALPHA)[: known.channels]
    return [(bits * n, bits, channel | flags, lower, upper) for n, channel in enumerate(channels)]


# The Khronos data format's colour model, then each sample's first bit, bit count, channel and range.
_DESCRIPTORS: dict[str, tuple[int, list[tuple[int, int, int, int, int]]]] = {
    **{known.name: (1, _plain_samples(known)) for known in FORMATS.values() if known.sample},
    "b10g11r11": (1, [(11 * n, bits, n | _FLOAT, 0, _ONE) for n, bits in enumerate((11, 11, 10))]),
    "e5b9g9r9": (1, [s for n in range(3) for s in ((9 * n, 9, n, 0, 8448), (27, 5, n | _EXPONENT, 15, 31))]),
    "bc1_rgb": (128, [(0, 64, 0, 0, _FULL)]),
    "bc1": (128, [(0, 64, 1, 0, _FULL)]),
    "bc2": (129, [(0, 64, _ALPHA, 0, _FULL), (64, 64, 0, 0, _FULL)]),
    "bc3": (130, [(0, 64, _ALPHA, 0, _FULL), (64, 64, 0, 0, _FULL)]),
    "bc4": (131, [(0, 64, 0, 0, _FULL)]),
    "bc5": (132, [(0, 64, 0, 0, _FULL), (64, 64, 1, 0, _FULL)]),
    "bc6h": (133, [(0, 128, _FLOAT, 0, _ONE)]),
    "bc7": (134, [(0, 128, 0, 0, _FULL)]),
    "etc2_rgb": (161, [(0, 64, 2, 0, _FULL)]),
    "etc2": (161, [(0, 64, _ALPHA, 0, _FULL), (64, 64, 2, 0, _FULL)]),
}
_ASTC_DESCRIPTOR = (162, [(0, 128, 0, 0, _FULL)])


@dataclass
class Texture:
    format: str
    srgb: bool
    width: int
    height: int
    # The largest first. In each, layer by layer and face by face, or slice by slice.
    levels: Sequence[bytes | memoryview]
    layers: int = 0  # 0: not an array
    faces: int = 1
    alpha: str = "opaque"
    premultiplied: bool = False
    depth: int = 0  # 0: not a volume
    harmonics: Sequence[Sequence[float]] = ()  # a sky's diffuse light: none, or nine RGB factors
    durations: Sequence[float] = ()  # an animation's: each layer's, in seconds
    plays: int = 0  # how many times an animation does; 0 is for ever

    @property
    def vk_format(self) -> int:
        known = FORMATS[self.format]
        return known.srgb if self.srgb and known.srgb else known.unorm

    @property
    def image_count(self) -> int:
        return max(self.layers, 1) * self.faces

    def layer_at(self, seconds: float) -> int:
        """An animation's frame. Once it has played, it stays at its last."""
        return frame_number_at(self.durations, self.plays, seconds)

    def level_size(self, level: int) -> tuple[int, int]:
        return max(self.width >> level, 1), max(self.height >> level, 1)

    def images_in(self, level: int) -> int:
        return self.image_count * max(self.depth >> level, 1)

    def image(self, level: int, index: int = 0) -> memoryview:
        """The blocks of one layer, face or slice."""
        size = FORMATS[self.format].image_size(*self.level_size(level))
        return memoryview(self.levels[level])[index * size : (index + 1) * size]


def encode_texture(texture: Texture) -> bytes:
    known, descriptor = FORMATS[texture.format], _descriptor(texture)
    metadata = {b"KTXwriter": b"zcook\0", _ALPHA_KEY: texture.alpha.encode() + b"\0"}
    if len(texture.harmonics):
        metadata[_HARMONICS_KEY] = _HARMONICS.pack(*(value for color in texture.harmonics for value in color))
    if count := len(texture.durations):
        ticks = round(sum(texture.durations) / count * _TICKS_A_SECOND)
        metadata[_ANIMATION_KEY] = _ANIMATION.pack(ticks, _TICKS_A_SECOND, texture.plays)
        metadata[_SECONDS_KEY] = pack(f"<{count}f", *texture.durations)
    pairs = b"".join(
        pack("<I", len(pair)) + pair + bytes(-len(pair) % 4)
        for pair in map(b"\0".join, sorted(metadata.items()))  # KTX wants its keys in order
    )
    start = HEADER.size + LEVEL.size * len(texture.levels)
    position = start + len(descriptor) + len(pairs)
    rows: list[bytes] = []
    data: list[bytes | memoryview] = []
    for level in reversed(texture.levels):  # KTX stores the smallest level first
        padding = -position % math.lcm(known.block_size, 4)
        rows.append(LEVEL.pack(position + padding, len(level), len(level)))
        data += [bytes(padding), level]
        position += padding + len(level)
    type_size = 1 if known.block_width > 1 else known.block_size // (known.channels if known.sample else 1)
    shape = (texture.width, texture.height, texture.depth, texture.layers, texture.faces, len(texture.levels))
    places = (start, len(descriptor), start + len(descriptor), len(pairs), 0, 0)
    header = HEADER.pack(IDENTIFIER, texture.vk_format, type_size, *shape, 0, *places)
    return b"".join([header, *reversed(rows), descriptor, pairs, *data])


def _descriptor(texture: Texture) -> bytes:
    known = FORMATS[texture.format]
    model, samples = _DESCRIPTORS.get(known.name, _ASTC_DESCRIPTOR)
    size = 24 + 16 * len(samples)
    block = (known.block_width - 1, known.block_height - 1, known.block_size)
    out = pack(
        "<IIHH4BBB2xB7x", size + 4, 0, 2, size, model, 1, 1 + texture.srgb, texture.premultiplied, *block
    )
    for first, bits, channel, lower, upper in samples:
        qualifier = _LINEAR if texture.srgb and channel == _ALPHA else 0
        out += pack("<HBB4xII", first, bits - 1, channel | qualifier, lower, upper)
    return out


def read_metadata(pairs: bytes) -> dict[bytes, bytes]:
    metadata, position = {}, 0
    while position + 4 <= len(pairs) and (size := int.from_bytes(pairs[position : position + 4], "little")):
        key, _, value = pairs[position + 4 : position + 4 + size].partition(b"\0")
        metadata[key] = value
        position += 4 + size + -size % 4
    return metadata


def load_texture(payload: bytes) -> Texture:
    texture, spans = texture_header(payload)
    require_size(payload, max(offset + size for offset, size in spans))
    texture.levels = [memoryview(payload)[offset : offset + size] for offset, size in spans]
    return texture


def texture_header(head: bytes) -> tuple[Texture, list[tuple[int, int]]]:
    """From a payload's first bytes: the texture without its levels, and the offset and size of each level."""
    require_kind(head, IDENTIFIER, "texture")
    require_size(head, HEADER.size)
    fields = HEADER.unpack_from(head)
    vk_format, _, width, height, depth, layers, faces, count, scheme = fields[1:10]
    descriptor, descriptor_size, pairs, pairs_size = fields[10:14]
    if vk_format not in BY_VK_FORMAT or scheme:
        raise WrongPak(
            f"the texture's format {vk_format}, or its supercompression, is not known here; cook it again"
        )
    require(
        width and height and faces in (1, 6) and 0 < count <= max(width, height, depth).bit_length(),
        "bad shape",
    )
    require(not depth or (faces, layers) == (1, 0), "a volume has layers or faces")
    ends = (HEADER.size + LEVEL.size * count, descriptor + descriptor_size, pairs + pairs_size)
    require_size(head, max(ends))
    require(descriptor_size >= 28, "its data format descriptor is cut short")
    known = BY_VK_FORMAT[vk_format]
    texture = Texture(known.name, vk_format == known.srgb, width, height, [], layers, faces, depth=depth)
    texture.premultiplied = bool(head[descriptor + 15] & 1)
    metadata = read_metadata(bytes(head[pairs : pairs + pairs_size]))
    alpha, harmonics = metadata.get(_ALPHA_KEY, b"").rstrip(b"\0"), metadata.get(_HARMONICS_KEY, b"")
    texture.alpha = next((name for name in ALPHA_CLASSES if name.encode() == alpha), "blended")
    if len(harmonics) == _HARMONICS.size:
        texture.harmonics = list(iter_unpack("<3f", harmonics))
    animation, seconds = metadata.get(_ANIMATION_KEY, b""), metadata.get(_SECONDS_KEY, b"")
    if layers and len(animation) == _ANIMATION.size and len(seconds) == 4 * layers:
        texture.durations, texture.plays = unpack(f"<{layers}f", seconds), _ANIMATION.unpack(animation)[2]
    spans = []
    for level in range(count):
        offset, size, _ = LEVEL.unpack_from(head, HEADER.size + LEVEL.size * level)
        expected = known.image_size(*texture.level_size(level)) * texture.images_in(level)
        require(size == expected, f"level {level} is out of bounds")
        spans.append((offset, size))
    return texture, spans
