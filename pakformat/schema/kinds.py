"""The kinds of asset. A row here registers one: `payloads/<kind>.py` reads it, and the cooker finds its own."""

# Each kind's extension in a pak. Its place in this table is its code in the index, so new ones go last.
EXTENSIONS = {
    "file": "",  # it keeps its own
    "texture": "tex",
    "mesh": "mesh",
    "material": "mat",
    "scene": "scene",
    "animation": "anim",
    "shader": "spv",
    "sound": "",  # its codec's. Only a setting makes one, as released readers take its code for damage
}
KINDS = tuple(EXTENSIONS)
# These payloads are of the kind `file`, as released readers take a new kind's code for damage.
REFLECTION_EXTENSION, ATLAS_EXTENSION = "zreflect", "zatlas"
_FILE_PAYLOADS = {REFLECTION_EXTENSION: "reflection", ATLAS_EXTENSION: "atlas"}


def payload_type(kind: str, extension: str, path: str) -> str:
    """The module of `payloads` that reads an entry, or "file" for none, as for a game's file of such a name."""
    is_made = kind == "file" and extension in _FILE_PAYLOADS and extension != payload_extension(kind, path)
    return _FILE_PAYLOADS[extension] if is_made else kind


def payload_extension(kind: str, path: str) -> str:
    if known := EXTENSIONS.get(kind):
        return known
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""
