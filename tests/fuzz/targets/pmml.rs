//! Fuzzes the reader of PMML.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    if file.starts_with(b"<") {
        scoredata_tests::exercise(file);
    }
});
