// Where the shade changes too slowly for its texels to show, one is read in place of four.

fn shade_at(position: vec2f) -> vec3f {
    return vec3f(shade_uv(position), 0.0);
}

fn shade(at: vec3f) -> vec3f {
    return textureSample(shade_map, shade_nearest, at.xy).rgb;
}
