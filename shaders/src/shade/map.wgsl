// Light and fog, as a texture of a quarter of the screen's size. Its colour multiplies the ground.
// Its alpha is how much of each texel is in sight.

struct Settings { uv_from_clip: vec4f, remembered: vec4f }

@group(1) @binding(0) var shade_map: texture_2d<f32>;
@group(1) @binding(1) var shade_bilinear: sampler;
@group(1) @binding(2) var shade_nearest: sampler;
@group(1) @binding(3) var<uniform> settings: Settings;

fn shade_uv(position: vec2f) -> vec2f {
    return position * settings.uv_from_clip.xy + settings.uv_from_clip.zw;
}
