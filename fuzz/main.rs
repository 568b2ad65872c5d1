//! `scripts/fuzz` runs this, with a target's name in `FUZZ_TARGET` and the folder of its corpus in `FUZZ_CORPUS`.

#![no_main]

mod targets;

use std::path::PathBuf;
use std::sync::LazyLock;

use targets::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let asked = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == asked).expect("FUZZ_TARGET names a target")
});

fn sow() {
    let corpus = PathBuf::from(std::env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS is set"));
    for (seed, number) in (TARGET.seeds)().into_iter().zip(0..) {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: sow(), |input: &[u8]| _ = (TARGET.run)(input));
