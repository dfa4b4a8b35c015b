"""The forms in which paint, render and terrain programs save their pictures."""

import io
import struct
import zlib

import imagecodecs
import numpy as np
import OpenEXR
import pytest
from PIL import Image

from cook_rules.errors import CookError
from cook_rules.importers.images.opening import open_image
from tests.support.samples import image, noise, png, png_chunk

RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]
BLACK, WHITE = [0, 0, 0, 255], [255] * 4
NOISE = np.random.default_rng(0).integers(0, 256, (3, 5, 4), np.uint8)


def read(data, warning=""):
    """The picture's rows. It must give just that warning, and own up to any alpha."""
    warnings = []
    picture = open_image(data, warnings.append).pictures[0]
    texels = picture.pixels(0, warnings.append)
    assert [warning in text for text in warnings] == [True] * bool(warning), warnings
    assert picture.may_have_alpha or (texels[..., 3] == (1 if picture.is_hdr else 255)).all()
    return (texels[..., :3] if picture.is_hdr else texels).tolist()


def refusal(data):
    with pytest.raises(CookError) as caught:
        open_image(data, lambda _: None).pictures[0].pixels()
    return str(caught.value)


def words(*values):
    return struct.pack(f"<{len(values)}H", *values)


def by_pillow(data):
    return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA")).tolist()


@pytest.mark.parametrize(("color_type", "channels"), [(0, 1), (4, 2), (2, 3), (6, 4)])
@pytest.mark.parametrize("width", [1, 67])
@pytest.mark.parametrize("first_filter", range(5))
def test_every_png_filter_is_undone_as_pillow_does_it(color_type, channels, width, first_filter):
    generator = np.random.default_rng(first_filter)
    rows = generator.integers(0, 256, (40, 1 + width * channels))
    rows[:20] %= 3  # close neighbours make Paeth's ties
    rows[:, 0] = [first_filter, *generator.integers(0, 5, 39)]
    data = png(rows, width, color_type, pieces=3)
    assert read(data) == by_pillow(data)


def test_a_png_with_an_unknown_filter_is_refused():
    assert "damaged" in refusal(png([[0, 1], [5, 1]], 1, 0))


def test_a_png_with_too_few_rows_is_refused():
    assert "damaged" in refusal(png([[0, 1]], 1, 0, height=2))


def test_a_png_whose_pixels_fail_their_checksum_is_refused():
    data = bytearray(png([[0, 1]], 1, 0))
    data[-13] ^= 1
    assert "damaged" in refusal(bytes(data))


def test_a_png_with_surplus_rows_is_read():
    assert read(png([[0, 255], [0, 7]], 1, 0, height=1)) == [[WHITE]]


def test_a_png_that_only_mentions_a_colour_key_has_no_alpha():
    data = png([[0, 255]], 1, 0, after=png_chunk(b"tEXt", b"Comment\0tRNS"))
    assert not open_image(data, pytest.fail).pictures[0].may_have_alpha


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {}),
        ("RGB", {"subsampling": 0}),
        ("RGB", {"progressive": True}),
        ("RGB", {"keep_rgb": True}),
        ("L", {}),
        ("CMYK", {}),
    ],
)
def test_a_jpeg_is_read_as_pillow_reads_it(mode, options):
    data = image(noise(1, 37), "JPEG", mode, **options)
    assert read(data) == read(data + b"what a camera appends") == by_pillow(data)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_is_cut_short_is_refused_though_its_thumbnail_is_whole(progressive):
    data = image(noise(1, 64), "JPEG", progressive=progressive, comment=image(noise(2), "JPEG"))
    assert "damaged" in refusal(data[:-200])


def tga(body, depth, size=(2, 1), kind=2, descriptor=0x20, colours=(0, 0, 0, b""), attributes=None):
    data = struct.pack("<BBBHHB4xHHBB", 2, bool(colours[3]), kind, *colours[:3], *size, depth, descriptor)
    data += b"id" + colours[3] + body
    if attributes is None:
        return data
    extension = words(495) + bytes(492) + bytes([attributes])
    return data + extension + struct.pack("<II", len(data), 0) + b"TRUEVISION-XFILE.\0"


