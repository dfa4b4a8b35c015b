"""A project in a temporary folder, cooked by `scons` or in the test's own process."""

import contextlib
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from pakformat import Pak, payloads
from tests.support import in_process, warm_start
from tests.support.in_process_cook import cook_for
from tests.support.watching import contents
from zpkg_tools.main import main as zpkg_main
from zpkg_tools.paks.chunks import family_of

SCONSTRUCT = """
import cook_rules
DefaultEnvironment(tools=[])
env = Environment(tools=[cook_rules.generate], COOK_ASSETS="assets", COOK_OUTPUT="out")
env.CookCommandLine()
"""
COOK_ALL = 'env.Alias("cook", env.Cook())\n'
# Each cook reads these afresh. Others, such as PYTHONPATH, act when a process starts.
COMPILER_VARIABLES = {"PATH", "VULKAN_SDK"}
_OUTPUT_PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def cooked(self):
        return re.findall(r"^cook \w+ (.*)$", self.out, re.M)

    @property
    def summary(self):
        return self.out.splitlines()[-1]

    @property
    def errors(self):
        return [line for line in self.err.splitlines() if "error: " in line and not line.startswith(" ")]


def environment(**changes):
    clean = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("COOK_", "GITHUB_", "SCONS", "PYTHONIO", "PYTEST_"))
    }
    if "PYTHONPATH" in changes and "PYTHONPATH" in clean:  # a borrowed environment finds this checkout by it
        changes["PYTHONPATH"] = f"{changes['PYTHONPATH']}{os.pathsep}{clean['PYTHONPATH']}"
    return clean | {name: str(value) for name, value in changes.items()}


def run(*command, cwd=None, code=0, env=None, input=None, **more):
    command = list(map(str, command))
    pipes = _OUTPUT_PIPES | ({} if input is None else {"stdin": subprocess.PIPE})
    with warm_start.popen(command, env or environment(), cwd=cwd, **pipes, **more) as process:
        try:
            out, err = process.communicate(input, timeout=500)
        finally:
            process.kill()
    return checked(subprocess.CompletedProcess(command, process.returncode, out, err), code)


def zpkg(*arguments, cwd=None, code=0, **more):
    """Like `run("zpkg", ...)`, for where a process proves nothing."""
    if more or not in_process.IS_POSSIBLE:
        return run("zpkg", *arguments, cwd=cwd, code=code, **more)
    return checked(in_process.run(zpkg_main, ["zpkg", *arguments], cwd, environment()), code)


def checked(done, code):
    out, err = (data.decode(errors="replace").replace("\r\n", "\n") for data in (done.stdout, done.stderr))
    assert "Traceback" not in out + err, out[-2000:] + err[-4000:]
    assert code is None or done.returncode == code, out[-2000:] + err[-4000:]
    return Result(done.returncode, out, err)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


class Project:
    def __init__(self, root, real_cooks=math.inf):
        """So many of its cooks start `scons`, whether or not they need to."""
        self.real_cooks = real_cooks if in_process.IS_POSSIBLE else math.inf
        self.root, self.assets, self.out = root, root / "assets", root / "out"
        self.pak = self.out / "game.pak"
        self.assets.mkdir(parents=True, exist_ok=True)
        self.use_types()

    def use_types(self, **modules):
        """Each is the text of a module whose `TYPE` is an AssetType of the game's own."""
        self.write({f"../{name}.py": text for name, text in modules.items()})
        body = "".join(f"import {name}\nenv.CookAssetType({name}.TYPE)\n" for name in modules) + COOK_ALL
        self.script(body)
        self._plain_script, self._type_modules = SCONSTRUCT + body, tuple(modules)
        return self

    def script(self, body):
        (self.root / "SConstruct").write_text(SCONSTRUCT + body, "utf-8")

    def write(self, files):
        """Bytes, text, or anything else as JSON."""
        for name, content in files.items():
            content = content if isinstance(content, bytes | str) else json.dumps(content)
            (self.assets / name).parent.mkdir(parents=True, exist_ok=True)
            (self.assets / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def cook(self, *arguments, code=0, env=None, **more):
        """Takes `scons`'s arguments, and starts it only if the project or the call needs a process.

        A call needs one after `script`, for what `cook_for` cannot do, and for most changes of environment.
        """
        env = env or environment()
        changed = {name for name, _ in env.items() ^ environment().items()}
        is_plain = (self.root / "SConstruct").read_text("utf-8") == self._plain_script
        is_simple = is_plain and not more and changed <= COMPILER_VARIABLES
        if (
            is_simple
            and self.real_cooks <= 0
            and (cook := cook_for(self.root, arguments, self._type_modules))
        ):
            return checked(in_process.run(cook, ["scons", *arguments], self.root, env), code)
        self.real_cooks -= 1
        return run("scons", "-j2", *arguments, cwd=self.root, code=code, env=env, **more)

    def start(self, *command, env=None):
        return warm_start.popen(
            command, env or environment(), cwd=self.root, encoding="utf-8", **_OUTPUT_PIPES
        )

    @contextlib.contextmanager
    def clean_copy(self, *arguments, **options):
        """A copy at another path, cooked with no history."""
        with tempfile.TemporaryDirectory() as folder:
            fresh = Project(Path(folder), real_cooks=0)
            shutil.copytree(self.assets, fresh.assets, dirs_exist_ok=True, copy_function=shutil.copyfile)
            fresh.result = fresh.cook(*arguments, **options)
            yield fresh

    def clean_pak(self, *arguments, **options):
        with self.clean_copy(*arguments, **options) as fresh:
            return fresh.pak.read_bytes()

    def clean_contents(self, *arguments, **options):
        with self.clean_copy(*arguments, **options) as fresh:
            return contents(*family_of(fresh.pak))

    def store_size(self):
        return sum(path.stat().st_size for path in (self.out / ".cook/store").iterdir())

    @property
    def records(self):
        manifest = json.loads((self.out / "game.pak.manifest.json").read_bytes())
        return {record["path"]: record for record in manifest["records"]}

    def read(self, asset):
        with Pak(self.pak) as pak:
            return pak.read(asset)

    def load(self, asset):
        with Pak(self.pak) as pak:
            return getattr(payloads, f"load_{pak.entry(asset).kind}")(pak.read(asset))

    def path_of(self, uuid):
        with Pak(self.pak) as pak:
            return pak.entry(uuid).path

    def zpkg(self, command, *arguments, **options):
        return zpkg(command, self.pak, *arguments, cwd=self.root, **options)
