//! The WGSL sources. A whole shader is one of the shades and then one of the primitives, which
//! has entry points named `vertex` and `fragment`.

pub const NO_SHADE: &str = include_str!("shade/none.wgsl");
pub const EVEN_SHADE: &str = concat!(include_str!("shade/map.wgsl"), include_str!("shade/even.wgsl"));
pub const GENTLE_SHADE: &str = concat!(include_str!("shade/map.wgsl"), include_str!("shade/gentle.wgsl"));
pub const EDGED_SHADE: &str = concat!(include_str!("shade/map.wgsl"), include_str!("shade/edged.wgsl"));

pub const ART: &str = include_str!("art.wgsl");
pub const DISC: &str = include_str!("disc.wgsl");
pub const MARKS: &str = include_str!("marks.wgsl");
pub const PANELS: &str = include_str!("panels.wgsl");

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn every_shader_is_valid_with_no_optional_capability() {
        let mut checked = 0;
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_none_or(|extension| extension != "wgsl") {
                continue;
            }
            for shade in [NO_SHADE, EVEN_SHADE, GENTLE_SHADE, EDGED_SHADE] {
                let source = shade.to_owned() + &std::fs::read_to_string(&path).unwrap();
                let module = naga::front::wgsl::parse_str(&source)
                    .unwrap_or_else(|e| panic!("{}", e.emit_to_string(&source)));
                Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
                let names: Vec<_> = module.entry_points.iter().map(|entry| entry.name.as_str()).collect();
                assert_eq!(names, ["vertex", "fragment"], "{}", path.display());
                checked += 1;
            }
        }
        assert!(checked > 0);
    }
}
