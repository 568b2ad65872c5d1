// Flat-coloured strokes and fills. Edges are smoothed here, because multisampling would triple the
// cost of a frame on a software adapter.

struct Corner {
    @builtin(position) position: vec4f,
    // In pixels: the signed distance from the stroke's middle, and the distance at which it ends.
    // Then the place in the shade.
    @location(0) across: vec4f,
    @location(1) @interpolate(flat, either) colour: vec4f,
}

@vertex
fn vertex(@location(0) position: vec2f, @location(1) across: vec2f, @location(2) colour: vec4f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), vec4f(across, shade_uv(position)), vec4f(colour.rgb * colour.a, colour.a));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return shaded(corner.colour * saturate(corner.across.y - abs(corner.across.x)), corner.across.zw);
}
