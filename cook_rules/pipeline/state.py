"""What one target's cooks remember between runs. Losing it costs time and nothing else."""

import msgspec

from cook_rules.core.request import Request
from cook_rules.core.toolchain import library_versions, recipe_version
from cook_rules.pipeline.explain import History
from cook_rules.pipeline.receipt import private_file
from cook_rules.planning.file_index import FileState
from cook_rules.storage.checked_file import load_checked, save_checked


class State(msgspec.Struct, array_like=True):
    scanner: str = ""  # the code and libraries that made the scans
    files: dict[str, FileState] = {}
    history: bytes = b""  # decoded only to explain
    outputs: dict[str, list[int]] = {}
    cache: str = ""  # a hash of the shared cache's location
    shared: set[str] = set()  # the segments whose blobs that cache has

    def load_history(self) -> History:
        return msgspec.msgpack.decode(self.history, type=History) if self.history else History()


def load_state(request: Request) -> State:
    state = load_checked(private_file(request, "state"), State) or State()
    scanner = f"{recipe_version()} {library_versions('scan')}"
    if state.scanner != scanner:
        state.scanner = scanner
        for file in state.files.values():
            file.scan = file.stamp = None
    return state


def save_state(request: Request, state: State) -> None:
    save_checked(private_file(request, "state"), state)
