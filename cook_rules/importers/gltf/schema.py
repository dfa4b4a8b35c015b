"""The parts of glTF 2.0 that are cooked, as types that msgspec checks.

They also allow what exporters write against the specification, where it has one clear meaning.
"""

from typing import Annotated, Any, Literal, TypeVar

import msgspec

from cook_rules.errors import CookError
from cook_rules.importers.gltf.loose_values import respelled
from cook_rules.parsing.schema import Real, Vec2, Vec3, Vec4, convert

T = TypeVar("T")

Index = Annotated[int, msgspec.Meta(ge=0, le=2**40)]
Count = Annotated[int, msgspec.Meta(ge=1, le=2**40)]
Color = Annotated[list[Real], msgspec.Meta(min_length=3, max_length=4)]
Limit = Annotated[float, msgspec.Meta(ge=-3.4e38)]  # some write the largest float for no limit
_NO_LIMIT = 3.4e38
_IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
_Filter = Literal[0, 9728, 9729, 9984, 9985, 9986, 9987]  # 0 is one that was never set
_Wrap = Literal[0, 33071, 33648, 10497, 10496, 33069]  # the last two are OpenGL's other clamps
CURE = "export the model again"
IMAGE_EXTENSIONS = ("EXT_texture_webp", "MSFT_texture_dds")
# Encodings that are not decoded. A texture that has one is cooked from its fallback.
TWIN_EXTENSIONS = ("KHR_texture_basisu", "EXT_texture_avif")


def broken(cause: str) -> CookError:
    return CookError(f"{cause}; {CURE}")


def item(items: list[T], index: int, what: str) -> T:
    if index >= len(items):
        raise broken(f"it refers to {what} {index}, but has only {len(items)}")
    return items[index]


def rgba(color: list[float]) -> Vec4:
    red, green, blue, alpha = (*color, 1.0)[:4]
    return red, green, blue, alpha


def limit_or_zero(limit: float) -> float:
    return limit if limit < _NO_LIMIT else 0


def parse(value: object, schema: type[T], within: str = "") -> T:
    cure = f"that is in {within}, so {CURE}" if within else CURE
    try:
        return convert(value, schema, cure)
    except CookError:  # few files need it, and it takes long
        return convert(respelled(value, schema), schema, cure)


class Property(msgspec.Struct, rename="camel", kw_only=True):
    name: str | None = None
    extensions: dict[str, Any] = {}
    extras: Any = None

    def __post_init__(self) -> None:
        if self.extensions:
            self.extensions = {name: value for name, value in self.extensions.items() if value is not None}

    def extension(self, schema: type[T], *names: str) -> T | None:
        name = next((name for name in names if name in self.extensions), None)
        return parse(self.extensions[name], schema, name) if name else None


class Buffer(Property):
    byte_length: Index = 0
    uri: str | None = None


class BufferView(Property):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Annotated[int, msgspec.Meta(ge=0, le=256)] = 0


class Meshopt(Property):
    buffer: Index
    byte_length: Index
    byte_stride: Annotated[int, msgspec.Meta(ge=1, le=256)]
    count: Count
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"


class SparseArray(Property):
    buffer_view: Index
    byte_offset: Index = 0
    component_type: Literal[5121, 5123, 5125] = 5125


class Sparse(Property):
    count: Index
    indices: SparseArray | None = None
    values: SparseArray | None = None


class Accessor(Property):
    component_type: Literal[5120, 5121, 5122, 5123, 5124, 5125, 5126, 5130]
    count: Index
    type: Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
    buffer_view: Index | None = None
    byte_offset: Index = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Draco(Property):
    buffer_view: Index
    attributes: dict[str, Index]


class Primitive(Property):
    attributes: dict[str, Index] = {}
    indices: Index | None = None
    material: Index | None = None
    mode: Literal[0, 1, 2, 3, 4, 5, 6] = 4
    targets: list[dict[str, Index]] = []


class Mesh(Property):
    primitives: list[Primitive] = []
    weights: list[Real] = []


class Image(Property):
    uri: str | None = None
    buffer_view: Index | None = None


class Sampler(Property):
    mag_filter: _Filter = 0
    min_filter: _Filter = 0
    wrap_s: _Wrap = 0
    wrap_t: _Wrap = 0


class Texture(Property):
    sampler: Index | None = None
    source: Index | None = None


class TextureInfo(Property):
    index: Index
    tex_coord: Annotated[int, msgspec.Meta(ge=0, le=255)] = 0
    scale: Real | None = None
    strength: Real = 1


