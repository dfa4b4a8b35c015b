"""How full an atlas's pages are, and its cook beside that of the same sprites as loose textures."""

import os
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.measure import cold_cook, corpus, judge, medians
from pakformat import Pak
from zpkg_tools.payload_facts import describe_atlas

_LONGEST = 512


def _generate(assets: Path) -> None:
    """Ellipses in clear borders, with sides spread evenly over the octaves from 8 to 256."""
    generator = np.random.default_rng(1)
    for number, (width, height) in enumerate(np.exp2(generator.uniform(3, 8, (1000, 2))).astype(int)):
        y, x = np.ogrid[-1.2 : 1.2 : height * 1j, -1.2 : 1.2 : width * 1j]
        alpha = np.clip(4 - 4 * np.hypot(x, y), 0, 1)
        texels = np.dstack([alpha[..., None] * generator.integers(0, 256, 3), 255 * alpha])
        Image.fromarray(texels.astype(np.uint8)).save(assets / f"{number}.png")


def _copy_small_pictures(source: Path, assets: Path) -> None:
    for number, file in enumerate(sorted([*source.rglob("*.png"), *source.rglob("*.webp")])):
        # Some of the PNG suite is damaged on purpose.
        if "pngsuite" not in file.parts and max(Image.open(file).size) <= _LONGEST:
            shutil.copyfile(file, assets / f"{number}{file.suffix}")


def _measure(assets: Path) -> None:
    loose, output = shutil.copytree(assets, assets.with_suffix(".loose")), assets.with_suffix(".out")
    (loose / "cook.toml").write_text('[[rule]]\nmatch = "*"\nmips = false')
    table = '[[atlas]]\npath = "a.atlas"\nmatch = "*"\n'

    def fill_with(options: str) -> float:
        (assets / "cook.toml").write_text(table + options)
        cold_cook(assets, output)
        with Pak(output / "game.pak") as pak:
            facts = describe_atlas(pak.read("a.atlas"))
        counts = f"{len(facts['sprites'])} sprites on {len(facts['pages'])} pages"
        print(
            f"{assets.name}, {options or 'defaults'}: {counts}, {facts['fill']:.1%} full, {facts['bare_fill']:.1%} bare"
        )
        return facts["fill"]

    fill_with("mip_levels = 3")
    judge(f"{assets.name}: fill", fill_with(""), at_least=0.85)
    packed, apart = medians(3, lambda: cold_cook(assets, output), lambda: cold_cook(loose, output))
    print(f"{assets.name}: {packed.seconds:.2f} s, and as loose textures {apart.seconds:.2f} s")


def fill(folder: Path) -> None:
    """COOK_SPRITES may name further folders of sprites, as PATH does."""
    (assets := folder / "generated").mkdir()
    _generate(assets)
    _measure(assets)
    for source in (corpus(), *map(Path, filter(None, os.environ.get("COOK_SPRITES", "").split(os.pathsep)))):
        (assets := folder / source.name).mkdir()
        _copy_small_pictures(source, assets)
        _measure(assets)
