#version 330
uniform sampler2D page;
uniform float spread;  // a font's, or 0 for a sprite
uniform vec4 ink;
in vec2 uv;
out vec4 color;

void main() {
    vec4 texel = texture(page, uv);
    float texels = (texel.r * 255.0 - 128.0) / 128.0 * spread;
    float texels_per_pixel = length(vec2(dFdx(uv.x), dFdy(uv.x))) * float(textureSize(page, 0).x);
    float coverage = clamp(texels / texels_per_pixel + 0.5, 0.0, 1.0);
    color = spread > 0.0 ? vec4(ink.rgb, ink.a * coverage) : vec4(pow(texel.rgb, vec3(1.0 / 2.2)), texel.a);
}
