// Where the shade is all one colour, the corners read it and the pixels need not.

fn shade_at(position: vec2f) -> vec3f {
    return textureSampleLevel(shade_map, shade_nearest, shade_uv(position), 0.0).rgb;
}

fn shade(at: vec3f) -> vec3f {
    return at;
}
