//! Decodes the text of models, levels files and rows. It is UTF-8, unless a byte-order mark says
//! UTF-16. The mark is removed.

use std::borrow::Cow;
use std::io::Read;

pub use encoding_rs::Encoding;
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The text of a whole file, and whether all of it was valid. UTF-8 is not copied.
pub fn decode(file: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_garbled) = UTF_8.decode(file);
    (text, !is_garbled)
}

/// A stream as UTF-8. `encoding` holds if there is no mark. Bytes that are not valid UTF-8 pass
/// through, so that a column which is only copied stays as it is.
pub fn decode_stream(stream: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream)
}
