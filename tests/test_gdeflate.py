"""GDeflate tiles: the kernel's encoder, and both decoders."""

import random
import struct
import subprocess
import zlib
from io import BytesIO

import pytest

from cook_rules.native.store import MAX_TILE_GROWTH
from cook_rules.store.gdeflate import encode_tile
from pakformat.container.gdeflate import TILE_SIZE, decode_tile
from tests.support.gdeflate_tiles import INPUTS, REFERENCE_INPUTS, code, deal, random_input
from tests.support.tools import ROOT, SANITIZE, compile_c

LAST_STORED, LAST_FIXED, LAST_DYNAMIC = (0, 1, 3), (0, 3, 3), (0, 5, 3)
# Fixed codes.
LETTER_A, END, LENGTH_3 = "10010001", "0000000", "0000001"


def reference_tile(name):
    return (ROOT / f"tests/gdeflate/{name}.tile").read_bytes()


def decode_in_python(cases):
    """For each (tile, size), its bytes or None."""
    for tile, size in cases:
        try:
            yield decode_tile(tile, size)
        except ValueError as error:
            assert str(error).startswith("the GDeflate tile ")
            yield None


@pytest.fixture(scope="module")
def decode_in_c(tmp_path_factory):
    program = compile_c("gdeflate.c", tmp_path_factory.mktemp("c") / "gdeflate", "-std=c99", *SANITIZE)

    def decode(cases):
        script = b"".join(struct.pack("=II", len(tile), size) + tile for tile, size in cases)
        answers = BytesIO(subprocess.run([program], input=script, stdout=subprocess.PIPE, check=True).stdout)
        return [answers.read(size) if ord(answers.read(1)) else None for _, size in cases]

    return decode


@pytest.fixture(params=["Python", "C"])
def decode(request):
    decoder = decode_in_python if request.param == "Python" else request.getfixturevalue("decode_in_c")
    return lambda *cases: list(decoder(cases))


@pytest.mark.parametrize("name", REFERENCE_INPUTS)
def test_nvidias_tiles_decode(decode, name):
    assert decode((reference_tile(name), len(INPUTS[name]))) == [INPUTS[name]]


@pytest.mark.parametrize(("name", "block_type"), [("stored", 0), ("fixed", 1), ("dynamic", 2)])
def test_each_type_of_block_is_chosen_where_nvidias_tile_has_it(name, block_type):
    assert encode_tile(INPUTS[name])[0] >> 1 & 3 == reference_tile(name)[0] >> 1 & 3 == block_type


def test_stored_bytes_are_dealt_as_nvidia_deals_them():
    assert encode_tile(INPUTS["stored"]) == reference_tile("stored")


def test_every_input_comes_back(decode):
    inputs = [*INPUTS.values(), *map(random_input, range(60))]
    assert decode(*[(encode_tile(data), len(data)) for data in inputs]) == inputs


def test_a_tile_is_whole_words_and_grows_little():
    for data in [*INPUTS.values(), *(random.Random(size).randbytes(size) for size in range(300))]:
        size = len(encode_tile(data))
        assert size % 4 == 0 and size <= len(data) + MAX_TILE_GROWTH


@pytest.mark.parametrize("name", INPUTS)
def test_a_tile_is_as_small_as_zlibs_but_for_the_lanes(name):
    assert len(encode_tile(INPUTS[name])) <= 1.03 * len(zlib.compress(INPUTS[name], 9, -15)) + 256


def test_a_match_reaches_across_the_whole_tile():
    half = random.Random(0).randbytes(20_000)
    assert len(encode_tile(half + bytes(TILE_SIZE - 40_000) + half)) < 21_000


def test_views_are_taken_at_any_alignment():
    data = INPUTS["dynamic"]
    tile = encode_tile(memoryview(b"." + data)[1:])
    assert decode_tile(memoryview(b"." + tile)[1:], len(data)) == data


def test_more_than_a_tile_is_refused():
    with pytest.raises(ValueError, match="at most 65536 bytes, not 65537"):
        encode_tile(bytes(TILE_SIZE + 1))


def test_only_zeros_may_follow_a_tile(decode):
    tile, data = reference_tile("dynamic"), INPUTS["dynamic"]
    assert decode((tile + bytes(128), len(data)), (tile + b"\0\1", len(data))) == [data, None]


@pytest.mark.parametrize("name", ["stored", "fixed", "dynamic", "zeros"])
def test_a_wrong_size_or_a_cut_tile_is_refused(decode, name):
    tile, size = reference_tile(name), len(INPUTS[name])
    cases = [(tile, wrong) for wrong in (0, size - 1, size + 1)]
    cases += [(tile[:end], size) for end in (*range(0, len(tile), 23), len(tile) - 1)]
    assert decode(*cases) == [None] * len(cases)


def dynamic(*runs, run_lengths=(2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2)):
    """The header of a block with 258 and 1 code lengths. The run codes are 00 for length 1, 01 for 16 and 11 for 18."""
    fields = [LAST_DYNAMIC, (0, 1 | len(run_lengths) - 4 << 10, 14)]
    fields += [(lane, length, 3) for lane, length in enumerate(run_lengths)]
    for lane, run in enumerate(runs):
        zeros = [code(lane, "11"), (lane, run - 11, 7)] if isinstance(run, int) else None
        fields += zeros or [code(lane, run)]
    return fields


def test_a_code_may_have_one_symbol(decode):
    stored_a = [(0, 0, 3), (0, 1, 16), (0, ord("a"), 8)]
    tile = deal(*stored_a, *dynamic(138, 118, "00", "00", "00"), code(0, "1"), code(1, "0"), code(0, "0"))
    assert decode((tile, 4)) == [b"aaaa"]


FAULTS = {
    "no known type": [(0, 7, 3)],
    "too many bytes": [LAST_STORED, (0, 5, 16), *[(lane, 1, 8) for lane in range(5)]],
    "before its start": [LAST_FIXED, code(0, LETTER_A), code(1, LENGTH_3), code(2, END), code(1, "00001")],
    "stands for nothing": [LAST_FIXED, code(0, "11000110"), code(1, END)],
    "impossible Huffman code": dynamic(run_lengths=(1, 1, 1, 0)),
    "impossible code length": dynamic("01"),
    "too many code lengths": dynamic(138, 138),
    "no end": dynamic(138, 119, "00", "00"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_named(decode_in_c, fault):
    tile = deal(*FAULTS[fault]) + bytes(256)
    with pytest.raises(ValueError, match=fault):
        decode_tile(tile, 4)
    assert decode_in_c([(tile, 4)]) == [None]


def test_both_decoders_make_the_same_of_damage(decode_in_c):
    generator, cases = random.Random(0), []
    for name in ("stored", "fixed", "dynamic", "far"):
        tile = reference_tile(name)
        for place in generator.sample(range(len(tile)), min(len(tile), 200)):
            damaged = bytearray(tile)
            damaged[place] ^= 1 << generator.randrange(8)
            cases.append((bytes(damaged), len(INPUTS[name])))
    answers = decode_in_c(cases)
    assert list(decode_in_python(cases)) == answers
    assert 100 < answers.count(None) < len(cases) - 100


def test_the_header_is_cpp_too(tmp_path):
    program = compile_c("gdeflate.c", tmp_path / "gdeflate", "-std=c++17", "-x", "c++", compiler="c++")
    tile, data = reference_tile("far"), INPUTS["far"]
    assert (
        subprocess.check_output([program], input=struct.pack("=II", len(tile), len(data)) + tile)
        == b"\1" + data
    )
