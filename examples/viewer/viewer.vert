#version 330
uniform mat4 world, view;
uniform vec3 position_offset, position_scale, uv_offset, uv_scale;
in vec3 position, normal;
in vec2 uv;
out vec3 surface_normal;
out vec2 surface_uv;

void main() {
    gl_Position = view * world * vec4(position * position_scale + position_offset, 1.0);
    surface_normal = transpose(inverse(mat3(world))) * normal;
    surface_uv = uv * uv_scale.xy + uv_offset.xy;
}
