//! Tables in files.
#![no_main]

use buffon::data::{self, ReadOptions};
use buffon_fuzz::{context, file, show};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ((_file, path), context) = (file(bytes), context());
    let options = ReadOptions { memory: context.memory, ..ReadOptions::default() };
    show(data::read(&path, &options, &context.task).map(|table| table.preview()));
    // The same text as values typed in place. Without the name in front, it could be a path.
    let typed = format!("x = {}", String::from_utf8_lossy(bytes));
    show(data::read(&typed, &options, &context.task));
});
