"""Renders the report. Names travel as JSON and reach the page only as text nodes."""

import html
import json
from importlib import resources
from string import Template

from pakformat.container import layout
from zpkg_tools.describe import Facts
from zpkg_tools.report.build import Asset
from zpkg_tools.report.data import Report, describe_build
from zpkg_tools.why import REASONS

# They share one scope, and run in this order.
_SCRIPTS = ("text", "assets", "view", "widgets", "summary", "treemap", "table", "explorer", "chosen", "main")


def render(report: Report) -> str:
    web = resources.files("zpkg_tools.report") / "web"
    data = json.dumps(_page_data(report), separators=(",", ":"))
    return Template((web / "page.html").read_text("utf-8")).substitute(
        title=html.escape(report.build.files[0].name),
        style=(web / "page.css").read_text("utf-8"),
        script="\n".join((web / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        data=data.replace("<", "\\u003c"),
    )


def _page_data(report: Report) -> Facts:
    """`assets.js` reads it. Rows are lists, and each text but a path or UUID is a number in `texts`."""
    build, older, pak = report.build, report.compared, report.build.files[0].pak
    shown = [*build.assets, *report.removed]
    numbers = {asset.record.uuid: number for number, asset in enumerate(shown)}
    changes = {change.now or change.was: change for change in report.changes}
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
            entry.stored_size,
            asset.counted,
            entry.size,
            contents.gpu_size,
            payloads.setdefault(record.stored_sha256, len(payloads)),
            [numbers.get(uuid.lower(), uuid) for uuid in dict.fromkeys(record.dependencies)],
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
        "build": describe_build(build),
        "older": older and describe_build(older),
        "assets": list(map(row, shown)),
        "changes": [
            [number, change.group, change.growth, change.was and earlier(change.was)]
            for number, asset in enumerate(shown)
            if (change := changes.get(asset))
        ],
        "texts": list(texts),
    }


def _storage(asset: Asset) -> str:
    flags, align = asset.entry.flags, asset.record.align
    codec = layout.CODECS.get(layout.codec_flag(flags), "unknown").replace("none", "raw")
    return codec + ", streamed" * bool(flags & layout.BLOCKS) + f", aligned to {align:,}" * bool(align)