class TextureTransform(Property):
    offset: Vec2 = (0, 0)
    rotation: Real = 0
    scale: Vec2 = (1, 1)
    tex_coord: Annotated[int, msgspec.Meta(ge=0, le=255)] | None = None


class Pbr(Property):
    base_color_factor: Color = msgspec.field(default_factory=lambda: [1.0] * 4)
    base_color_texture: TextureInfo | None = None
    metallic_factor: Real = 1
    roughness_factor: Real = 1
    metallic_roughness_texture: TextureInfo | None = None


class Material(Property):
    pbr_metallic_roughness: Pbr = msgspec.field(default_factory=Pbr)
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None
    emissive_factor: Color = msgspec.field(default_factory=lambda: [0.0] * 3)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Real = 0.5
    double_sided: bool = False


class Transmission(Property):
    transmission_texture: TextureInfo | None = None


class Anisotropy(Property):
    anisotropy_strength: Real = 0
    anisotropy_texture: TextureInfo | None = None


class Clearcoat(Property):
    clearcoat_normal_texture: TextureInfo | None = None


class SpecularGlossiness(Property):
    diffuse_factor: Color = msgspec.field(default_factory=lambda: [1.0] * 4)
    diffuse_texture: TextureInfo | None = None
    specular_factor: Color = msgspec.field(default_factory=lambda: [1.0] * 3)
    glossiness_factor: Real = 1
    specular_glossiness_texture: TextureInfo | None = None


class Variants(Property):
    variants: list[Property] = []


class Mapping(Property):
    material: Index
    variants: list[Index]


class Mappings(Property):
    mappings: list[Mapping] = []


class Lods(Property):
    ids: list[Index] = []


class Visibility(Property):
    visible: bool = True


class Node(Property):
    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    matrix: Annotated[list[Real], msgspec.Meta(min_length=16, max_length=16)] | None = None
    translation: Vec3 = (0, 0, 0)
    rotation: Vec4 = (0, 0, 0, 1)
    scale: Vec3 = (1, 1, 1)
    weights: list[Real] = []

    def __post_init__(self) -> None:
        super().__post_init__()
        self.children = list(dict.fromkeys(self.children))
        if not any(self.rotation):  # the usual formula makes it a matrix that does not turn
            self.rotation = (0, 0, 0, 1)
        if self.matrix == _IDENTITY:  # it may stand beside the translation, rotation and scale that are meant
            self.matrix = None


class Instancing(Property):
    attributes: dict[str, Index] = {}


class NodeLight(Property):
    light: Index | None = None


class Spot(Property):
    inner_cone_angle: Real = 0
    outer_cone_angle: Real = 0.7853981633974483


class Light(Property):
    type: Literal["directional", "point", "spot"]
    color: Color = msgspec.field(default_factory=lambda: [1.0] * 3)
    intensity: Real = 1
    range: Limit = 0
    spot: Spot = msgspec.field(default_factory=Spot)


class Lights(Property):
    lights: list[Light] = []


class Perspective(Property):
    yfov: Real
    znear: Real
    zfar: Limit = 0
    aspect_ratio: Real = 0


class Orthographic(Property):
    xmag: Real
    ymag: Real
    znear: Real
    zfar: Real


class Camera(Property):
    type: str = ""
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class Skin(Property):
    joints: Annotated[list[Index], msgspec.Meta(max_length=65536)] = []
    inverse_bind_matrices: Index | None = None
    skeleton: Index | None = None


class Scene(Property):
    nodes: list[Index] = []


class Target(Property):
    path: str = ""
    node: Index | None = None


class Channel(Property):
    sampler: Index | None = None
    target: Target = msgspec.field(default_factory=Target)


class AnimationSampler(Property):
    input: Index | None = None
    output: Index | None = None
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Property):
    channels: list[Channel] = []
    samplers: list[AnimationSampler] = []


class Root(Property):
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    buffers: list[Buffer] = []
    buffer_views: list[BufferView] = []
    accessors: list[Accessor] = []
    meshes: list[Mesh] = []
    images: list[Image] = []
    samplers: list[Sampler] = []
    textures: list[Texture] = []
    materials: list[Material] = []
    nodes: list[Node] = []
    cameras: list[Camera] = []
    skins: list[Skin] = []
    scenes: list[Scene] = []
    scene: Index = 0
    animations: list[Animation] = []
