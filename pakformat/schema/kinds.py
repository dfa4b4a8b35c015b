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
    "sound": "",  # its codec's
    "atlas": "zatlas",
    "reflection": "zreflect",
    "collision": "zcol",
    "strings": "mo",
    "languages": "zlang",
    "font": "zfont",
    "typeface": "",  # ttf or otf
}
KINDS = tuple(EXTENSIONS)
# By extension: the kinds that a pak without the flag KINDS_AS_WRITTEN holds as `file`.
STORED_AS_FILES = {"zatlas": "atlas", "zreflect": "reflection"}


def kind_in_older_pak(kind: str, extension: str, path: str) -> str:
    """A plain file has the extension of its path, and so is told apart from what a cook made."""
    is_made = kind == "file" and extension in STORED_AS_FILES and extension != payload_extension(kind, path)
    return STORED_AS_FILES[extension] if is_made else kind


def payload_extension(kind: str, path: str) -> str:
    if known := EXTENSIONS.get(kind):
        return known
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return extension.lower() if stem else ""
