"""Cooks examples/demo, or the folder given as assets=. `scons -h` lists the variables."""

import os
import sys
from importlib.util import find_spec

from SCons.Script import ARGUMENTS, Default, DefaultEnvironment, Environment, SetOption

DefaultEnvironment(tools=[])
SetOption("num_jobs", len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count())

env = Environment(tools=["cook"], COOK_ASSETS="examples/demo")
env.CookCommandLine(exclusive=True)

is_demo, left_out = "assets" not in ARGUMENTS, []
if is_demo and not env.CookShaderCompiler():
    print("No GLSL compiler was found, so the demo's shaders are left out; install glslc", file=sys.stderr)
    left_out += ["shaders/"]
if is_demo and not find_spec("uharfbuzz"):
    print('The demo\'s text is left out; install the "text" extra', file=sys.stderr)
    left_out += ["fonts/", "locale/"]
if left_out:
    env["COOK_EXCLUDE"] = left_out

pak = env.Cook()
Default(env.Alias("cook", pak))
env.Alias("ship", env.Ship("build/ship/Game", pak, start_scene="courtyard.scene.json" if is_demo else None))
