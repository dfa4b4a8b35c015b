"""What to ship, and where its pieces go."""

from pathlib import Path
from typing import NamedTuple


class Package(NamedTuple):
    folder: Path
    pak: Path
    start_scene: str = ""
    loose: bool = False
    archive: str = "zip"
    steam_app: int = 0
    steam_depot: int = 0
    steam_user: str = ""

    @property
    def archive_path(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.{self.archive}")

    @property
    def steam_script_path(self) -> Path:
        return self.folder.with_name("app_build.vdf")

    @property
    def marker_path(self) -> Path:
        """Shows that the folder is ours to replace."""
        return self.folder.with_name(f".{self.folder.name}.staged")
