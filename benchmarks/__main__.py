"""./dev python -m benchmarks [NAME...]. Some need COOK_CORPUS, and `games` needs COOK_GAMES."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    astc,
    atlases,
    bcn,
    clips,
    collision,
    defaults,
    farm,
    fonts,
    gdeflate,
    hdr,
    iteration,
    lightmaps,
    loading,
    meshes,
    patches,
    reader,
    report,
    scale,
    size,
    sound,
    streaming,
    textures,
    unused,
)
from benchmarks.measure import Skipped, missed

BENCHMARKS = {
    "pc": textures.pc,
    "mobile": textures.mobile,
    "flat-pc": textures.flat_pc,
    "flat-mobile": textures.flat_mobile,
    "astc": astc.against_astcenc,
    "astc-rdo": astc.rdo,
    "bcn": bcn.against_ispc,
    "bcn-rdo": bcn.rdo,
    "sponza": textures.sponza,
    "games": defaults.games,
    "corpus-defaults": defaults.corpus_textures,
    "tiers": textures.tiers,
    "formats": textures.formats,
    "rdo": textures.rdo,
    "watch-texture": textures.watch,
    "bc6h": hdr.against_ispc,
    "sky": textures.sky,
    "atlas": atlases.fill,
    "huge": textures.huge,
    "cores": meshes.cores,
    "scan-glb": meshes.scan_as_glb,
    "scan-obj": meshes.scan_as_obj,
    "obj": meshes.obj_growth,
    "clips": clips.against_gltfpack,
    "fonts": fonts.against_freetype,
    "hulls": collision.against_vhacd,
    "lightmaps": lightmaps.against_xatlas,
    "plain-models": unused.plain_models,
    "sound": sound.against_opusenc,
    "loading": loading.against_cgltf,
    "reader": reader.against_zipfile,
    "gdeflate": gdeflate.against_zlib,
    "ranges": streaming.ranges,
    "stream-size": streaming.sizes,
    "small-games": size.games,
    "small-scans": size.scans,
    "patches": patches.small_edits,
    "report": report.many_assets,
    "report-gdeflate": report.gdeflate_textures,
    "iteration": iteration.ordinary_cook,
    "plain-files": iteration.plain_files,
    "start": iteration.small_cook,
    "watch": iteration.watch,
    "farm": farm.limits,
    "large-pak": scale.large_pak,
    "growth": scale.growth,
    "parts": scale.parts,
    "declared": scale.declared,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - BENCHMARKS.keys():
    parser.error(f"unknown: {', '.join(unknown)}")
for name in names:
    print(f"\n== {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        try:
            BENCHMARKS[name](Path(folder))
        except Skipped as reason:
            print(f"skipped: {reason}")
print(f"\n{len(missed)} targets missed", *missed, sep="\n")
sys.exit(bool(missed))
