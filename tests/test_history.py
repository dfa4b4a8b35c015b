"""After any history, a cook gives the bytes of a clean cook, and re-cooks nothing needless.

COOK_HISTORY_STEPS and COOK_HISTORY_SEED make a longer or another run.
"""

import os
import random
import shutil
import signal
from hashlib import sha256

import psutil
import pytest

from pakformat.schema.scene import Entity
from tests.support.animations import FLAMES, animated
from tests.support.catalogues import catalogue, entry
from tests.support.clips import as_glb, channel
from tests.support.fonts import font
from tests.support.project import COOK_ALL, environment, wait_until
from tests.support.samples import TRIANGLE_OBJ, atlas, image, noise, rule, sidecar
from tests.support.tools import posix_only, require
from tests.support.watching import Watch

pytestmark = pytest.mark.real_scons

SHADER = '#version 450\n#include "lib.glsl"\nlayout(location=0) out float c;\nvoid main() { c = K; }\n'
MISHAPS = ("", "", "damage", "damage", "deleted store", "filter", "kill", "budget", "watch")
LAYOUTS = ([], [["position"]], [["position"], ["normal", "uv0:rg16f"]])
ROCKS = "v 0 0 0\nv 3 0 0\nv 0 3 0\nv 0 2.9 0\no Rock\nf 1 2 3\no Rock_LOD1\nf 1 2 4\n"
WALKER = as_glb([Entity("Hips")], [channel("translation", "linear", [(0, 0, 0), (0, 0, 1), (1, 0, 2)])])
# For each part that they decide, the settings that a history picks among.
MODEL_SETTINGS = {
    "mesh": (
        {},
        {"weights": 8},
        {"lightmap_uv": True},
        {"lightmap_uv": True, "lightmap_size": 64, "lightmap_padding": 4},
    ),
    "collision": (
        {},
        {"collision": "box"},
        {"collision": "hull", "hull_vertices": 8},
        {"collision": "hulls", "max_hulls": 1},
    ),
    "levels": ({}, {"name_conventions": False}),
    "take": ({}, {"root_motion": "Hips"}),
    "cut": ({}, {"clips": {"cut": {"end": 1}}}, {"clips": {"cut": {"end": 1, "loop": True}}}),
}
FONTS = {"a.ttf": font("AVаб", is_variable=True), "b.ttf": font("в")}
# For each file, likewise.
TEXT_SETTINGS = {
    "{locale}.po": ({}, {"strings": True}, {"strings": True, "chunk": "{locale}"}),
    "a.ttf": (
        {},
        {"font": "subset", "characters_from": "*.po", "font_face": 0},
        {"font": "sdf", "font_size": 8, "font_spread": 3, "characters_from": "*.po"},
        {
            "font": "bitmap",
            "font_size": 8,
            "font_page_size": 64,
            "font_axes": {"wght": 900},
            "characters": "в",
            "fallbacks": "b.ttf",
        },
    ),
    "fire.gif": (
        {},
        {"pivot": "center", "frame_rate": 12, "frame_loop": False},
        {"borders": 1, "outline_vertices": 6, "outline_alpha": 0.5},
        {"all_frames": False, "grid": {"rows": 2}},
    ),
}
# The first of each is the default.
VARIABLES = {
    "preset": ("default", "small"),
    "config": ("release", "debug"),
    "quality": ("default", "fast"),
    "compression": ("lz4", "zstd", "none"),
    "layout": ("path", "roots"),
    "stamp": ("", "1.0", "1.1"),
}
# Before which call of which function a cook is killed: between results, and while it publishes and saves.
MOMENTS = (
    *(("cook_rules.driver.reporter:Reporter", "cooked", call) for call in (1, 2, 3, 4)),
    *(("os", function, call) for function in ("fsync", "replace") for call in (1, 2)),
    ("cook_rules.graph.graph:Graph", "save", 1),
)
FREEZE = """
import itertools, os, pkgutil, signal
path, name, fatal_call = {moment}
owner, calls = pkgutil.resolve_name(path), itertools.count(1)
function = getattr(owner, name)
def freezing(*arguments, **keywords):
    if next(calls) == fatal_call:
        os.kill(os.getpid(), signal.SIGSTOP)
    return function(*arguments, **keywords)
setattr(owner, name, freezing)
"""


