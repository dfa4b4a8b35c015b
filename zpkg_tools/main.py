"""`zpkg`: looks into paks."""

import argparse
import contextlib
import gc
import io
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from pakformat import Mount, Pak, PakError
from pakformat.container.layout import BORROWS
from pakformat.container.names import printable
from zpkg_tools import release_commands as release
from zpkg_tools.command_line import Arguments, fail_if, shown, spare_inputs
from zpkg_tools.console import describe_error, is_closed_pipe, use_utf8
from zpkg_tools.describe import describe_entry, describe_pak, describe_payload
from zpkg_tools.ids import DEFAULT_PREFIX, write_ids
from zpkg_tools.paks.chunks import family_of
from zpkg_tools.paks.extract import extract
from zpkg_tools.paks.publish import publish
from zpkg_tools.sizes import format_size
from zpkg_tools.why import REASONS, shortest_chain

_LISTS = (
    "descriptors",
    "constants",
    "inputs",
    "pages",
    "sprites",
    "sequences",
    "joint_bounds",
    "shapes",
    "colliders",
)


def _list(given: Arguments) -> None:
    with Pak(given.pak) as pak:
        entries = sorted(pak, key=lambda entry: entry.path)
    if given.json:
        print(json.dumps([describe_entry(entry) for entry in entries], indent=1))
        return
    for entry in entries:
        print(f"{entry.uuid}  {entry.kind:<9} {format_size(entry.stored_size):>7}  {printable(entry.path)}")


def _holder(path: Path, asset: str | None) -> Path:
    """The pak itself, unless only its base or one of its chunks has the asset."""
    for member in reversed(family_of(path)) if asset else ():
        with Pak(member) as pak:
            if asset and asset in pak:
                return member
    return path


def _info(given: Arguments) -> None:
    with Pak(_holder(given.pak, given.asset)) as pak:
        if given.asset is None:
            facts = describe_pak(pak)
        else:
            entry = pak.entry(given.asset)
            facts = describe_entry(entry)
            for record in pak.manifest.records:
                if record.uuid == facts["uuid"]:
                    facts |= {
                        "sha256": record.sha256,
                        "dependencies": record.dependencies,
                        **record.decisions,
                    }
            if entry.kind != "file" and not entry.flags & BORROWS:
                facts |= describe_payload(entry.kind, pak.read(entry.uuid))
    if given.json:
        print(json.dumps(facts, indent=1))
        return
    for name, value in facts.items():
        if name.endswith("size") or name.startswith("saved"):
            value = f"{format_size(value)} ({value})"
        if name == "bounds" and value is None:
            value = "none: it draws nothing, or an earlier release cooked it"
        takes_a_line_each = value and name in _LISTS
        for number, row in enumerate(value if takes_a_line_each else [value]):
            text = row if isinstance(row, str) else json.dumps(row, ensure_ascii=False)
            print(f"{'' if number else name:<21} {printable(text)}")


def _extract(given: Arguments) -> None:
    with Pak(given.pak) as pak:
        entries = [pak.entry(asset) for asset in given.assets] or list(pak)
        fail_if(list(extract(pak, entries, given.output)), "the other assets were extracted")
    print(f"{len(entries)} assets written to {shown(given.output / 'assets')}")


def _export(given: Arguments) -> None:
    from pakformat.payloads import load_texture
    from zpkg_tools.export.font import font_page_image
    from zpkg_tools.export.glb import export_glb
    from zpkg_tools.export.png import texture_png, to_png
    from zpkg_tools.export.sprite import page_image, sequence_png, sprite_image

    spare_inputs(given.output, given.pak)
    with Mount().add(*family_of(given.pak)) as mount:
        entry = mount.entry(given.asset)
        kind = entry.kind
        suffixes = {"texture": ".png", "atlas": ".png", "scene": ".glb", "mesh": ".glb", "collision": ".glb"}
        is_standard = kind in ("sound", "typeface")
        suffix = f".{entry.extension}" if is_standard else ".png" if kind == "font" else suffixes.get(kind)
        if suffix != given.output.suffix.lower():
            cure = f"name an output that ends in {suffix}" if suffix else "use `zpkg extract` for it"
            raise PakError(f"{entry.path} is {'an' if kind[0] == 'a' else 'a'} {kind}; {cure}")
        if given.collision and kind not in ("scene", "collision"):
            raise PakError("--collision is for a scene; name one as ASSET, or name the collision itself")
        if given.sequence is not None:
            if kind != "atlas" or given.level or given.layer or given.sprite:
                raise PakError("--sequence is for an atlas; name one as ASSET, and give no other choice")
            data = sequence_png(mount, entry, given.sequence)
        elif given.sprite is not None:
            if kind != "atlas" or given.level or given.layer:
                raise PakError("--sprite is for an atlas; name one as ASSET, and give no --level or --layer")
            data = to_png(sprite_image(mount, entry, given.sprite))
        elif kind == "atlas":
            data = to_png(page_image(mount, entry, given.layer or 0, given.level))
        elif kind == "texture":
            data = texture_png(load_texture(mount.read(entry.uuid)), given.level, given.layer)
        elif kind == "font":
            data = to_png(font_page_image(mount, entry, given.layer or 0, given.level))
        elif is_standard:
            data = mount.read(entry.uuid)
        else:
            data = export_glb(mount, entry, given.collision)
    publish(given.output, [data], len(data))


