"""`.zreflect`: what a pipeline must know of one shader. Stages, descriptor types and formats are Vulkan's."""

from dataclasses import dataclass, field
from typing import Annotated

from pakformat.schema.fields import U32, Choice, Number, Span, Text, Vector
from pakformat.schema.records import Layout, Section, record_of

STAGES = {
    1 << bit: name
    for bit, name in enumerate(
        "vert tesc tese geom frag comp task mesh rgen rahit rchit rmiss rint rcall".split()  # noqa: SIM905
    )
}
DESCRIPTOR_TYPES = {
    0: "sampler",
    1: "combined_image_sampler",
    2: "sampled_image",
    3: "storage_image",
    4: "uniform_texel_buffer",
    5: "storage_texel_buffer",
    6: "uniform_buffer",
    7: "storage_buffer",
    10: "input_attachment",
    1000150000: "acceleration_structure",
}


@dataclass
class Member:
    """A field of a buffer, or of the push constants."""

    name: Text
    offset: U32
    size: U32  # 0 for an array of no fixed length
    stride: U32  # an array's, or else 0


Members = Annotated[list[Member], Span("members")]


@dataclass
class Descriptor:
    """A resource that the shader binds. They are in order of set and binding."""

    name: Text
    set: U32
    binding: U32
    type: U32  # VkDescriptorType
    count: U32  # 0 for an array of no fixed length
    size: U32  # a buffer's, less any array of no fixed length
    members: Members


@dataclass
class PushConstants:
    """A VkPushConstantRange, and what is in it."""

    name: Text
    offset: U32
    size: U32  # 0 if the shader has none
    members: Members


@dataclass
class Constant:
    """A specialisation constant. They are in order of id."""

    name: Text
    id: U32
    type: Annotated[str, Choice("zpkg_constant_type", ("bool", "int", "uint", "float"), "ZPKG_CONSTANT_")]
    size: Annotated[int, Number("I", least=1, most=8)]  # a bool takes 4 bytes
    # Its default is the first `size` bytes.
    value: Annotated[tuple[int, ...], Vector("8B")] = field(default=(), kw_only=True, compare=False)
    default: float = 0


@dataclass
class VertexInput:
    """They are in order of location."""

    name: Text
    location: U32
    vk_format: U32


@dataclass
class Reflection:
    """One entry point of a shader."""

    entry: Text  # the function, for pName
    stage: U32  # VkShaderStageFlagBits
    workgroup_size: Annotated[tuple[int, ...], Vector("3I")]  # zeros for a stage that has none
    workgroup_ids: Annotated[tuple[int, ...], Vector("3i")]  # the constant that sets each side, or -1
    push_constants: Annotated[PushConstants | None, record_of(PushConstants)]
    descriptors: list[Descriptor] = field(default_factory=list)
    constants: list[Constant] = field(default_factory=list)
    inputs: list[VertexInput] = field(default_factory=list)


REFLECTION = Layout(
    "reflection",
    b"ZRFL",
    Reflection,
    Section("descriptors", record_of(Descriptor), "descriptor_count"),
    Section("members", record_of(Member)),
    Section("constants", record_of(Constant), "constant_count"),
    Section("inputs", record_of(VertexInput), "input_count"),
)
