"""In a large project, edits are planned in their neighbourhood alone, with the bytes of a clean cook."""

import json

from tests.support.samples import TRIANGLE_OBJ, image, noise, rule, small_level, solid


def test_edits_take_the_short_cut_only_where_the_graph_keeps_its_shape(project):
    settings = rule("filler/1*", chunk="ones") + rule("other.png", format="bc5")
    files = {f"filler/{n}.txt": str(n) for n in range(2001)} | {"cook.toml": settings, "gone.png.meta": "{}"}
    model = {"a.obj": "mtllib a.mtl\nusemtl M\n" + TRIANGLE_OBJ, "a.mtl": "newmtl M\nKd 1 0 0"}
    project.write(small_level() | files | model).cook()

    def edit(changes, *, is_short, warnings=1):
        result = project.write(changes).cook("trace=t.json")
        stages = {event["name"] for event in json.loads((project.root / "t.json").read_text())["traceEvents"]}
        assert ("save state" not in stages, result.err.count("warning:")) == (is_short, warnings)
        same = project.pak.read_bytes() == project.clean_pak()
        assert same
        return result.cooked

    assert edit({"brick.png": image(noise(7))}, is_short=True) == [
        "brick.png",
        "brick.mat.json",
        "level.scene.json",
    ]
    assert sorted(edit({"a.mtl": "newmtl M\nKd 0 1 0", "filler/10.txt": "ten"}, is_short=True)) == [
        "a.obj",
        "a.obj#material/M",
        "filler/10.txt",
    ]
    edit({"other.png": solid((1, 2, 3, 4))}, is_short=True, warnings=2)
    edit({"other.png": solid((1, 2, 3))}, is_short=True)
    edit({"brick.mat.json": {"normal_texture": "brick.png"}}, is_short=False)
    edit({"a.mtl": "newmtl M\nmap_Kd brick.png"}, is_short=False)
    edit({"new.txt": "new"}, is_short=False)
    assert "0 re-cooked" in project.cook().summary
