"""Starts `scons`, `zcook`, their workers and the viewer by a fork from a server that has done their imports.

Imports are most of a small cook. The processes, pipes, signals and exit codes are all still real.
"""

import contextlib
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import sysconfig
from collections import deque
from functools import cached_property
from pathlib import Path

COLD_START = "COLD_START"  # with this variable set, every command starts as it does for a user

_ROOT = Path(__file__).parents[2]
_SCRIPTS = [os.path.join(sysconfig.get_path("scripts"), name) for name in ("scons", "zcook")]
_VIEWERS = [[sys.executable, str(_ROOT / "examples/viewer" / name)] for name in ("viewer.py", "demo.py")]
_OPTIONS = {"cwd", "stdin", "stdout", "stderr", "encoding"}
# No import reads these. Any other variable might have changed what the server holds.
_READ_LATER = ("PATH", "VULKAN_SDK", "COOK_CACHE", "GITHUB_", "AWS_", "FSSPEC_", "NO_PROXY")
_servers = deque()


@contextlib.contextmanager
def serving(env):
    """Two servers take turns, so that a cook has another hash seed than the one before it."""
    if sys.platform == "linux" and COLD_START not in env:
        _servers.extend([_Server(env), _Server(env)])
    try:
        yield
    finally:
        while _servers:
            _servers.pop().close()


def popen(command, env, **options):
    """Like `subprocess.Popen`, to which it leaves whatever a fork might do differently."""
    may_fork = _servers and _servers[0].suits(env) and options.keys() <= _OPTIONS
    if may_fork and (in_python := _in_python(command, env)):
        _servers.rotate()
        return Forked(_servers[0].requests, in_python, env=env, **options)
    return subprocess.Popen(command, env=env, **options)


def _in_python(command, env):
    """The command as a run of this Python, or None if it is not for the server."""
    if (program := shutil.which(command[0], path=env.get("PATH"))) in _SCRIPTS:
        return [sys.executable, program, *command[1:]]
    return command if list(command[:2]) in _VIEWERS else None


class _Server:
    """It starts when it is first needed."""

    def __init__(self, env):
        self._env, self._process = env, None

    def suits(self, env):
        return all(name.startswith(_READ_LATER) for name, _ in env.items() ^ self._env.items())

    @cached_property
    def requests(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.support.warm_server", str(theirs.fileno())],
                cwd=_ROOT,
                env=self._env,
                pass_fds=[theirs.fileno()],
                # Python chooses its buffering now, and a command's streams are pipes too.
                **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
            )
        if not self._process.stdout.readline():
            raise RuntimeError(f"the warm server did not start:\n{self._process.stderr.read().decode()}")
        return ours

    def close(self):
        if self._process:
            with self._process, self.requests:
                self.requests.shutdown(socket.SHUT_WR)


class Forked(subprocess.Popen):
    """A run of Python that the server forks. Its id, and later its exit code, come as lines through a pipe."""

    def __init__(self, requests, command, *, env, cwd=None, start_new_session=False, **streams):
        self._requests = requests
        self._request = {
            "arguments": list(map(os.fspath, command[1:])),
            "cwd": os.path.abspath(cwd or "."),
            "env": dict(env),
            "own_session": start_new_session,
        }
        super().__init__(command, **streams)

    def _execute_child(self, *given):
        """Popen calls this once it has made the pipes."""
        ends = stdin, _, _, stdout, _, stderr = given[10:16]
        streams = [usual if end == -1 else end for usual, end in enumerate((stdin, stdout, stderr))]
        read_end, write_end = os.pipe()
        descriptors = [*streams, write_end, self._requests.fileno()]
        socket.send_fds(self._requests, [json.dumps(self._request).encode()], descriptors)
        os.close(write_end)
        self._close_pipe_fds(*ends)
        self._news = open(read_end, "rb", buffering=0)  # noqa: SIM115
        self.pid = int(self._news.readline())

    def poll(self):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None and not select.select([self._news], [], [], timeout)[0]:
            raise subprocess.TimeoutExpired(self.args, timeout)
        with self._waitpid_lock:
            if self.returncode is None:
                self.returncode = int(self._news.readline().removeprefix(b"exit"))
        return self.returncode
