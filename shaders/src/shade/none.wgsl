// No light or fog.

fn shade_at(position: vec2f) -> vec3f {
    return vec3f();
}

fn shade(at: vec3f) -> vec3f {
    return vec3f(1.0);
}
