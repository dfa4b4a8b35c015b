"""glTF's numbers for a sampler's settings."""

GL_WRAPS = {10497: "repeat", 33648: "mirrored_repeat", 33071: "clamp_to_edge"}
GL_MIN_FILTERS = {  # the filter within a mip, and between mips
    9728: ("nearest", "none"),
    9729: ("linear", "none"),
    9984: ("nearest", "nearest"),
    9985: ("linear", "nearest"),
    9986: ("nearest", "linear"),
    9987: ("linear", "linear"),
}
