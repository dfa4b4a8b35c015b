from itertools import groupby

from pakformat.container.manifest import Manifest, Record
from zpkg_tools.paks.placement import place_payloads


def record(name, *uses, payload="", **fields):
    return Record(name, 0, 10, "", "file", name, uses, stored_sha256=payload or name, **fields)


def placed(records, layout=""):
    return [r.path for r in place_payloads(Manifest(version=1, layout=layout, records=records))[0]]


def levels():
    return [
        record("cave", "a-bat", "m-rock", "town", root="roots"),
        record("town", "b-house", "m-rock", "cave", root="roots"),
        record("a-bat", "x-fur"),
        record("b-house", "y-brick"),
        record("m-rock", "z-moss"),
        *map(record, ("x-fur", "y-brick", "z-moss", "font")),
    ]


def test_by_default_payloads_lie_in_path_order():
    assert placed(levels()) == sorted(r.path for r in levels())


def test_by_roots_each_level_and_what_they_share_is_one_run():
    owners = dict.fromkeys(("cave", "a-bat", "x-fur"), "cave") | dict.fromkeys(("m-rock", "z-moss"), "both")
    owners |= dict.fromkeys(("town", "b-house", "y-brick"), "town")
    assert [owner for owner, _ in groupby(placed(levels(), "roots"), owners.get)] == [
        "cave",
        "both",
        "town",
        None,
    ]


def test_without_roots_whatever_nothing_uses_is_one():
    records = [record("a"), record("b"), record("one", "b"), record("two", "a")]
    assert placed(records, "roots") == ["b", "one", "a", "two"]


def test_a_shared_payload_takes_the_largest_alignment():
    records = [record("a", payload="same"), record("b", payload="same", align=4096), record("c", align=64)]
    assert placed(records) == ["a", "c"]
    assert [r.offset for r in records] == [4096, 4096, 4160]
