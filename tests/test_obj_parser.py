"""The kernel's OBJ reader, against exact arithmetic and against files whose meaning is known."""

import random
from itertools import pairwise

import numpy as np
import pytest

from cook_rules.errors import CookError
from cook_rules.importers.obj.parse import parse
from cook_rules.native.models import FACE, LINE, POINT
from tests.support.obj_texts import nearest_float, random_number, random_obj

VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
KEYWORDS = {FACE: "f", LINE: "l", POINT: "p"}


def parsed(text, warn=pytest.fail):
    return parse([text.encode()], warn)


def read_numbers(words):
    return parsed("".join(f"vt {word}\n" for word in words)).bulk.uvs[:, 0]


def elements_of(document):
    bulk = document.bulk
    corners = iter(np.column_stack([bulk.corner_positions, bulk.corner_uvs, bulk.corner_normals]).tolist())
    ends = [run.first_element for run in document.runs[1:]] + [len(bulk.sizes)]
    return [
        (KEYWORDS[run.keyword], line, document.materials[run.material], [next(corners) for _ in range(size)])
        for run, end in zip(document.runs, ends, strict=True)
        for size, line in zip(
            bulk.sizes[run.first_element : end], bulk.lines[run.first_element : end], strict=True
        )
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_number_is_read_as_the_nearest_float(seed):
    generator = random.Random(seed)
    words = [random_number(generator) for _ in range(5000)]
    found = zip(words, read_numbers(words), strict=True)
    assert [word for word, value in found if value.tobytes() != nearest_float(word).tobytes()] == []


def test_every_float_survives_being_printed():
    floats = np.random.default_rng(1).integers(0, 2**32, 100_000, np.uint32).view(np.float32)
    floats = floats[np.isfinite(floats)]
    assert read_numbers(f"{value:.9g}" for value in floats.tolist()).tobytes() == floats.tobytes()


@pytest.mark.parametrize(
    ("word", "value"),
    [
        ("3.4028235e38", np.finfo(np.float32).max),
        ("1e-46", 0),
        ("1e-99999999999999999999999", 0),
        ("0e99999999999999999999999", 0),
        (f"0.{'0' * 5000}1e5001", 1),
        (f"1{'0' * 5000}e-5000", 1),
        ("18446744073709551617", 2.0**64),
    ],
    ids=lambda given: str(given)[:20],
)
def test_an_extreme_number_is_read(word, value):
    assert read_numbers([word]).tolist() == [value]


@pytest.mark.parametrize("seed", range(60))
def test_any_spelling_in_any_chunks_means_the_same(seed):
    made, generator = random_obj(seed), random.Random(seed)
    size = len(made.text)
    cuts = sorted(generator.sample(range(1, size), (0, 20, size - 1)[seed % 3]))
    document = parse((made.text[a:b] for a, b in pairwise([0, *cuts, size])), pytest.fail)
    for found, expected in zip(document.bulk[:3], made.vertices.values(), strict=True):
        assert found.tobytes() == np.float32(expected).tobytes()
    colors = np.ones((len(made.colors), 4)) if document.colors is None else document.colors
    assert colors.tolist() == np.float32(made.colors).tolist()
    assert elements_of(document) == made.elements


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("statement", "said"),
    [
        *[
            (f"v 1 {word} 3", f"'1 {word} 3' is not 3 finite numbers")
            for word in (
                "nan",
                "inf",
                "3.4028236e38",
                "1,5",
                "1.2.3",
                "1e",
                "1e+",
                ".",
                "-",
                "0x10",
                "2f",
                "--1",
            )
        ],
        ("v 1 2 # 3", "'1 2' is not 3 finite numbers"),
        ("vn 0 \\\n1", "'0 1' is not 3 finite numbers"),
        ("vt", "'' is not 2 finite numbers"),
        ("v 1 2 3 red 0 0", "'red 0 0' is not 3 finite numbers"),
        *[
            (f"f 1 {word} 3", f"'{word}' is not a corner")
            for word in ("x", "/1", "1.0", "1/2/3/4", "1/-/1", "1//x", "1" * 16)
        ],
        ("f 1 2 4", "there is no vertex 4, as the file has 3"),
        ("l 1 0", "there is no vertex 0"),
        ("p -4", "there is no vertex -4"),
        ("f 1 2 4294967297", "there is no vertex 2147483647 or beyond"),
        ("f 1/1 2/2 9/1", "there is no texture coordinate 2, as the file has 1"),
        ("f 1//-1 2//1 3//1", "there is no normal -1"),
    ],
)
def test_a_fault_is_named_with_its_line(statement, said, ending):
    text = f"{VERTICES}f 1 \\\n2 3\n\n{statement}\nvt 0 0\nvn 0 0 1\nf 1 2 3\n".replace("\n", ending).encode()
    with pytest.raises(CookError) as refusal:
        parse((text[start : start + 7] for start in range(0, len(text), 7)), pytest.fail)
    assert (said in str(refusal.value), refusal.value.line) == (True, 7)


def test_a_face_may_name_a_vertex_that_follows_it():
    assert parsed("f 1 2 3\n" + VERTICES).bulk.corner_positions.tolist() == [0, 1, 2]


def test_uvs_that_a_file_names_but_lacks_are_a_warning():
    warnings = []
    assert parsed(VERTICES + "f 1/1 2/4294967295 3/-1", warnings.append).bulk.corner_uvs.tolist() == [-1] * 3
    assert "name texture coordinates, but it has none" in "".join(warnings)


def test_a_nul_in_the_middle_is_refused_wherever_the_chunks_end():
    with pytest.raises(CookError, match="NUL bytes"):
        parse([VERTICES.encode() + b"\0\n", b"f 1 2 3\n"], pytest.fail)
