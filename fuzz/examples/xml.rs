//! PubMed, EndNote, arXiv and feeds.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if input.trim_ascii_start().starts_with(b"<") {
        docrec_fuzz::import(input);
    }
});
