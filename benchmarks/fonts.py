"""A whole cook that bakes 3,000 CJK glyphs, beside FreeType alone drawing the same distance fields."""

import shutil
import time
from ctypes import byref, c_int
from pathlib import Path

import freetype

from benchmarks.games import game_folder
from benchmarks.measure import cold_cook, judge

SIZE, SPREAD = 48, 6  # the defaults
CHARACTERS = "".join(map(chr, range(0x4E00, 0x4E00 + 3000 * 6, 6)))  # simple and dense ones alike
ASCII = "".join(map(chr, range(0x20, 0x7F)))
RULES = '[[rule]]\nmatch = "cjk.otf"\nfont = "{}"\ncharacters_from = "text.txt"\n'


def against_freetype(folder: Path) -> None:
    (assets := folder / "assets").mkdir()
    font = shutil.copyfile(game_folder("supertux2") / "fonts/NotoSansCJKjp-Medium.otf", assets / "cjk.otf")
    (assets / "text.txt").write_text(CHARACTERS, "utf-8")

    def cook(mode: str, quality: str = "default") -> float:
        (assets / "cook.toml").write_text(RULES.format(mode), "utf-8")
        return cold_cook(assets, folder / "out", "-j1", f"quality={quality}", "strict=1").cpu

    theirs, ours = _freetype_seconds(font), cook("sdf")
    print(f"FreeType alone {theirs:.1f} s, the whole cook {ours:.1f} s of CPU")
    judge("sdf: times FreeType's CPU time", ours / theirs, at_most=1.3)
    print(f"sdf with quality=fast {cook('sdf', 'fast'):.1f} s, bitmap {cook('bitmap'):.1f} s")
    print(f"subset {cook('subset'):.1f} s")


def _freetype_seconds(font: Path) -> float:
    """It keeps nothing that it draws."""
    started, face = time.process_time(), freetype.Face(str(font))
    freetype.FT_Property_Set(freetype.get_handle(), b"sdf", b"spread", byref(c_int(SPREAD)))
    face.set_pixel_sizes(0, SIZE)
    for character in ASCII.strip() + CHARACTERS:
        face.load_char(character, freetype.FT_LOAD_NO_HINTING | freetype.FT_LOAD_NO_BITMAP)
        face.glyph.render(freetype.FT_RENDER_MODE_SDF)
    return time.process_time() - started
