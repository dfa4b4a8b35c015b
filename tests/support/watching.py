"""A running watch, whose events a test waits for."""

import contextlib
import json
import queue
import re
import threading
import time
from pathlib import Path

from pakformat import Mount, WrongPak
from zpkg_tools.paks.chunks import family_of

# What `scons watch` prints for the events that `zcook --json` names.
LINES = {"watching": "Watching for", "overlay": "Overlay published", "error": ".*: error: "}


def contents(*paks):
    """What a game that mounts these finds."""
    with Mount().add(*paks) as mount:
        return {
            e.path: (e.uuid, mount.read(e.uuid), list(map(str, mount.dependencies(e.uuid)))) for e in mount
        }


class Watch:
    def __init__(self, project, *command, env=None):
        self._project, self._events = project, queue.Queue()
        self.process = project.start(*(command or ("zcook", "watch", "--json", "--output=out")), env=env)
        self.seen = []
        for stream in (self.process.stdout, self.process.stderr):
            threading.Thread(target=self._read, args=(stream,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        assert "Traceback" not in str(self.seen)

    def _read(self, stream):
        is_text = "--json" not in self.process.args
        for line in stream:
            name = next((name for name, start in LINES.items() if is_text and re.match(start, line)), "line")
            self.seen.append(event := json.loads(line) if line[0] == "{" else {"event": name, "line": line})
            self._events.put(event)

    def next(self, name, seconds=90):
        try:
            while (event := self._events.get(timeout=seconds))["event"] != name:
                pass
        except queue.Empty:
            raise AssertionError(f"no {name} event came after {self.seen[-20:]}") from None
        return event

    def live(self):
        named = [Path(event["pak"]) for event in self.seen if event["event"] == "overlay" and "pak" in event]
        overlay = named[-1] if named else self._project.out / "game-overlay.pak"
        return contents(*family_of(self._project.pak), *[overlay] * overlay.exists())

    def reaches(self, expected):
        """Waits until the pak and its overlay read as expected. Saves may be published in several steps."""
        while self._live_between_releases() != expected:
            self.next("overlay")

    def _live_between_releases(self):
        """A mount is refused while a new base and its chunks replace the old ones."""
        for _ in range(100):
            with contextlib.suppress(WrongPak):
                return self.live()
            time.sleep(0.05)
        return self.live()
