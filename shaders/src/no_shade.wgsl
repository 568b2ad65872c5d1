// Stands in for shade.wgsl where there is no light or fog.

fn shade_uv(position: vec2f) -> vec2f {
    return position;
}

fn shaded(colour: vec4f, uv: vec2f) -> vec4f {
    return colour;
}
