//! BibTeX, with its LaTeX.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| docrec_fuzz::import(&[b"@comment{}\n", input].concat()));
