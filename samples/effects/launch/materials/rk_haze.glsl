// What a haze sprite shows: the scene behind it, pushed about by the material's normal map.
vec3 heatHaze(sampler2D scene, vec2 screenUv, sampler2D colorTexture, sampler2D normalTexture, vec2 uv, float alpha) {
    vec2 push = texture(normalTexture, uv).xy * 2.0 - 1.0;
    return texture(scene, screenUv + 0.02 * push * alpha * texture(colorTexture, uv).a).rgb;
}
