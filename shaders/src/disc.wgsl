// A filled circle with a rim.

struct Corner {
    @builtin(position) position: vec4f,
    // In pixels from the centre.
    @location(0) offset: vec2f,
    // Where the fill and the rim end.
    @location(1) @interpolate(flat, either) radii: vec2f,
    @location(2) @interpolate(flat, either) fill: vec4f,
    @location(3) @interpolate(flat, either) rim: vec4f,
    @location(4) shade: vec3f,
}

fn premultiplied(colour: vec4f) -> vec4f {
    return vec4f(colour.rgb * colour.a, colour.a);
}

@vertex
fn vertex(
    @location(0) position: vec2f,
    @location(1) offset: vec2f,
    @location(2) fill: vec4f,
    @location(3) rim: vec4f,
    @location(4) radii: vec2f,
) -> Corner {
    let clip = vec4f(position, 0.0, 1.0);
    return Corner(clip, offset, radii + 0.5, premultiplied(fill), premultiplied(rim), shade_at(position));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    let within = saturate(corner.radii - length(corner.offset));
    return (corner.fill * within.x + corner.rim * (within.y - within.x)) * vec4f(shade(corner.shade), 1.0);
}
