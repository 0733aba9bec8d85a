//! Fuzzes the parser of R's saved objects, and the readers of what it builds.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(b"X\n") || file.starts_with(b"RDX") {
        scoredata_tests::exercise(file);
    }
});
