"""Encodes with a studio's own astcenc or bc7enc, one level a call."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from cook_rules.errors import CookError
from cook_rules.kinds.texture.blocks import pad_to_blocks
from cook_rules.kinds.texture.encoders import ASTC_EFFORT
from cook_rules.kinds.texture.settings import TextureSettings
from cook_rules.versions import absolute_command
from pakformat.arrays import Array
from pakformat.schema.texture_formats import Format

_BC7ENC_LEVELS = {"fast": 0, "default": 2, "best": 4}
_ASTC_PRESETS = ("-fastest", "-fast", "-medium", "-thorough", "-verythorough", "-exhaustive")
_HEADER_SIZES = {"astcenc": 16, "bc7enc": 148}


def encode_externally(level: Array, known: Format, srgb: bool, settings: TextureSettings) -> bytes:
    tool, own_command = settings.own_encoder(known.name)
    # Words up to the first flag are the program, such as an interpreter and its script.
    words = absolute_command(own_command, tool)
    split = next((n for n, word in enumerate(words) if word.startswith("-")), len(words))
    program, flags = words[:split], words[split:]
    if tool == "astcenc":
        output = "out.astc"
        effort = next((flag for flag in flags if flag in _ASTC_PRESETS), str(ASTC_EFFORT[settings.quality]))
        block, extra = known.name.removeprefix("astc_"), [flag for flag in flags if flag not in _ASTC_PRESETS]
        command = [*program, "-cs" if srgb else "-cl", "in.png", output, block, effort, *extra]
    else:
        output = "out.dds"
        command = [*program, "-q", "-g", f"-u{_BC7ENC_LEVELS[settings.quality]}", *flags, "in.png", output]
    size = known.image_size(level.shape[1], level.shape[0])
    with tempfile.TemporaryDirectory() as folder:
        padded = pad_to_blocks(level, known.block_width, known.block_height)
        Image.fromarray(padded).save(Path(folder, "in.png"), compress_level=1)
        # bc7enc's RDO gives other bytes with each number of threads.
        pinned = os.environ | {"OMP_NUM_THREADS": "1"}
        run = subprocess.run(
            command, cwd=folder, env=pinned, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        written = Path(folder, output)
        data = written.read_bytes()[_HEADER_SIZES[tool] :] if written.exists() else b""
    if run.returncode or len(data) != size:
        wrong_size = f"wrote {len(data)} bytes of blocks, not {size}"
        cause = f"exited with {run.returncode}" if run.returncode else wrong_size
        said = run.stdout.decode(errors="replace").strip()
        raise CookError(f"{tool} {cause}; check COOK_{tool.upper()} and its flags. It said:\n{said}")
    return data
