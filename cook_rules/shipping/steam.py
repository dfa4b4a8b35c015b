"""Steam's build script, and the upload."""

import shutil
import subprocess

from cook_rules.errors import CookError, Misconfigured
from cook_rules.shipping.package import Package

_SCRIPT = """"AppBuild"
{{
\t"AppID" "{app}"
\t"Desc" "{name}"
\t"ContentRoot" "{name}"
\t"BuildOutput" "steam_logs"
\t"Depots"
\t{{
\t\t"{depot}"
\t\t{{
\t\t\t"FileMapping"
\t\t\t{{
\t\t\t\t"LocalPath" "*"
\t\t\t\t"DepotPath" "."
\t\t\t\t"recursive" "1"
\t\t\t}}
\t\t}}
\t}}
}}
"""


def write_build_script(package: Package) -> None:
    name = package.folder.name
    if '"' in name or "\\" in name:
        raise Misconfigured(
            "a Steam script cannot hold this name; drop its quotes and backslashes", file=name
        )
    # Steam gives an app's first depot the next ID.
    depot = package.steam_depot or package.steam_app + 1
    script = _SCRIPT.format(app=package.steam_app, depot=depot, name=name)
    package.steam_script_path.write_bytes(script.encode())


def upload(package: Package) -> None:
    """Uses the login that steamcmd has saved, so no password passes through us."""
    steamcmd = shutil.which("steamcmd")
    if not steamcmd:
        raise Misconfigured("steamcmd is not on PATH; install it from the Steamworks SDK, or omit steam_user")
    script = str(package.steam_script_path)
    command = [steamcmd, "+login", package.steam_user, "+run_app_build", script, "+quit"]
    if code := subprocess.run(command, stdin=subprocess.DEVNULL).returncode:
        raise CookError(
            f"steamcmd exited with {code}; see its output above, and log in by hand once", file=script
        )
