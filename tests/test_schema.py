"""What follows from the schema: every field, every range check, and records that grow."""

import shutil
from dataclasses import dataclass, field, replace
from typing import Annotated

import pytest

from codegen.c_checks import checks_header
from codegen.c_records import records_header
from codegen.outputs import all_layouts, generate
from pakformat import DamagedPak
from pakformat.schema.fields import ADDED, F32, Choice, Index, Number, OptionalUuid, Span, String, Text, Vec3
from pakformat.schema.records import Layout, Section, record_of
from pakformat.schema.scene import SCENE, Entity, Scene
from tests.support.schema import (
    FieldsInC,
    build_printer,
    encode,
    numbers_in_python,
    numbers_of,
    sample,
    stored_fields,
    with_field,
)
from tests.support.tools import ROOT, posix_only

pytestmark = posix_only()
LAYOUTS = all_layouts()
each_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout.name)


def test_the_generated_files_are_not_stale():
    stale = [path.name for path, text in generate().items() if path.read_text("utf-8") != text]
    assert not stale, "run ./dev python -m codegen"


@each_layout
def test_every_field_reads_back_in_both_readers(layout, fields_in_c):
    runs = sample(layout)
    payload = encode(layout, runs)
    assert numbers_in_python(layout, payload) == numbers_of(layout, runs)
    assert fields_in_c.numbers(layout, payload) == numbers_of(layout, runs)


def values_out_of_range(stored):
    match stored:
        case Number():
            yield from [(stored.least - 1,)] if stored.least is not None else []
            yield from [(stored.most + 1,)] if stored.most is not None else []
        case Index():
            yield from [(1000,), *[(-2,)] * stored.optional, *[(0,)] * stored.earlier]
        case String():
            yield from [(2**32 - 1, 1), (1, 1)]
        case Span():
            yield from [(2**32 - 1, 2), *[(0, 0)] * stored.least]


@each_layout
def test_both_readers_refuse_each_field_that_is_out_of_range(layout, fields_in_c):
    payload = encode(layout, sample(layout))
    for section in layout.sections.values():
        for known in stored_fields(section.element):
            for numbers in values_out_of_range(known.stored):
                damaged = with_field(layout, payload, section.name, known.name, *numbers)
                assert "damaged" in fields_in_c.numbers(layout, damaged), (section.name, known.name)
                with pytest.raises(DamagedPak):
                    numbers_in_python(layout, damaged)


def test_both_readers_refuse_spans_that_overlap(fields_in_c):
    payload = with_field(SCENE, encode(SCENE, sample(SCENE)), "variants", "swaps", 0, 4)
    assert "damaged" in fields_in_c.numbers(SCENE, payload)
    with pytest.raises(DamagedPak):
        numbers_in_python(SCENE, payload)


def test_both_readers_refuse_a_section_that_is_not_one_for_each(fields_in_c):
    payload = encode(SCENE, sample(SCENE) | {"hidden": [1]})
    assert "damaged" in fields_in_c.numbers(SCENE, payload)
    with pytest.raises(DamagedPak):
        numbers_in_python(SCENE, payload)


@dataclass
class GrownEntity(Entity):
    """An entity of a later release, with an added field of each sort."""

    mass: Annotated[F32, ADDED] = 1.5
    pivot: Annotated[Vec3, ADDED] = (0, 1, 2)
    shape: Annotated[OptionalUuid, ADDED] = None
    tag: Annotated[Text, ADDED] = ""
    motion: Annotated[str, Choice("zpkg_motion", ("fixed", "moving"), "ZPKG_MOTION_"), ADDED] = "moving"
    follows: Annotated[int, Index("entities", optional=True), ADDED] = -1
    sizes: Annotated[list[int], Span("sizes"), ADDED] = field(default_factory=list)


GROWN = Layout(
    "scene",
    SCENE.magic,
    Scene,
    replace(SCENE.sections["entities"], element=record_of(GrownEntity), c_type="zpkg_entity"),
    *list(SCENE.sections.values())[3:],
    Section("sizes", Number("I")),
)


@pytest.fixture(scope="module")
def grown_in_c(tmp_path_factory):
    """As C++, which the headers must be too."""
    folder = tmp_path_factory.mktemp("grown")
    include = shutil.copytree(ROOT / "pakformat/include", folder / "include")
    layouts = [GROWN if layout is SCENE else layout for layout in LAYOUTS]
    (include / "zpkg_records.h").write_text(records_header(layouts))
    (include / "zpkg/checks.h").write_text(checks_header(layouts))
    flags = (f"-I{include}", "-std=c++17", "-x", "c++")
    return FieldsInC([GROWN], build_printer([GROWN], folder / "fields", *flags, compiler="c++"))


def test_an_added_field_needs_no_other_edit(grown_in_c):
    runs = sample(GROWN)
    payload = encode(GROWN, runs)
    assert numbers_in_python(GROWN, payload) == grown_in_c.numbers(GROWN, payload) == numbers_of(GROWN, runs)


def test_both_readers_pass_over_fields_and_sections_of_a_later_release(fields_in_c):
    runs = sample(GROWN)
    payload = encode(GROWN, runs)
    assert numbers_in_python(SCENE, payload) == fields_in_c.numbers(SCENE, payload) == numbers_of(SCENE, runs)


def test_an_added_field_has_its_default_in_an_older_payload(grown_in_c):
    runs = sample(SCENE)
    payload = encode(SCENE, runs)
    expected = numbers_of(GROWN, runs | {"entities": [GrownEntity(**vars(e)) for e in runs["entities"]]})
    assert numbers_in_python(GROWN, payload) == grown_in_c.numbers(GROWN, payload) == expected
