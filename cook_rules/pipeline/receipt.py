"""What a finished cook leaves behind, so that the next one can tell at once that nothing has changed.

It holds one digest of everything that went in, and the stamps of what came out. Any difference at all
sends the cook down the full path, so the receipt can save time but never decide a byte.
"""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

from cook_rules.core.errors import Problem
from cook_rules.core.outputs import STORE_FOLDER
from cook_rules.core.request import Request
from cook_rules.core.toolchain import file_stamp, find_program, find_shader_compiler
from cook_rules.planning.survey import Survey

_PACKAGES = [Path(__file__).parents[2] / name for name in ("cook_rules", "pakformat")]


class Outcome(NamedTuple):
    assets: int
    size: int
    signature: str  # changes exactly when the target's bytes do
    warnings: list[Problem]
    outputs: dict[str, list[int]]  # stamps by file name
    recooked: int = 0
    from_cache: int = 0


def private_file(request: Request, suffix: str) -> Path:
    target = Path(request.target)
    return target.parent / STORE_FOLDER / f"{target.name}.{suffix}"


def _inputs_digest(request: Request, survey: Survey) -> str:
    return _seal(ascii((setup_digest(request), survey.digest(), survey.problems)))


def setup_digest(request: Request) -> str:
    """Of all that goes into a cook but the asset folders."""
    options = request.options._replace(explain=False, trace="")
    commands = [command for command in (options.astcenc, options.bc7enc) if command]
    tools = [
        find_shader_compiler(),
        *(find_program(c[0]) for c in commands),
        *(w for c in commands for w in c),
    ]
    code = [
        (name, file_stamp(os.path.join(folder, name)))
        for package in _PACKAGES
        for folder, _, names in os.walk(package)
        for name in names
        if name.endswith(".py")
    ]
    # Folder names give every library's version, a hundred times sooner than importlib.metadata does.
    libraries = [n for p in sys.path if os.path.isdir(p) for n in os.listdir(p) if n.endswith("-info")]
    tool_stamps = [(tool, file_stamp(tool)) for tool in tools if tool]
    return _seal(ascii((request._replace(options=options), tool_stamps, code, libraries)))


def save_receipt(request: Request, survey: Survey, outcome: Outcome) -> None:
    if not any(map(survey.unsettled, survey.listings)):
        text = json.dumps([_inputs_digest(request, survey), outcome._replace(recooked=0, from_cache=0)])
        private_file(request, "receipt").write_text(f"{_seal(text)}\n{text}", "ascii")


def check_receipt(request: Request, survey: Survey) -> Outcome | None:
    try:
        seal, _, text = private_file(request, "receipt").read_text("ascii", "replace").partition("\n")
    except OSError:
        return None
    if seal != _seal(text):
        return None
    digest, fields = json.loads(text)
    if digest != _inputs_digest(request, survey):
        return None
    outcome = Outcome(*fields)
    folder = Path(request.target).parent
    if any(file_stamp(folder / name) != stamp for name, stamp in outcome.outputs.items()):
        return None
    return outcome._replace(warnings=[Problem(*warning) for warning in outcome.warnings])


def _seal(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
