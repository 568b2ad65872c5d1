// Where the shade varies, but no edge of sight runs through it.

fn shade_at(position: vec2f) -> vec3f {
    return vec3f(shade_uv(position), 0.0);
}

fn shade(at: vec3f) -> vec3f {
    return textureSample(shade_map, shade_sampler, at.xy).rgb;
}
