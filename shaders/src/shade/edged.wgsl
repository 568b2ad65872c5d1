// Finds the edge of sight again within a texel, from how much of it is in sight. What is brighter
// than memory ends sharply there.

fn shade_at(position: vec2f) -> vec3f {
    return vec3f(shade_uv(position), 0.0);
}

fn shade(at: vec3f) -> vec3f {
    let texel = textureSample(shade_map, shade_bilinear, at.xy);
    let memory = min(texel.rgb, settings.remembered.rgb);
    return memory + (texel.rgb - memory) * (saturate(texel.a * 2.5 - 0.75) / max(texel.a, 0.3));
}