@pytest.mark.parametrize(
    ("stored", "bits", "attributes", "alpha"),
    [
        ((0, 0), 0, None, [255, 255]),
        ((0, 90), 0, None, [0, 90]),
        ((0, 0), 8, None, [0, 0]),
        ((0, 0), 0, 3, [0, 0]),
        ((0, 90), 8, 1, [255, 255]),
    ],
)
def test_a_tgas_fourth_byte_is_alpha_unless_it_is_unused(stored, bits, attributes, alpha):
    body = b"".join(bytes([50, 100, 200, value]) for value in stored)
    assert read(tga(body, 32, descriptor=bits, attributes=attributes)) == [[[200, 100, 50, a] for a in alpha]]


@pytest.mark.parametrize(
    ("depth", "bits", "first", "alpha"),
    [(16, 0, 0xFC00, 255), (15, 0, 0xFC00, 255), (16, 1, 0xFC00, 0), (16, 1, 0x7C00, 255)],
)
def test_a_16_bit_tgas_top_bit_is_opacity_if_declared_and_used(depth, bits, first, alpha):
    assert read(tga(words(first, 0x3E0), depth, descriptor=bits)) == [[RED, [0, 255, 0, alpha]]]


def test_a_premultiplied_tga_is_made_straight():
    assert read(tga(bytes([0, 20, 51, 51]), 32, (1, 1), attributes=4)) == [[[255, 100, 0, 51]]]


@pytest.mark.parametrize(
    ("descriptor", "rows"),
    [(0, [[3, 4], [1, 2]]), (0x10, [[4, 3], [2, 1]]), (0x20, [[1, 2], [3, 4]]), (0x30, [[2, 1], [4, 3]])],
)
def test_a_tga_may_start_at_any_corner(descriptor, rows):
    assert np.array(read(tga(b"\1\2\3\4", 8, (2, 2), 3, descriptor)))[..., 0].tolist() == rows


def test_a_tgas_run_may_cross_rows():
    assert read(tga(b"\x82\0\0\xff" + b"\0\xff\0\0", 24, (2, 2), 10)) == [[RED, RED], [RED, BLUE]]


def test_a_tgas_colour_map_has_alpha_and_a_first_index():
    colours = (7, 2, 32, bytes([0, 0, 255, 255, 255, 0, 0, 9]))
    assert read(tga(b"\x08\x07", 8, kind=1, colours=colours)) == [[[0, 0, 255, 9], RED]]
    assert "not in its map" in refusal(tga(b"\x06\x07", 8, kind=1, colours=colours))


def test_a_grey_tga_keeps_its_alpha():
    assert read(tga(b"\x10\x80", 16, (1, 1), 3, 8)) == [[[16, 16, 16, 128]]]


def bmp(body, depth, size=(2, 1), compression=0, masks=(), palette=()):
    table = struct.pack(f"<{len(masks)}I", *masks) + b"".join(bytes([*c[2::-1], 0]) for c in palette)
    length = 56 if len(masks) == 4 else 40
    header = struct.pack("<IiiHHI12xI4x", length, *size, 1, depth, compression, len(palette))
    return b"BM" + struct.pack("<8xI", 54 + len(table)) + header + table + body


@pytest.mark.parametrize(
    ("depth", "masks", "body", "second"),
    [
        (16, (0x7C00, 0x3E0, 0x1F, 0x8000), words(0xFC00, 0x3E0), [0, 255, 0, 0]),
        (16, (0xF00, 0xF0, 0xF, 0xF000), words(0xFF00, 0x80F0), [0, 255, 0, 136]),
        (16, (0xF800, 0x7E0, 0x1F), words(0xF800, 0x7E0), GREEN),
        (32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000), words(0x3FF, 0xC000, 0, 0x7FF0), [0, 0, 255, 85]),
    ],
)
def test_a_bmps_masks_are_followed(depth, masks, body, second):
    assert read(bmp(body, depth, compression=3, masks=masks)) == [[RED, second]]


def test_a_bmps_undeclared_fourth_byte_is_left_out_with_a_warning_if_it_holds_anything():
    assert read(bmp(b"\0\0\xff\0" * 2, 32)) == [[RED, RED]]
    assert read(bmp(b"\0\0\xff\0\0\0\xff\x80", 32), "not declared as alpha") == [[RED, RED]]


