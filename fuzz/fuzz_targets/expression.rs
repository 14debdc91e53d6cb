//! The expression language, from parsing to evaluation.
#![no_main]

use buffon_fuzz::{run, show};

libfuzzer_sys::fuzz_target!(|text: &str| {
    show(run("estimate", &[("model", text)], 3));
    show(buffon::expr::Compiler::new(1 << 28).fixed_law(text));
});
