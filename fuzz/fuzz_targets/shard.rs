//! Shard files, with a `|` between one and the next.
#![no_main]

use buffon_fuzz::{context, file, show};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let files: Vec<_> = bytes.splitn(3, |&byte| byte == b'|').map(file).collect();
    let paths: Vec<_> = files.iter().map(|(_, path)| path.into()).collect();
    show(buffon::shard::merge(&paths, &context()));
});