def test_a_bmps_rows_go_up_unless_its_height_is_negative():
    body = b"\0\0\xff\0" + b"\xff\0\0\0"
    assert (read(bmp(body, 24, (1, 2))), read(bmp(body, 24, (1, -2)))) == ([[BLUE], [RED]], [[RED], [BLUE]])


@pytest.mark.parametrize(
    ("depth", "compression", "body"),
    [
        (1, 0, b"\x40\0\0\0"),
        (4, 0, b"\1\0\0\0"),
        (8, 0, b"\0\1\0\0"),
        (8, 1, b"\1\0\1\1\0\1"),
        (4, 2, b"\2\1\0\1"),
    ],
)
def test_a_black_and_white_palette_is_read_at_any_depth(depth, compression, body):
    assert read(bmp(body, depth, compression=compression, palette=[BLACK, WHITE])) == [[BLACK, WHITE]]


def test_a_bmp_that_wraps_a_png_is_refused_but_not_as_damaged():
    assert "compression 5 is not read" in refusal(bmp(image(NOISE), 0, compression=5))


def psd(row, dtype="u1", mode=3, layers=0, resources=None, version=1, packed=False, palette=b""):
    def section(content, size=4):
        return len(content).to_bytes(size) + content

    planes = np.array(row, ">" + dtype).T
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, len(planes), 1, len(row), planes.itemsize * 8, mode)
    blocks = b"".join(
        b"8BIM" + struct.pack(">H2x", n) + section(data) for n, data in (resources or {}).items()
    )
    listed = section(struct.pack(">h2x", layers), 4 * version)
    if dtype != "u1":  # deep layers are in a block of their own
        listed = bytes(4 * version + 4) + b"8BIMLr%d" % (planes.itemsize * 8) + listed
    rows = [plane.tobytes() for plane in planes]
    if packed:
        rows = [imagecodecs.packbits_encode(data) for data in rows]
        rows = [len(data).to_bytes(2 * version) for data in rows] + rows
    front = header + section(palette) + section(blocks) + section(listed if layers else b"", 4 * version)
    return front + packed.to_bytes(2) + b"".join(rows)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257)])
def test_a_psds_white_matte_is_removed(dtype, scale, packed, version):
    row = np.array([[127, 127, 127, 128], [255, 204, 204, 51], [1, 2, 3, 255]]) * scale
    data = psd(row, dtype, layers=-1, version=version, packed=packed)
    assert read(data) == [[[0, 0, 0, 128], [255, 0, 0, 51], [1, 2, 3, 255]]]


def test_a_grey_psd_keeps_its_transparency():
    assert read(psd([[127, 128]], mode=1, layers=-1)) == [[[0, 0, 0, 128]]]


@pytest.mark.parametrize("form", [{"layers": 1}, {"resources": {1053: b"\0\0\0\3"}}])
def test_a_psds_saved_selection_is_not_transparency(form):
    assert read(psd([[9, 8, 7, 0]], **form), "neither colour nor transparency") == [[[9, 8, 7, 255]]]


def test_a_psds_transparency_is_kept_beside_a_saved_selection():
    assert read(psd([[127, 127, 127, 128, 7]], layers=-1, packed=True), "left out") == [[[0, 0, 0, 128]]]


def test_a_bare_psds_fourth_channel_is_straight_alpha():
    assert read(psd([[9, 8, 7, 100]])) == [[[9, 8, 7, 100]]]


def test_a_32_bit_psd_is_hdr():
    assert read(psd([[2, 0.5, 0.25, 1]], "f4", layers=-1)) == [[[2, 0.5, 0.25]]]
    assert read(psd([[2, 1, 0.5, 0.5]], "f4", layers=-1), "alpha is lost") == [[[3, 1, 0]]]


def test_an_indexed_psd_has_its_transparent_colour():
    palette = bytes(range(256)) + bytes(512)
    assert read(psd([[5], [6]], mode=2, palette=palette, resources={1047: b"\0\6"})) == [
        [[5, 0, 0, 255], [6, 0, 0, 0]]
    ]


