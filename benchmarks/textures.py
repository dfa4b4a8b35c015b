"""Texture speed and quality, on the corpus's distinct textures of 1024x1024 and up."""

import shutil
import sys
from pathlib import Path

import lz4.block
import numpy as np
from PIL import Image

from benchmarks.measure import CORES, ROOT, cold_cook, corpus, judge, medians, run
from pakformat import Pak
from pakformat.payloads import load_texture
from pakformat.payloads.pixels import decode_pixels


def gather(folder: Path, every: int = 1) -> tuple[Path, float]:
    """Copies count once: the cook would encode them once and the baseline each time."""
    (assets := folder / "assets").mkdir()
    images = [path for path in sorted(corpus().rglob("*")) if path.suffix in (".png", ".jpg", ".jpeg")]
    large = {path.read_bytes(): path for path in images if min(Image.open(path).size) >= 1024}
    chosen = list(large.values())[::every]
    for path in chosen:
        shutil.copyfile(path, assets / path.name)
    megapixels = sum(np.prod(Image.open(path).size) for path in chosen) / 1e6
    print(f"{len(chosen)} textures, {megapixels:.0f} megapixels")
    return assets, megapixels


def psnr(source: Path, decoded: np.ndarray, channels: int = 4) -> float:
    """Of the top level. Alpha counts where there is some; colour under alpha 0, which is bled, does not."""
    original = np.asarray(Image.open(source).convert("RGBA"))
    errors = (decoded.astype(np.float32) - original) ** 2
    if channels == 4 and original[..., 3].min() < 255:
        errors[original[..., 3] == 0, :3] = 0
    else:
        errors = errors[..., : min(channels, 3)]
    return 10 * np.log10(255**2 / max(errors.mean(dtype=np.float64), 1e-5))


def cooked_pixels(pak: Pak, name: str) -> np.ndarray:
    texture = load_texture(pak.read(name))
    return decode_pixels(texture.image(0), texture.format, texture.width, texture.height)


def compare(folder: Path, platform: str, format_name: str, speedup: float, rounds: int) -> None:
    assets, _ = gather(folder)
    (theirs := folder / "baseline").mkdir()
    baseline, ours = medians(
        rounds,
        lambda: run(sys.executable, ROOT / "benchmarks/texture_baseline.py", platform, assets, theirs),
        lambda: cold_cook(assets, folder / "out", f"platform={platform}"),
    )
    print(f"baseline {baseline.seconds:.1f} s, cook {ours.seconds:.1f} s")
    judge("times the baseline's speed", baseline.seconds / ours.seconds, at_least=speedup)
    margins, scores = [], []
    with Pak(folder / "out/game.pak") as pak:
        for source in sorted(assets.iterdir()):
            blocks = lz4.block.decompress((theirs / source.name).read_bytes())
            width, height = Image.open(source).size
            reference = psnr(source, decode_pixels(blocks[: width * height], format_name, width, height))
            scores.append((reference, psnr(source, cooked_pixels(pak, source.name))))
            margins.append(scores[-1][1] - min(reference - 0.3, 50))
            print(f"  {reference:5.2f} -> {scores[-1][1]:5.2f} dB  {source.name}")
    print("median PSNR: baseline {:.1f} dB, cook {:.1f} dB".format(*np.median(scores, axis=0)))
    judge("dB to spare on the worst texture", min(margins), at_least=0)


def pc(folder: Path) -> None:
    compare(folder, "pc", "bc7", 3, rounds=3)


def mobile(folder: Path) -> None:
    compare(folder, "mobile", "astc_4x4", 1, rounds=1)


def tiers(folder: Path) -> None:
    """Each format and tier on every sixth texture: source megapixels a second, whole process."""
    assets, megapixels = gather(folder, every=6)
    tiered = [
        (n, q) for n in ("bc7", "astc_4x4", "astc_6x6", "astc_8x8") for q in ("fast", "default", "best")
    ]
    for name, quality in [*tiered, *((n, "default") for n in ("astc_12x12", "bc5", "bc4", "etc2", "rgba8"))]:
        (assets / "cook.toml").write_text(f'[[rule]]\nmatch = "*"\nformat = "{name}"\nusage = "data"')
        seconds = cold_cook(assets, folder / "out", f"quality={quality}").seconds
        with Pak(folder / "out/game.pak") as pak:
            channels = {"bc4": 1, "bc5": 2}.get(name, 4)
            scores = [psnr(assets / e.path, cooked_pixels(pak, e.path), channels) for e in pak]
        print(
            f"| {name} | {quality} | {megapixels / seconds:.1f} | {np.median(scores):.1f} | {min(scores):.1f} |"
        )
    for platform, quality in (("pc", "fast"), ("pc", "default"), ("pc", "best"), ("mobile", "default")):
        _hdr_tier(folder, platform, quality)


def _hdr_tier(folder: Path, platform: str, quality: str) -> None:
    import imagecodecs

    assets = corpus() / "images/hdr"
    seconds = cold_cook(assets, folder / "out", f"platform={platform}", f"quality={quality}").seconds
    scores, megapixels = [], 0
    with Pak(folder / "out/game.pak") as pak:
        for entry in pak:
            pair = (
                imagecodecs.rgbe_decode((assets / entry.path).read_bytes()),
                cooked_pixels(pak, entry.path),
            )
            original, cooked = (light[..., :3] / (1 + light[..., :3]) for light in pair)
            scores.append(-10 * np.log10(max(((original - cooked) ** 2).mean(), 1e-10)))
            megapixels += original[..., 0].size / 1e6
            name = load_texture(pak.read(entry.path)).format
    print(
        f"| {name} | {quality} | {megapixels / seconds:.1f} | {np.median(scores):.1f} | {min(scores):.1f} |"
    )


def huge(folder: Path) -> None:
    """One 16384x16384 texture with soft alpha and holes, which takes the most memory."""
    (assets := folder / "assets").mkdir()
    tile = Image.open(corpus() / "images/alpha/ldr-rgba-base.png")
    tile.resize((16384, 16384), Image.Resampling.BILINEAR).save(assets / "huge.png", compress_level=1)
    result = cold_cook(assets, folder / "out")
    print(f"{result.seconds:.0f} s")
    judge("peak memory, MB", result.megabytes, at_most=4000)
    print(f"cores busy: {result.cpu / result.seconds:.2f} of {CORES}")
