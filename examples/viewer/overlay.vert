#version 330
uniform vec2 screen;
uniform vec4 corners, uvs;  // left, top, right and bottom
out vec2 uv;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    uv = mix(uvs.xy, uvs.zw, corner);
    gl_Position = vec4(mix(corners.xy, corners.zw, corner) / screen * 2.0 - 1.0, 0.0, 1.0);
}