def test_inks_are_approximated_with_a_warning():
    assert read(psd([[255, 0, 0, 255]], mode=4), "CMYK") == [[RED]]
    assert read(tiff([[[0, 255, 255, 0]]], "u1", 5), "CMYK") == [[RED]]
    assert read(psd([[0]], mode=8), "duotone") == [[BLACK]]


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"mode": 9}, "colour mode is Lab"),
        ({"mode": 7}, "colour mode is Multichannel"),
        ({"layers": 1, "resources": {1057: b"\0\0\0\1\0\0"}}, "Maximize Compatibility"),
    ],
)
def test_a_psd_with_no_picture_to_read_is_refused(form, cause):
    assert cause in refusal(psd([[1, 2, 3]], **form))


def tiff(rows, dtype, photometric=1, extras=(), planar=False, order="<", tags=None):
    samples = np.atleast_3d(np.array(rows, order + dtype))
    height, width, channels = samples.shape
    strips = [zlib.compress(s.tobytes()) for s in (samples.transpose(2, 0, 1) if planar else [samples])]
    lengths = [len(strip) for strip in strips]
    fields = {
        256: [width],
        257: [height],
        258: [samples.itemsize * 8] * channels,
        259: [8],
        262: [photometric],
    }
    fields |= {273: np.cumsum([8, *lengths[:-1]]), 277: [channels], 279: lengths, 284: [1 + planar]}
    fields |= {
        339: [1 + "uif".index(dtype[0])] * channels,
        **({338: extras} if extras else {}),
        **(tags or {}),
    }
    body, entries = b"".join(strips), b""
    for tag, values in sorted(fields.items()):
        value = np.array(values, order + "u2").tobytes()
        if len(value) > 4:
            body, value = body + value, struct.pack(order + "I", 8 + len(body))
        entries += struct.pack(order + "HHI4s", tag, 3, len(values), value)
    header = struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, 8 + len(body))
    return header + body + struct.pack(order + "H", len(fields)) + entries + bytes(4)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4"])
