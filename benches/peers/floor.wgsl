// Twenty-four layers of a texture array, in rows of six, drawn at 0.9 of their size.

struct Pan { offset: vec2f, scale: f32, columns: f32 }

@group(0) @binding(0) var<uniform> pan: Pan;
@group(0) @binding(1) var art: texture_2d_array<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var light: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) layer: u32,
    @location(2) on_screen: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) tile: u32) -> Corner {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let cell = vec2f(f32(tile % u32(pan.columns)), f32(tile / u32(pan.columns)));
    let unit = ((cell + uv) * 512.0 - pan.offset) * pan.scale / vec2f(1920.0, 1080.0);
    return Corner(vec4f(unit.x * 2.0 - 1.0, 1.0 - unit.y * 2.0, 0.0, 1.0), uv, tile, unit);
}

@fragment
fn plain(corner: Corner) -> @location(0) vec4f {
    return textureSample(art, bilinear, corner.uv, corner.layer);
}

@fragment
fn lit(corner: Corner) -> @location(0) vec4f {
    return textureSample(art, bilinear, corner.uv, corner.layer) * textureSample(light, bilinear, corner.on_screen);
}
