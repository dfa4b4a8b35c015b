"""What models cost with default settings, beside the last commit that had no collision, authored LODs or cut clips."""

import os
import shutil
import statistics
from functools import partial
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.measure import ROOT, Run, corpus, judge, medians, run, tool

BEFORE = "e3b4a2b"
_ROUNDS = 5  # of two pairs


def plain_models(scratch: Path) -> None:
    (before := scratch / "before").mkdir()
    run(tool("git"), "archive", f"--output={scratch}/before.tar", BEFORE)
    shutil.unpack_archive(scratch / "before.tar", before)
    shutil.copytree(ROOT / "cook_rules/native/lib", before / "cook_rules/native/lib")
    run("python", "-m", "cook_rules.native.build", cwd=before)  # only if its C differs from ours

    for name in ("gltf", "fbx/KayKit", "obj/KayKit"):
        shutil.copytree(corpus() / name, scratch / "corpus" / name)
    projects = {
        "the corpus's models": (scratch / "corpus", "filter=meshes,scenes,animations"),
        "4,000 tiny assets": (generate(scratch / "tiny", 4000), "platform=pc"),
    }
    for label, (assets, variable) in projects.items():
        cooks = [partial(_cold_cook, code, assets, scratch / "out", variable) for code in (before, ROOT)]
        medians(1, *cooks)  # so that each has its bytecode
        # A noisy spell outlasts a cook, so each is compared with its neighbour, and they take turns to go first.
        pairs = [[cook() for cook in cooks[::way]][::way] for way in (1, -1) * _ROUNDS]
        ratios = [new.seconds / old.seconds for old, new in pairs]
        cpu = statistics.median(new.cpu / old.cpu for old, new in pairs)
        print(f"{label}: pairs from {min(ratios):.2f} to {max(ratios):.2f}; {cpu:.3f} in processor time")
        judge(f"{label}: times as long as before", statistics.median(ratios), at_most=1.05)


def _cold_cook(code: Path, assets: Path, output: Path, variable: str) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    path = os.pathsep.join(filter(None, (str(code), os.environ.get("PYTHONPATH"))))
    return run(
        "env", f"PYTHONPATH={path}", "scons", f"assets={assets}", f"output={output}", variable, cwd=code
    )
