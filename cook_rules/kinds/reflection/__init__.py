"""What a pipeline must know of a shader. It is compiled just as that shader is, beneath which it is named."""

from dataclasses import replace

from cook_rules.kinds import shader

KIND = replace(
    shader.KIND,
    name="reflection",
    builder_target="",
    goes_with="shader",
    leading_part=lambda name: name.rpartition("/")[0],
)
