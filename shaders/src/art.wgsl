// One tile of art, or a picture. Positions arrive in clip space, already made relative to the camera
// in f64.

@group(0) @binding(0) var tile: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    // In the tile, and in the shade.
    @location(0) uvs: vec4f,
}

@vertex
fn vertex(@location(0) position: vec2f, @location(1) uv: vec2f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), vec4f(uv, shade_uv(position)));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return shaded(textureSample(tile, bilinear, corner.uvs.xy), corner.uvs.zw);
}
