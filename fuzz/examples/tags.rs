//! RIS and MEDLINE.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let start: &[u8] = if input.starts_with(b"PMID") { b"" } else { b"TY  - JOUR\n" };
    docrec_fuzz::import(&[start, input].concat());
});