def test_a_tiffs_integers_span_their_types_range(dtype, order):
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    row = [least, least + (greatest - least) // 5, greatest]
    assert [texel[0] for texel in read(tiff([row], dtype, order=order))[0]] == [0, 51, 255]
    assert [texel[0] for texel in read(tiff([row], dtype, 0, order=order))[0]] == [255, 204, 0]


def test_16_bit_values_in_32_bit_samples_are_scaled_as_16_bits():
    assert read(tiff([[0, 65535]], "i4")) == [[BLACK, WHITE]]


def test_heights_that_take_a_sliver_of_their_range_get_a_warning():
    read(tiff([[-20, 900]], "i2"), "-20 to 900")


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_float_tiff_is_hdr(dtype, planar):
    rows = [[[2, 0.5, 0.25], [1, 3, 4]]]
    assert read(tiff(rows, dtype, 2, planar=planar)) == rows


def test_a_float_tiffs_alpha_gets_a_warning_unless_it_is_opaque():
    assert read(tiff([[[2, 1, 1, 1]]], "f4", 2, [2])) == [[[2, 1, 1]]]
    read(tiff([[[2, 1, 1, 0.5]]], "f4", 2, [2]), "alpha is lost")


@pytest.mark.parametrize(("dtype", "scale"), [("u1", 1), ("u2", 257)])
def test_a_tiffs_extra_sample_means_what_its_tag_says(dtype, scale):
    rows = np.array([[[51, 20, 0, 51]]]) * scale
    assert read(tiff(rows, dtype, 2, [1])) == [[[255, 100, 0, 51]]]
    assert read(tiff(rows, dtype, 2, [2])) == [[[51, 20, 0, 51]]]
    assert read(tiff(rows, dtype, 2, [0]), "left out") == [[[51, 20, 0, 255]]]
    assert read(tiff(rows[..., 1::2], dtype, 1, [1])) == [[[100, 100, 100, 51]]]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_upright(orientation):
    data = tiff(NOISE, "u1", 2, [2], tags={274: [orientation]})
    assert read(data) == np.asarray(Image.open(io.BytesIO(data)).convert("RGBA")).tolist()


def test_a_tiled_tiff_is_read():
    rows = np.tile(NOISE, (7, 7, 1))
    assert (
        read(imagecodecs.tiff_encode(rows, tile=(16, 16), photometric="rgb", extrasample=2)) == rows.tolist()
    )


def test_a_tiffs_palette_is_read():
    assert read(image(Image.new("RGB", (1, 1), "red").quantize(), "TIFF")) == [[RED]]


def test_a_tiff_that_is_not_read_is_not_called_damaged():
    assert "number 34712, is not read" in refusal(tiff([[0]], "u1", tags={259: [34712]}))
    assert "24 bits" in refusal(tiff([[0]], "f4", tags={258: [24]}))


def test_later_pages_get_a_warning():
    first, second = (Image.new("RGB", (1, 1), colour) for colour in ("red", "blue"))
    assert read(image(first, "TIFF", save_all=True, append_images=[second]), "several pages") == [[RED]]


@pytest.mark.parametrize("full", [100, 1020, 65535])
def test_a_pnm_is_scaled_by_its_greatest_value(full):
    samples = np.array([0, full // 5, full], ">u2" if full > 255 else "u1").tobytes()
    assert read(b"P6 1 1 %d\n" % full + samples) == [[[0, 51, 255, 255]]]
    assert [texel[0] for texel in read(b"P5 3 1 %d\n" % full + samples)[0]] == [0, 51, 255]


@pytest.fixture
def exr(tmp_path):
    def write(*parts, size=1, **header):
        planes = [
            {name: np.full((size, size), value, "f4") for name, value in part.items()} for part in parts
        ]
        named = [OpenEXR.Part(dict(header), channels, f"part{n}") for n, channels in enumerate(planes)]
        OpenEXR.File(named).write(str(tmp_path / "a.exr"))
        return (tmp_path / "a.exr").read_bytes()

    return write


def window(first, last):
    return np.array([first, first], "i4"), np.array([last, last], "i4")


def layer(name, letters="RGB", values=(2, 0.5, 0.25, 1)):
    return {name + letter: value for letter, value in zip(letters, values, strict=False)}


def test_an_exr_is_its_display_window(exr):
    rows = np.array(read(exr({"Y": 3}, size=2, dataWindow=window(0, 1), displayWindow=window(-1, 2))))
    assert rows[..., 0].tolist() == np.pad(np.full((2, 2), 3), 1).tolist()


def test_an_exrs_overscan_is_cropped_with_a_warning(exr):
    data = exr({"Y": 3}, size=3, dataWindow=window(-1, 1), displayWindow=window(0, 0))
    assert read(data, "outside its display window") == [[[3, 3, 3]]]


@pytest.mark.parametrize(
    "channels",
    [layer("ViewLayer.Combined.", "RGBA"), layer("Normal.", "XYZ"), layer("", ["red", "green", "blue"])],
)
def test_an_exrs_only_layer_is_read_whatever_its_name(exr, channels):
    assert read(exr(channels)) == [[[2, 0.5, 0.25]]]


def test_an_exrs_finished_picture_is_chosen_and_the_other_passes_get_a_warning(exr):
    passes = layer("View.AO.", values=(1, 1, 1)), {"View.Depth.Z": 9}, layer("View.Combined.")
    for data in (exr(*passes), exr(passes[0] | passes[1] | passes[2])):
        assert read(data, "View.Depth.Z") == [[[2, 0.5, 0.25]]]


def test_an_exrs_alpha_gets_a_warning_and_its_colour_stays_over_black(exr):
    assert read(exr({"Y": 0.25, "A": 0.5}), "alpha is lost") == [[[0.25] * 3]]


def test_a_tiled_exr_is_read(exr):
    assert read(exr(layer(""), type=OpenEXR.tiledimage, tiles=OpenEXR.TileDescription())) == [
        [[2, 0.5, 0.25]]
    ]


def test_an_exr_of_luminance_and_chroma_is_refused(exr):
    assert "luminance and chroma" in refusal(exr({"Y": 1, "RY": 0, "BY": 0}))


def test_a_file_that_is_cut_anywhere_is_refused(exr):
    samples = [tga(bytes(8), 32), tga(b"\x81\0\0\0", 24, kind=10), bmp(bytes(8), 32), exr(layer(""))]
    samples += [psd([[1, 2, 3, 4]], layers=-1, packed=True), psd([[1, 2, 3]], "u2")]
    for data in samples:
        for length in range(0, len(data), 1 + len(data) // 100):
            refusal(data[:length])


def test_a_sparse_tiff_is_not_called_damaged():
    assert "it is a sparse TIFF" in refusal(tiff([[1, 2]], "u1", tags={279: [0]}))
