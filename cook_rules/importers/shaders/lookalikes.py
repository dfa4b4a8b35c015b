"""Tells a shader from another program's file that has a stage's extension, such as Godot's .mesh."""

import re

from cook_rules.drafts.shader import STAGES
from cook_rules.drafts.source import Source
from pakformat.schema.kinds import payload_extension

_HEAD = 1 << 16
_SHARED_EXTENSIONS = ("mesh", "task", "comp", "geom")  # which other text formats have too
_JSON = re.compile(rb'[\s\xef\xbb\xbf\xfe\xff]*(?:\[\s*)*(?:\{\s*["}]|(?<=[\[\s])["\d\]-])')
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x19]")
_SURE_SIGN = re.compile(rb"#[ \t]*version[ \t]+\d{3}\b|\bvoid\s+main\s*\(")
# Any one will do, so that a shader with mistakes in the others still gets its error.
_SIGN = re.compile(
    rb"#[ \t]*include[ \t]*[\"<]|#(?:extension|pragma|define)\b|\b(?:main|layout|numthreads|void\s+\w+)\s*\("
    rb"|\bgl_[A-Z]|\blocal_size_x\b|\buniform\s+\w+\s+\w+\s*;"
)


def is_lookalike(source: Source) -> bool:
    extension, head = payload_extension("file", source.name), source.data[:_HEAD]
    text = head.replace(b"\0", b"")  # which makes UTF-16 readable
    if extension not in STAGES or not head.strip():
        return False
    if _JSON.match(text):
        return True
    if _SURE_SIGN.search(text):
        return False
    if _CONTROL.search(head):
        return bool(_CONTROL.search(text)) or not _SIGN.search(text)
    return extension in _SHARED_EXTENSIONS and not _SIGN.search(source.data)