def _why(given: Arguments) -> None:
    with Pak(_holder(given.pak, given.asset)) as pak:
        uuid = str(pak.entry(given.asset).uuid)
    records = []
    for member in family_of(given.pak):
        with Pak(member) as pak:
            records += pak.records
    top, *rest = shortest_chain(records, uuid)
    print(f"{printable(top.path)} ({REASONS.get(top.root, top.root)})")
    for record in rest:
        print(f"  -> {printable(record.path)}")


def _ids(given: Arguments) -> None:
    write_ids(given.pak, given.output, given.prefix)


def _report(given: Arguments) -> None:
    from zpkg_tools.report.build import Build
    from zpkg_tools.report.data import Report
    from zpkg_tools.report.page import render

    if not given.output and not given.json:
        raise PakError("the report needs a file; give -o FILE.html, or --json")
    if given.output:
        spare_inputs(given.output, *filter(None, (given.pak, given.against)))
    gc.disable()  # it would search a million objects again and again, and they all live to the end
    with contextlib.ExitStack() as stack:
        build, older = Build(given.pak, stack), Build(given.against, stack) if given.against else None
        report = Report(build, older, with_pictures=bool(given.output))
        if given.output:
            page = render(report).encode(errors="replace")
            publish(given.output, [page], len(page))
        if given.json:
            print(json.dumps(report.facts(), indent=1))
        for warning in report.warnings():
            print(f"zpkg: warning: {shown(warning)}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="zpkg", description="Looks into ZPKG paks. ASSET is a UUID or a path."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        run: Callable[[Arguments], None], text: str, *paks: str, flags: str = ""
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(run.__name__.strip("_"), help=text, description=text)
        sub.set_defaults(run=run)
        for name in paks:
            sub.add_argument(name, type=Path, metavar=name.upper())
        if "json" in flags:
            sub.add_argument("--json", action="store_true", help="print JSON")
        if "output" in flags:
            sub.add_argument("-o", "--output", type=Path, required="json" not in flags)
        if "key" in flags:
            sub.add_argument(
                "--key", help="refuse what this minisign public key, or its file, has not signed"
            )
        return sub

    command(_list, "list the assets", "pak", flags="json")
    command(_info, "describe the pak or one asset", "pak", flags="json").add_argument("asset", nargs="?")
    command(release.verify, "check every byte of a pak and its chunks", "pak", flags="key")
    signing = command(release.sign, "write a minisign signature beside a pak and each of its chunks", "pak")
    signing.add_argument("--key", required=True, metavar="FILE", help="a secret key from `minisign -G`")
    extracting = command(_extract, "write the payloads, decompressed", "pak", flags="output")
    extracting.add_argument("assets", nargs="*")
    exports = (
        "write a texture, atlas or font as .png, a scene, mesh or collision as .glb, or a sound or typeface"
    )
    export = command(_export, exports, "pak", flags="output")
    export.add_argument("asset")
    export.add_argument("--level", type=int, default=0, help="a texture's mip level")
    export.add_argument("--layer", type=int, help="an array's layer, cube's face, or a page")
    export.add_argument("--sprite", metavar="NAME", help="one of an atlas's sprites")
    export.add_argument("--sequence", metavar="NAME", help="one of an atlas's sequences, as an animated PNG")
    export.add_argument("--collision", action="store_true", help="show a scene's collision shapes too")
    command(_why, "print the chain that keeps an asset in", "pak").add_argument("asset")
    ids = command(_ids, "write a C header with a constant for each asset", "pak", flags="output")
    ids.add_argument(
        "--prefix", default=DEFAULT_PREFIX, help="what each name starts with (default: %(default)s)"
    )
    command(release.diff, "list what changed in a release", "old", "new", flags="json")
    patch = command(
        release.patch, "write one patch from the release OLD to NEW", "old", "new", flags="output"
    )
    patch.add_argument(
        "--whole", action="store_true", help="send no differences, for a game without Zstandard"
    )
    command(release.apply, "rebuild the new release from OLD and a patch", "old", "patch", flags="output key")
    report = command(_report, "write an HTML page of where the bytes went", "pak", flags="json output")
    report.add_argument("--against", type=Path, metavar="OLD", help="an older pak, to show what changed")
    return parser


def main() -> int:
    use_utf8()
    given = _parser().parse_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        given.run(given)
        sys.stdout.flush()
    except (PakError, OSError) as error:
        if not is_closed_pipe(error):
            print(f"zpkg: {printable(describe_error(error))}", file=sys.stderr)
            return 1
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
