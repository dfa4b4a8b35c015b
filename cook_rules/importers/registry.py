"""Which importer reads which file. A new source format is one module and one row here."""

from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from cook_rules.drafts.game_type import GameType
from cook_rules.drafts.shader import HEADER_EXTENSIONS, STAGES
from cook_rules.drafts.source import Part, Source
from cook_rules.importers.settings import FONT_SETTINGS, PART_SETTINGS, ImportSettings
from cook_rules.parsing.settings import Pairs
from pakformat.schema.kinds import KINDS

_IMAGES = "png jpg jpeg tga bmp gif psd pnm pbm pgm ppm tif tiff webp hdr exr dds ktx2"
_SOUNDS = ("wav", "wave", "aif", "aiff", "aifc", "flac", "ogg", "oga", "opus", "mp3")
_MODEL_KINDS = ("scene", "mesh", "material", "collision", "texture", "animation")
_MODEL_SETTINGS = (
    "clips",
    "name_conventions",
    *PART_SETTINGS,
)
_SHADERS = (*STAGES, "glsl", "hlsl", "slang", *HEADER_EXTENSIONS)
# Other engines' shaders, which may include ours.
_SHADER_TEXTS = "fx fxh shader compute cginc hlslinc usf ush vs fs vsh fsh gsh psh glslv glslf"
_SHADER_SETTINGS = ("language", "entries", "include_dirs", "variants", "reflect", "config")
# What importers parse with. A scan is made again when one changes, and the farm must have the same.
LIBRARIES = (
    "DracoPy",
    "fonttools",
    "freetype-py",
    "uharfbuzz",
    "ufbx",
    "mapbox-earcut",
    "meshopt",
    "numpy",
    "OpenEXR",
    "polib",
    "PyYAML",
    "Pillow",
    "imagecodecs",
    "texture2ddecoder",
)


class Importer(NamedTuple):
    name: str  # what a sidecar calls it
    module: str
    extensions: tuple[str, ...]
    kinds: tuple[str, ...]
    names_other_files: bool = True
    settings: tuple[str, ...] = ()  # the fields of ImportSettings that it reads
    game_type: GameType | None = None
    takes_sidecar: bool = True  # whether `zcook meta` writes one
    # Without this setting it only checks a file and gives no parts, and the file is packed as a plain one is.
    switch: str = ""
    is_library: bool = False  # its files are there for others to read, and are no assets even if none does
    unused_warning: str = ""  # for such a file that none reads
    lists: str = ""  # a setting whose patterns list other files. It is given their measures, as `listed`
    # A file that it cooks, and does not just copy, is packed though another reads it, as a fallback font is.
    keeps_cooked: bool = False

    @property
    def is_plain(self) -> bool:
        return not self.module

    @property
    def is_model(self) -> bool:
        return "mesh" in self.kinds and not self.game_type

    @property
    def may_copy(self) -> bool:
        """Whether a file that gives no parts is packed as it is."""
        return self.is_plain or bool(self.switch)

    def read(self, source: Source, settings: ImportSettings) -> list[Part]:
        """The file's main asset comes first."""
        if self.is_plain:
            return []
        parts = import_module(f"cook_rules.importers.{self.module}").read(source, settings)
        return sorted(parts, key=lambda part: bool(part.name))

    def measure(self, source: Source, told: Pairs) -> bytes:
        """What it must know of a gathered asset's member, or of a file that its setting `lists`."""
        return import_module(f"cook_rules.importers.{self.module}").measure(source, told)