class History:
    """A project, and a model of it that knows which results the store must already have."""

    def __init__(self, project, generator):
        self.project, self.random = project, generator
        self.textures = {"t0.bmp": (1, 0, True), "t1.bmp": (2, 1, True)}  # UUID, picture, mips
        self.files, self.used, self.constant, self.max_size = {"f0.dat": 0}, 1, 0, 16
        self.platform, self.encoder, self.names = "pc", 0, iter(range(2, 10**6))
        self.has_roots, self.chunked, self.changes, self.mishaps = False, "", [], []
        self.variables, self.on_mobile, self.floor = {}, {}, {}  # in cook.toml
        self.layout, self.models = LAYOUTS[0], {part: {} for part in MODEL_SETTINGS}
        self.text, self.words = {name: {} for name in TEXT_SETTINGS}, "а"
        self.stored, self.may_be_lost, self.saved = set(), set(), {}

    def sources(self, budget):
        files = {name: f"{version:04}" for name, version in self.files.items()}
        for name, (uuid, picture, mips) in self.textures.items():
            files |= {name: image(noise(picture), "BMP"), f"{name}.meta": sidecar(uuid, mips=mips)}
        return files | {
            "m.mat.json": {"base_color_texture": sidecar(self.used)["uuid"]},
            "s.scene.json": {"entities": [{"material": "m.mat.json"}]},
            "a.frag": SHADER,
            "w.obj": TRIANGLE_OBJ,
            "r.obj": ROCKS,
            "k.glb": WALKER,
            **FONTS,
            "de.po": catalogue(entry("A", self.words)),
            "fire.gif": animated(FLAMES, "GIF"),
            "lib.glsl": f"#define K {self.constant}.0\n",
            "cook.toml": as_toml(self.variables)
            + 'roots = ["*.scene.json"]\nalways = "a.frag"\n' * self.has_roots
            + f"[platform.mobile]\n{as_toml(self.on_mobile)}"
            + rule("*.bmp", max_size=self.max_size, **self.floor)
            + rule("**", when={"skinned": False}, vertex_layout=self.layout)
            + rule("w.obj#mesh/*", **self.models["mesh"], **self.models["collision"])
            + rule(["r.obj", "k.glb"], **self.models["levels"], **self.models["take"])
            + rule("k.glb", **self.models["cut"])
            + "".join(rule(match, **settings) for match, settings in self.text.items())
            + atlas("s.atlas", "fire.gif")
            + (rule(self.chunked, chunk="far", stream=True, align=256) if self.chunked else "")
            + f"[[budget]]\nmax = {budget}\n",
        }

    def results(self):
        """For each asset, all that its bytes may depend on."""
        chosen = {name: values[0] for name, values in VARIABLES.items()} | self.variables
        chosen |= self.on_mobile if self.platform == "mobile" else {}
        results = {name: ("file", version) for name, version in self.files.items()}
        for name, (uuid, picture, mips) in self.textures.items():
            results[name] = (
                "texture",
                picture,
                mips,
                self.max_size,
                self.platform,
                self.encoder,
                chosen["quality"],
                self.floor.get("min_psnr", 38 if chosen["preset"] == "small" else 0),
                uuid == self.used,
            )
            if uuid == self.used:
                results["m.mat.json"] = ("material", uuid, results[name])
        results |= self.model_results(chosen["preset"])
        results |= self.text_results(chosen)
        if self.has_roots:
            used = [name for name, (uuid, _, _) in self.textures.items() if uuid == self.used]
            results = {name: results[name] for name in (*used, "m.mat.json")}
        strings = self.text["{locale}.po"]
        return results | {
            "languages.zlang": ("languages", self.has_roots or ("chunk" in strings and "de")),
            "s.scene.json": ("scene", results["m.mat.json"]),
            "a.frag": ("shader", self.constant, chosen["config"]),
        }

    def model_results(self, preset):
        mesh, collision, levels, take, cut = map(repr, self.models.values())
        files = {
            "w.obj": {"mesh/Wall": (repr(self.layout), preset, mesh)},
            "r.obj": {"mesh/Rock": (repr(self.layout), preset, levels)},
            "k.glb": {"animation/Move": (preset, take)},
        }
        if self.models["collision"]:
            files["w.obj"]["collision/Wall"] = collision
        if self.models["levels"]:
            files["r.obj"]["mesh/Rock_LOD1"] = (repr(self.layout), preset)
        if self.models["cut"]:
            files["k.glb"]["animation/cut"] = (preset, take, cut)
        parts = {f"{file}#{name}": (name, own) for file in files for name, own in files[file].items()}
        return parts | {file: (file, *own.items()) for file, own in files.items()}

    def text_results(self, chosen):
        strings, own, sprites = self.text.values()
        encoding = (self.platform, self.encoder, chosen["quality"], chosen["preset"])
        glyphs = (repr(own), "characters_from" in own and frozenset(self.words))
        # The frames' texels change only when they are cut otherwise.
        page = ("page", "borders" in sprites, "grid" in sprites, *encoding)
        results = {
            "de.po": ("catalogue", self.words, bool(strings)),
            "a.ttf": ("font", *glyphs, "font_size" in own and encoding),
            "s.atlas": ("atlas", repr(sprites), page),
            "s.atlas#page/0": page,
        }
        if "font_size" in own:
            results["a.ttf#page/0"] = ("glyphs", *glyphs, *encoding)
        return results | ({} if "fallbacks" in own else {"b.ttf": "fallback"})

    def save(self, keep_mtime=False, budget=10**6):
        before = {path: path.stat() for path in self.project.assets.iterdir()}
        sources = self.sources(budget)
        for path in before:
            if path.name not in sources:
                path.unlink()
        changed = {name: data for name, data in sources.items() if self.saved.get(name) != data}
        self.project.write(changed)
        self.saved = sources
        for path in (self.project.assets / name for name in changed if keep_mtime):
            if path in before:
                os.utime(path, ns=(before[path].st_atime_ns, before[path].st_mtime_ns))

    def change(self):
        """Values come from small ranges, so that edits are often reverts."""
        pick, name = self.random.choice, self.random.choice(sorted(self.textures))
        uuid, picture, mips = self.textures[name]
        match self.draw(self.changes, (0, 0, 6, 7, *range(15))):
            case 0:
                self.textures[name] = (uuid, pick(range(3)), mips)
            case 1:
                self.textures[name] = (uuid, picture, not mips)
            case 2:
                self.textures[f"t{next(self.names)}.bmp"] = self.textures.pop(name)
            case 3:
                number = next(self.names)
                self.textures[f"t{number}.bmp"] = (number + 10, pick(range(3)), True)
            case 4 if uuid != self.used:
                del self.textures[name]
            case 4 | 5:
                self.used = uuid
            case 6:
                self.files = {f"f{n}.dat": pick(range(3)) for n in range(pick(range(3)))}
                self.words = pick(("а", "аа", "аб"))
                self.text = {name: pick(choices) for name, choices in TEXT_SETTINGS.items()}
            case 7:
                self.constant, self.layout = pick(range(3)), pick(LAYOUTS)
                self.models = {part: pick(choices) for part, choices in MODEL_SETTINGS.items()}
            case 8:
                self.max_size = pick((4, 8, 16))
                self.floor = pick(({}, {"min_psnr": 0}, {"min_psnr": 10}))  # blocks keep noise at 10 dB
            case 9:
                self.platform = pick(("pc", "mobile"))
            case 10:
                self.encoder = pick(range(2))
            case 11:
                self.has_roots = not self.has_roots
            case 12:
                self.chunked = pick(
                    [pattern for pattern in ("", "s.scene.json", "*.bmp") if pattern != self.chunked]
                )
            case 13 | 14:
                table = pick((self.variables, self.on_mobile))
                table.clear()
                table |= {key: pick(VARIABLES[key]) for key in self.random.sample(sorted(VARIABLES), 3)}

    def change_some(self):
        for _ in range(self.random.randrange(4)):
            self.change()
        self.save(keep_mtime=self.random.random() < 0.5)

    def make_work(self):
        """Values never seen before, so that a texture, the material, the scene and the shader must be cooked."""
        self.constant = unseen = 10 + next(self.names)
        for name, (uuid, _, mips) in self.textures.items():
            if uuid == self.used:
                self.textures[name] = (uuid, unseen, mips)
        self.save()

    def draw(self, deck, cards):
        """Without putting back, so that even a short history has one of each."""
        deck += [] if deck else self.random.sample(cards, len(cards))
        return deck.pop()

    def damage(self):
        files = sorted(path for path in self.project.out.rglob("*") if path.is_file() and path.stat().st_size)
        outside = [path for path in files if path.parent.name != "store"]
        path = self.random.choice(self.random.choice((files, outside)))
        data = bytearray(path.read_bytes())
        data[self.random.randrange(len(data))] ^= 1
        self.random.choice(
            (path.unlink, lambda: path.write_bytes(data), lambda: path.write_bytes(data[:-9]))
        )()
        if path.parent.name == "store":
            self.may_be_lost |= self.stored

    def environment(self):
        """Another encoder version is a newer distribution record, ahead on the path."""
        site = self.project.root / f"site{self.encoder}"
        (site / f"etcpak-{self.encoder}.dist-info").mkdir(parents=True, exist_ok=True)
        (site / f"etcpak-{self.encoder}.dist-info/METADATA").write_text(
            f"Name: etcpak\nVersion: {self.encoder}\n"
        )
        return environment(PYTHONPATH=site)

    def step(self):
        mishap = self.draw(self.mishaps, MISHAPS) if self.project.pak.exists() else ""
        platform = self.platform
        self.change_some()
        if mishap == "watch":
            self.platform = platform  # zcook refuses a pak that an SConstruct cooked for another
        if mishap == "kill":
            self.make_work()
        cap = self.random.choice(("10GB", "10GB", "3KB"))
        arguments, results = (f"platform={self.platform}", f"store_size={cap}", "cook"), self.results()
        needed = {name for name, result in results.items() if result not in self.stored}
        certain = set(needed)
        if mishap == "damage":
            self.damage()
        elif mishap == "deleted store":
            shutil.rmtree(self.project.out / ".cook")
            needed = certain = set(results)
            self.stored = set()
        elif mishap == "filter":
            cooked = self.project.cook("filter=textures,files", *arguments, env=self.environment()).cooked
            needed, certain = needed - set(cooked), certain - set(cooked)
        elif mishap == "kill":
            self.kill(arguments)
            certain = set()
        elif mishap == "budget":
            self.save(budget=1)
            cooked = self.project.cook(*arguments, env=self.environment(), code=1).cooked
            needed, certain = needed - set(cooked), certain - set(cooked)
            self.save()
        elif mishap == "watch":
            self.watch(cap)
            results = self.results()
            needed, certain = set(), set()
        if cap != "10GB":
            self.may_be_lost |= self.stored
        cooked = set(self.project.cook(*arguments, env=self.environment()).cooked)
        assert certain <= cooked <= needed | {name for name in results if results[name] in self.may_be_lost}
        self.stored |= set(results.values())
        self.may_be_lost -= set(results.values())
        with self.project.clean_copy(*arguments) as clean:
            assert published(self.project) == published(clean)

    def kill(self, arguments):
        """The cook freezes itself at the moment that was drawn, so the kill cannot come too late."""
        moment = self.random.choice(MOMENTS)
        self.project.script(FREEZE.format(moment=moment) + COOK_ALL)
        cook = self.project.start("scons", *arguments, env=self.environment())
        process = psutil.Process(cook.pid)
        wait_until(lambda: process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE))
        cook.kill()
        said = cook.communicate()
        assert cook.returncode == -signal.SIGKILL, f"it ended before {moment}: {said}"
        self.project.script(COOK_ALL)

    def watch(self, cap):
        """Its options and encoder are fixed, so only the files change while it runs."""
        fixed = self.platform, self.encoder
        command = (
            "zcook",
            "watch",
            "--json",
            "--output=out",
            f"--platform={self.platform}",
            f"--store-size={cap}",
        )
        with Watch(self.project, *command, env=self.environment()) as watch:
            watch.next("watching")
            for _ in range(2):
                self.stored |= set(self.results().values())
                self.change_some()
                self.platform, self.encoder = fixed
                watch.reaches(self.project.clean_contents(f"platform={self.platform}"))
        # What no game could tell apart gives no event, and so may not have been cooked yet.
        self.may_be_lost |= set(self.results().values()) - self.stored
        self.may_be_lost |= self.stored if cap != "10GB" else set()


def as_toml(variables):
    return "".join(f'{name} = "{value}"\n' for name, value in variables.items())


def published(project):
    return {path.name: sha256(path.read_bytes()).digest() for path in project.out.glob("game*")}


@posix_only()
def test_any_history_gives_the_bytes_of_a_clean_cook(project):
    require("glslc")
    history = History(project, random.Random(int(os.environ.get("COOK_HISTORY_SEED", 1))))
    for _ in range(int(os.environ.get("COOK_HISTORY_STEPS", 1 + len(MISHAPS)))):
        history.step()
