"""Has another process read the file."""

import importlib.util
import os
import pickle
import subprocess
import sys
from codecs import BOM_UTF8
from typing import Any

from cook_rules.drafts.source import DecodeBudget, Source
from cook_rules.errors import CookError, missing_extra

_BOOT = """import os, sys
sys.path[:] = sys.argv[1].split(os.pathsep)
from cook_rules.importers.fbx.inside.main import main
main(int(sys.argv[2]))"""


def load(source: Source) -> Any:
    """The scene that `inside/scene.py` describes, with the `takes` of `inside/takes.py`."""
    if not importlib.util.find_spec("ufbx"):
        raise missing_extra("an FBX model", "fbx")
    path, memory = os.pathsep.join(map(os.path.abspath, sys.path)), DecodeBudget(len(source.data)).left
    command = [sys.executable, "-c", _BOOT, path, str(memory)]
    run = subprocess.run(command, input=source.data.removeprefix(BOM_UTF8), capture_output=True)
    scene = "its reader crashed, or ran past the memory limit" if run.returncode else pickle.loads(run.stdout)
    if isinstance(scene, str):
        raise CookError(f"it is not a readable FBX file ({scene}); export the model again")
    return scene
