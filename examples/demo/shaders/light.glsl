float daylight(vec3 normal) {
    return 0.35 + 0.65 * max(dot(normalize(normal), normalize(vec3(0.4, 0.8, 0.6))), 0.0);
}
