"""Which importer reads which file. A new source format is one module and one row here."""

from collections.abc import Iterable
from typing import NamedTuple

from cook_rules.core.asset_type import GameType

SHADER_STAGES = ("vert", "frag", "comp", "geom", "tesc", "tese", "task", "mesh")
RAY_STAGES = ("rgen", "rint", "rahit", "rchit", "rmiss", "rcall")

_IMAGES = "png jpg jpeg tga bmp gif psd pnm pbm pgm ppm tif tiff webp hdr exr dds ktx2"
_MODEL_KINDS = ("scene", "mesh", "material", "texture", "animation")
_STAGES = (*SHADER_STAGES, *RAY_STAGES)


class Importer(NamedTuple):
    name: str  # what a sidecar calls it
    module: str
    extensions: tuple[str, ...]
    kinds: tuple[str, ...]
    names_other_files: bool = True
    game_type: GameType | None = None


PLAIN = Importer("FileImporter", "", (), ("file",), names_other_files=False)
IMAGE = Importer("TextureImporter", "images.single", tuple(_IMAGES.split()), ("texture",), False)
GLSL = Importer("ShaderImporter", "glsl", (*_STAGES, *(f"{stage}.glsl" for stage in _STAGES)), ("shader",))
SPIRV = Importer("ShaderImporter", "spirv", ("spv",), ("shader",), names_other_files=False)
_BUILT_IN = (
    IMAGE,
    Importer("TextureImporter", "images.layered", ("cube.json", "array.json"), ("texture",)),
    Importer("MeshImporter", "gltf.parts", ("gltf", "glb"), _MODEL_KINDS),
    Importer("MeshImporter", "obj.parts", ("obj",), _MODEL_KINDS[:3]),
    Importer("MeshImporter", "fbx.parts", ("fbx",), _MODEL_KINDS[:4]),
    Importer("MeshImporter", "zengine.mesh", ("zemesh",), _MODEL_KINDS[:2]),
    Importer("MaterialImporter", "material_json", ("mat.json",), ("material",)),
    Importer("MaterialImporter", "zengine.material", ("zematerial",), ("material",)),
    Importer("SceneImporter", "scene_json", ("scene.json",), ("scene",)),
    Importer("SceneImporter", "zengine.scene", ("zescene", "scene"), ("scene",)),
    GLSL,
    SPIRV,
)
_ALIASES = {"environmentmapimporter": "textureimporter"}


class Registry:
    def __init__(self, types: Iterable[GameType] = ()) -> None:
        own = [Importer(t.name, "game_type", t.extensions, ("file",), game_type=t) for t in types]
        self.names = sorted({importer.name for importer in (*_BUILT_IN, *own, PLAIN)})
        self._by_extension = {ext: importer for importer in (*_BUILT_IN, *own) for ext in importer.extensions}
        self._two_part = {ext.partition(".")[2] for ext in self._by_extension if "." in ext}
        # These read a file of any extension when its sidecar asks them to.
        self._by_name = {importer.name.lower(): importer for importer in (IMAGE, PLAIN, *own)}

    def for_path(self, path: str) -> Importer:
        stem, dot, extension = path.lower().rpartition(".")
        if not dot:
            return PLAIN
        if extension in self._two_part and "." in stem:
            longer = self._by_extension.get(f"{stem.rpartition('.')[2]}.{extension}")
            if longer:
                return longer
        return self._by_extension.get(extension, PLAIN)

    def for_sidecar(self, path: str, name: str) -> Importer | None:
        usual = self.for_path(path)
        if not name or name == usual.name:
            return usual
        name = _ALIASES.get(name.lower(), name.lower())
        return usual if name == usual.name.lower() else self._by_name.get(name)
