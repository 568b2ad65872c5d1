// Flat-coloured strokes and fills. Edges are smoothed here, because multisampling would triple the
// cost of a frame on a software adapter.

struct Corner {
    @builtin(position) position: vec4f,
    // In pixels: the signed distance from the stroke's middle, and the distance at which it ends.
    @location(0) across: vec2f,
    @location(1) @interpolate(flat, either) colour: vec4f,
    @location(2) shade: vec3f,
}

@vertex
fn vertex(@location(0) position: vec2f, @location(1) across: vec2f, @location(2) colour: vec4f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), across, vec4f(colour.rgb * colour.a, colour.a), shade_at(position));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return corner.colour * saturate(corner.across.y - abs(corner.across.x)) * vec4f(shade(corner.shade), 1.0);
}
