//! Fuzzes the reader of exported pipelines.

#![no_main]

mod zipped;

libfuzzer_sys::fuzz_target!(|input: &[u8]| zipped::exercise(input));
