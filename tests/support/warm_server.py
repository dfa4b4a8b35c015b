"""The server of `warm_start`. It imports what most cooks need, and then forks for each request."""

import contextlib
import gc
import importlib
import json
import os
import runpy
import socket
import subprocess
import sys
from functools import partial
from types import SimpleNamespace

from cook_rules.workers import pool
from cook_rules.workers.inside.cooking import cooker_of
from tests.support.warm_start import Forked

_MODULES = (
    "SCons.Script",
    "cook_rules.cli.zcook",
    "cook_rules.scons.tool",
    "cook_rules.driver.cook",
    "cook_rules.workers.inside.main",
    "cook_rules.importers.gltf.parts",
    "cook_rules.importers.obj.parts",
    "cook_rules.importers.images.png",
    "filelock",
    "numpy.ma",
    "PIL.Image",
    "pkgutil",
    "psutil",
    *map(cooker_of, ("texture", "material", "mesh", "scene", "animation")),
)


def serve(requests):
    """Returns only in a fork, with the request that it is to run."""
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, 1 << 20, 5)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        if not request:
            os._exit(0)
        if not os.fork():
            requests.close()
            return json.loads(request), descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def fork_and_report(news, streams):
    """Returns in the child. The parent stays behind, to pass on its exit code."""
    if child := os.fork():
        for descriptor in streams:
            os.close(descriptor)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with contextlib.suppress(BrokenPipeError):
            os.write(news, b"exit %d\n" % code)
        os._exit(0)


def take_on(request, streams):
    """What a new process would have been given."""
    for usual, descriptor in enumerate(streams):
        os.dup2(descriptor, usual)
        os.close(descriptor)
    if request["own_session"]:
        os.setsid()
    os.chdir(request["cwd"])
    sys.modules["SCons.Script.SConscript"].launch_dir = os.getcwd()  # which SCons notes as it is imported
    os.environ.clear()
    os.environ.update(request["env"])


def run_as_python(first, *rest):
    if first == "-c":
        sys.argv, sys.path[0] = [first, *rest[1:]], ""
        exec(rest[0], {"__name__": "__main__"})
    else:
        sys.argv, sys.path[0] = [first, *rest], os.path.dirname(first)
        runpy.run_path(first, run_name="__main__")


def main():
    for module in _MODULES:
        importlib.import_module(module)
    gc.freeze()  # or each fork's first collection would copy every page
    print("ready", flush=True)
    request, (*streams, news, requests) = serve(socket.socket(fileno=int(sys.argv[1])))
    fork_and_report(news, streams)
    take_on(request, streams)
    os.write(news, b"%d\n" % os.getpid())
    os.close(news)
    start_worker = partial(Forked, socket.socket(fileno=requests))
    pool.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start_worker})
    run_as_python(*request["arguments"])


if __name__ == "__main__":
    main()
