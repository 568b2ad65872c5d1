// Light and fog, from a texture of a quarter of the screen's size. Its colour multiplies the ground.
// Its alpha is how much of each texel is in sight, which finds sight's edge again within the texel.

struct Shade { uv_from_clip: vec4f, remembered: vec4f }

@group(1) @binding(0) var shade_map: texture_2d<f32>;
@group(1) @binding(1) var shade_sampler: sampler;
@group(1) @binding(2) var<uniform> shade: Shade;

fn shade_uv(position: vec2f) -> vec2f {
    return position * shade.uv_from_clip.xy + shade.uv_from_clip.zw;
}

fn shaded(colour: vec4f, uv: vec2f) -> vec4f {
    let texel = textureSample(shade_map, shade_sampler, uv);
    let memory = min(texel.rgb, shade.remembered.rgb);
    let sharpened = saturate(texel.a * 2.5 - 0.75) / max(texel.a, 0.3);
    return vec4f(colour.rgb * (memory + (texel.rgb - memory) * sharpened), colour.a);
}
