//! The bytes of a text file as its text.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8, or UTF-16 with a byte order mark. The error is a clause that names the line.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let mut decoded = Vec::new();
    let mut decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    decoder.read_to_end(&mut decoded).map_err(|error| error.to_string())?;
    let readable = decoded.utf8_chunks().next().and_then(|chunk| chunk.valid().split('\0').next()).unwrap_or_default();
    if readable.len() == decoded.len() {
        return Ok(readable.into());
    }
    let line = readable.split('\n').count();
    Err(format!("line {line} is not UTF-8. Save the file as UTF-8, or as UTF-16 with a byte order mark"))
}
