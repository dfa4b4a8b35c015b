#version 330
uniform sampler2D base_texture;
uniform vec4 base_color;
uniform bool textured, blended, unlit;
uniform float cutoff;
in vec3 surface_normal;
in vec2 surface_uv;
out vec4 color;

void main() {
    vec4 base = base_color * (textured ? texture(base_texture, surface_uv) : vec4(1.0));
    if (base.a < cutoff) discard;
    float sun = max(dot(normalize(surface_normal + 1e-9), normalize(vec3(0.4, 0.8, 0.6))), 0.0);
    vec3 lit = base.rgb * (unlit ? 1.0 : 0.35 + 0.65 * sun);
    color = vec4(mix(lit * 12.92, 1.055 * pow(lit, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, lit)), blended ? base.a : 1.0);
}
