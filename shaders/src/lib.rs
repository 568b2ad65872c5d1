//! The WGSL sources. Each has entry points named `vertex` and `fragment`.

pub const ART: &str = include_str!("art.wgsl");
pub const MARKS: &str = include_str!("marks.wgsl");

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    #[test]
    fn every_shader_is_valid_with_no_optional_capability() {
        let mut checked = 0;
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|extension| extension == "wgsl") {
                let source = std::fs::read_to_string(&path).unwrap();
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
