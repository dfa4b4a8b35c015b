"""Cooks examples/demo, or the folder given as assets=. `scons -h` lists the variables."""

import os
import sys

from SCons.Script import ARGUMENTS, Default, DefaultEnvironment, Environment, SetOption

DefaultEnvironment(tools=[])
SetOption("num_jobs", len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count())

env = Environment(tools=["cook"], COOK_ASSETS="examples/demo")
env.CookCommandLine(exclusive=True)

is_demo = "assets" not in ARGUMENTS
if is_demo and not env.CookShaderCompiler():
    print("No GLSL compiler was found, so the demo's shaders are left out; install glslc", file=sys.stderr)
    env["COOK_EXCLUDE"] = "shaders/"

pak = env.Cook()
Default(env.Alias("cook", pak))
env.Alias("ship", env.Ship("build/ship/Game", pak, start_scene="courtyard.scene.json" if is_demo else None))
