//! Stan CSV and plain tables of draws.
#![no_main]

use buffon_fuzz::{file, run, show};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_file, path) = file(bytes);
    show(run("diagnose", &[("files", &path)], 50));
});
