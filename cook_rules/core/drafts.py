"""The plain data that importers give to cookers. Scenes and animations are their payload classes."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from cook_rules.core.source import Unhashed

if TYPE_CHECKING:
    from pakformat.payloads import Material, Texture
    from pakformat.payloads.sections import Array


class Picture(Protocol):
    """An image that is not decoded yet."""

    sha256: str
    width: int
    height: int
    is_hdr: bool
    may_have_alpha: bool

    def pixels(self) -> "Array":
        """RGBA rows, top first: 8-bit, or 32-bit floats if it is HDR. The caller may change them."""


@dataclass
class TextureDraft:
    pictures: list[Picture]
    layers: int = 0
    faces: int = 1
    # What a DDS or KTX2 file holds, to keep if it suits the platform.
    blocks: "Texture | None" = None
    declares_linear: bool = False


@dataclass
class PrimitiveDraft:
    topology: str
    attributes: "dict[str, Array]"  # by semantic; floats, but for joints
    indices: "Array"
    material_slot: int = -1
    targets: "list[dict[str, Array]]" = field(default_factory=list)
    normal_map_uv: int | None = None  # the UV set that its own material's normal map uses
    extras: str = ""


@dataclass
class MeshDraft:
    primitives: list[PrimitiveDraft]
    targets: list[tuple[str, float]] = field(default_factory=list)
    extras: str = ""
    primitives_are_named: bool = False  # entities draw single ones by number, so they must stay apart

    @property
    def extent(self) -> float:
        columns = zip(*(primitive.attributes["position"].T for primitive in self.primitives), strict=True)
        return max(
            (float(max(c.max() for c in axis)) - float(min(c.min() for c in axis)) for axis in columns),
            default=0,
        )


@dataclass
class MaterialDraft:
    material: "Material"
    # For formats with no alpha mode: the picture whose alpha class decides it.
    alpha_from: Picture | None = None


@dataclass
class ShaderDraft:
    files: dict[str, str]  # names for the compiler, the main one first, and their texts
    defines: tuple[str, ...]
    paths: Unhashed  # the asset path behind each name
