import json
import shutil

from tests.support.samples import image, noise, small_level
from tests.support.tools import node, posix_only, require

HOSTILE = "<img src=x onerror=\"document.title='owned'\"><!--<script>$title.txt"


@posix_only()
def test_the_report_works_in_chromium_and_names_stay_text(project):
    browser = require("chromium")
    project.write(small_level()).cook()
    shutil.copy(project.pak, project.root / "old.pak")
    project.write({"other.png": image(noise(1, 128)), f"ui/{HOSTILE}": small_level()["notes.txt"]}).cook()
    facts = json.loads(project.zpkg("report", "--against", "old.pak", "-o", "report.html", "--json").out)
    assert facts["pak"]["saved_by_sharing"] == project.records["notes.txt"]["size"]
    seen = node("report.js", browser, project.root / "report.html")
    assert (seen["errors"], seen["title"]) == ([], "game.pak: where the bytes went")
    assert set(seen["requests"]) <= {"file", "data"}
    assert (seen["bySize"][0], seen["searched"]) == ("other.png", ["brick.png"])
    assert seen["byPath"] == list(project.records)
    assert f"ui/{HOSTILE}" in seen["byPath"]
    assert seen["thumbnails"] == [64, 16]
    assert seen["tiles"][0].startswith("other.png")
    assert seen["grown"][0].endswith("other.png")
    assert "Assets8" in seen["totals"]
