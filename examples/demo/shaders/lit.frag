#version 450
#include "light.glsl"

layout(set = 0, binding = 1) uniform texture2D base_color;
layout(set = 0, binding = 2) uniform sampler base_sampler;
layout(location = 0) in vec3 surface_normal;
layout(location = 1) in vec2 surface_uv;
layout(location = 0) out vec4 color;

void main() {
    vec4 base = texture(sampler2D(base_color, base_sampler), surface_uv);
    color = vec4(base.rgb * daylight(surface_normal), base.a);
}
