//! JSON Lines, CSL-JSON and the replies of services.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if matches!(input.trim_ascii_start(), [b'{' | b'[', ..]) {
        docrec_fuzz::import(input);
    }
});
