//! Lesson files, with their commands and claims. No step is run.
#![no_main]

use buffon::lesson::Lesson;
use buffon::report::Report;
use buffon_fuzz::show;

libfuzzer_sys::fuzz_target!(|text: &str| {
    show(Lesson::parse("fuzz", None, text).map(|lesson| {
        let claims = lesson.steps.iter().flat_map(|step| &step.claims);
        claims.for_each(|claim| show(claim.test(&Report::default())));
    }));
});
