//! PDF. An input that is not a whole file is its objects, with a zero byte between them, since
//! mutations would not survive its offsets and lengths. A `~` parts a stream from its entries.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let file = if input.starts_with(b"%PDF-") { input } else { &assemble(input) };
    docrec_fuzz::import(file);
});

/// The first object is the catalogue, and the second the Info dictionary.
fn assemble(objects: &[u8]) -> Vec<u8> {
    let (mut file, mut table, mut size) = (b"%PDF-1.5\n".to_vec(), String::new(), 1);
    for object in objects.split(|&byte| byte == 0) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend(format!("{size} 0 obj\n").bytes());
        if let Some(at) = object.iter().position(|&byte| byte == b'~') {
            let (entries, stream) = (&object[..at], &object[at + 1..]);
            file.extend(format!("<</Length {}", stream.len()).bytes());
            file.extend([entries, b">>\nstream\n", stream, b"\nendstream"].concat());
        } else {
            file.extend(object);
        }
        file.extend(b"\nendobj\n");
        size += 1;
    }
    let start = file.len();
    let trailer = format!("trailer\n<</Size {size}/Root 1 0 R/Info 2 0 R>>\nstartxref\n{start}");
    file.extend(format!("xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}\n%%EOF").bytes());
    file
}
