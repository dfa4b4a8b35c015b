"""A .po catalogue to a GNU .mo. Its draft is the file."""

from typing import NamedTuple

from cook_rules.errors import missing_extra
from cook_rules.kinds.kind import Estimate, Kind
from cook_rules.versions import library_versions


class StringsSettings(NamedTuple):
    locale: str = ""  # what a rule says that the file is for


def _tools(_: StringsSettings) -> dict[str, str]:
    if not (tools := library_versions("polib"))["polib"]:
        raise missing_extra("the setting strings", "text")
    return tools


KIND = Kind(
    name="strings",
    plural="files",
    settings=StringsSettings,
    tools=_tools,
    estimate=lambda draft: Estimate(len(draft.data) / 2000, 30 * len(draft.data), size=len(draft.data)),
)
