//! A CODA index and its chains, with a `|` between one file and the next.
#![no_main]

use buffon_fuzz::{file, run, show};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files: Vec<_> = bytes.splitn(3, |&byte| byte == b'|').map(file).collect();
    let typed: Vec<_> = files.iter().map(|(_, path)| ("files", path.as_str())).collect();
    show(run("diagnose", &typed, 50));
});