PLAIN = Importer("FileImporter", "", (), ("file",), names_other_files=False)
IMAGE = Importer("TextureImporter", "images.single", tuple(_IMAGES.split()), ("texture",), False)
SHADER = Importer("ShaderImporter", "shaders.text", _SHADERS, ("shader",), settings=_SHADER_SETTINGS)
SHADER_TEXT = Importer(
    PLAIN.name, "shaders.verbatim", tuple(_SHADER_TEXTS.split()), ("file",), settings=("include_dirs",)
)
SOUND = Importer(
    "SoundImporter", "sound.parts", _SOUNDS, ("sound", "file"), False, ("audio",), switch="audio"
)
ATLAS = Importer("AtlasImporter", "atlas.parts", (), ("atlas", "texture"), takes_sidecar=False)
LANGUAGES = Importer("LanguagesImporter", "languages", (), ("languages",), False, takes_sidecar=False)
_BUILT_IN = (
    IMAGE,
    Importer("TextureImporter", "images.layered", ("cube.json", "array.json"), ("texture",)),
    Importer("TextureImporter", "images.lut_file", ("cube",), ("texture", "file"), False, ("lut",)),
    SOUND,
    Importer(
        "StringsImporter", "strings", ("po",), ("strings", "file"), False, ("strings",), switch="strings"
    ),
    Importer(
        "FontImporter",
        "fonts.parts",
        ("ttf", "otf", "ttc", "otc", "woff", "woff2"),
        ("font", "typeface", "texture", "file"),
        settings=FONT_SETTINGS,
        switch="font",
        lists="characters_from",
        keeps_cooked=True,
    ),
    Importer("MeshImporter", "gltf.parts", ("gltf", "glb"), _MODEL_KINDS, settings=_MODEL_SETTINGS),
    Importer("MeshImporter", "obj.parts", ("obj",), _MODEL_KINDS[:4], settings=_MODEL_SETTINGS),
    Importer("MeshImporter", "fbx.parts", ("fbx",), _MODEL_KINDS, settings=_MODEL_SETTINGS),
    Importer("MeshImporter", "zengine.mesh", ("zemesh",), _MODEL_KINDS[:2], settings=("collision",)),
    Importer("MaterialImporter", "material_json.parts", ("mat.json",), ("material", "texture")),
    Importer("MaterialImporter", "zengine.material", ("zematerial",), ("material",)),
    Importer("SceneImporter", "scene_json", ("scene.json",), ("scene",)),
    # The engine keeps a scene's UUID inside it, and has no importer to name.
    Importer("SceneImporter", "zengine.scene", ("zescene", "scene"), ("scene",), takes_sidecar=False),
    PLAIN._replace(
        extensions=("mtl",),
        is_library=True,
        unused_warning="no model uses it, so it is not packed; name it in an OBJ's mtllib line or delete it",
    ),
    SHADER,
    SHADER_TEXT,
    Importer("ShaderImporter", "shaders.compiled", ("spv",), ("shader",), False, ("reflect",)),
)
_ALIASES = {"environmentmapimporter": "textureimporter"}
# ZEngine signs a sidecar with the name of whatever wrote it, such as the importer of the model that used a texture.
_WRITERS = (
    "vfsscanner",
    "importcoordinator",
    "gltfimporter",
    "fbximporter",
    "assimpimporter",
    "gltfimporter/assimpimporter",
)


def is_signature(name: str) -> bool:
    """Whether it only says what wrote a sidecar, and chooses no importer."""
    return name.lower() in _WRITERS


def _importer_of(own: GameType) -> Importer:
    """Its outputs may be handed to any importer."""
    kinds, settings = (
        (KINDS, (*_SHADER_SETTINGS, *_MODEL_SETTINGS, "audio", "strings")) if own.outputs else (("file",), ())
    )
    return Importer(own.name, "game_type", own.extensions, kinds, settings=settings, game_type=own)


class Registry:
    def __init__(self, types: Iterable[GameType] = ()) -> None:
        own = list(map(_importer_of, types))
        self.all = [PLAIN, ATLAS, LANGUAGES, *_BUILT_IN, *own]
        self._by_extension = {ext: importer for importer in (*_BUILT_IN, *own) for ext in importer.extensions}
        self._two_part = {ext.partition(".")[2] for ext in self._by_extension if "." in ext}
        # These read a file of any extension when its sidecar or a rule asks them to.
        self._by_name = {importer.name.lower(): importer for importer in (IMAGE, SHADER, PLAIN, *own)}

    def for_path(self, path: str) -> Importer:
        stem, dot, extension = path.lower().rpartition(".")
        if not dot:
            return PLAIN
        if extension in self._two_part and "." in stem:
            longer = self._by_extension.get(f"{stem.rpartition('.')[2]}.{extension}")
            if longer:
                return longer
        return self._by_extension.get(extension, PLAIN)

    def meant_by_sidecar(self, path: str, name: str) -> str:
        """Stored sidecars say FileImporter for every sound, catalogue and font, as `zcook meta` once wrote that."""
        return (
            usual.name
            if name.lower() == PLAIN.name.lower() and (usual := self.for_path(path)).switch
            else name
        )

    def knows(self, name: str) -> bool:
        return name.lower() in {*_ALIASES, *_WRITERS, *(importer.name.lower() for importer in self.all)}

    def named(self, path: str, name: str) -> Importer | None:
        usual = self.for_path(path)
        if not name or name == usual.name:
            return usual
        name = _ALIASES.get(name.lower(), name.lower())
        if name == usual.name.lower():
            return usual
        if usual is SHADER and name == SHADER_TEXT.name.lower():
            return SHADER_TEXT
        return self._by_name.get(name, usual if name in _WRITERS else None)
