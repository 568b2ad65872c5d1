// One tile of art, or a picture. Positions arrive in clip space, already made relative to the camera
// in f64.

@group(0) @binding(0) var tile: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) shade: vec3f,
}

@vertex
fn vertex(@location(0) position: vec2f, @location(1) uv: vec2f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), uv, shade_at(position));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    return textureSample(tile, bilinear, corner.uv) * vec4f(shade(corner.shade), 1.0);
}
