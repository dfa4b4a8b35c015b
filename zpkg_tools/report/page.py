"""Renders the report. Names travel as JSON and reach the page only as text nodes."""

import html
import json
from importlib import resources
from string import Template

from pakformat.container import layout
from zpkg_tools.describe import Facts
from zpkg_tools.report.data import Report
from zpkg_tools.report.languages import language_facts
from zpkg_tools.report.pak_file import Asset
from zpkg_tools.why import REASONS

# They share one scope, and run in this order.
_SCRIPTS = "text assets view history widgets sums summary files languages changes search treemap table explorer chosen main"
_STYLES = "page summary explorer chosen"


def render(report: Report) -> str:
    web = resources.files("zpkg_tools.report") / "web"
    data = json.dumps(_page_data(report), separators=(",", ":"))
    return Template((web / "page.html").read_text("utf-8")).substitute(
        title=html.escape(report.build.files[0].name),
        style="\n".join((web / f"{name}.css").read_text("utf-8") for name in _STYLES.split()),
        script="\n".join((web / f"{name}.js").read_text("utf-8") for name in _SCRIPTS.split()),
        data=data.replace("<", "\\u003c"),
    )


def _page_data(report: Report) -> Facts:
    """`assets.js` reads it. Rows are lists, and each text but a path or UUID is a number in `texts`."""
    build, comparison, pak = report.build, report.comparison, report.build.files[0].pak
    shown = [*build.assets, *report.former]
    numbers = {asset.record.uuid: number for number, asset in enumerate(shown)}
    texts: dict[str, int] = {}
    payloads: dict[str, int] = {}

    def text(value: str) -> int:
        return texts.setdefault(value, len(texts))

    def words(asset: Asset) -> list[int]:
        contents = report.contents(asset)
        said = (asset.entry.kind, asset.file.chunk, contents.format, contents.details, _storage(asset))
        return list(map(text, said))

    def row(asset: Asset) -> list[object]:
        entry, record, contents = asset.entry, asset.record, report.contents(asset)
        return [
            entry.path,
            record.uuid,
            *words(asset),
            *map(text, (record.root, contents.fault, contents.picture)),
            text(json.dumps(record.decisions) if record.decisions else "{}"),
            entry.stored_size,
            asset.counted,
            entry.size,
            contents.gpu_size,
            payloads.setdefault(record.stored_sha256, len(payloads)),
            [numbers.get(uuid.lower(), uuid) for uuid in dict.fromkeys(record.dependencies)],
            int(asset in build.unused),
        ]

    def earlier(asset: Asset) -> list[object]:
        return [text(asset.entry.path), *words(asset), asset.entry.stored_size, asset.counted]

    return {
        "platform": pak.platform,
        "stamp": pak.stamp,
        "partial": pak.partial,
        "patch": {"base": pak.base, "removals": len(pak.index.removals)} if pak.base else None,
        "warnings": report.warnings(),
        "reasons": REASONS,
        "build": build.facts(),
        "languages": language_facts(build.assets),
        "comparison": comparison and comparison.totals(),
        "hasAllUsers": build.has_all_users,
        "assets": list(map(row, shown)),
        "changes": [
            [number, change.group, change.growth, change.was and earlier(change.was)]
            for number, asset in enumerate(shown)
            if (change := report.changes.get(asset))
        ],
        "texts": list(texts),
    }


def _storage(asset: Asset) -> str:
    flags, align = asset.entry.flags, asset.record.align
    codec = layout.CODECS.get(layout.codec_flag(flags), "unknown").replace("none", "raw")
    return codec + ", streamed" * bool(flags & layout.BLOCKS) + f", aligned to {align:,}" * bool(align)
