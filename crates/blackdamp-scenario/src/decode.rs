//! From a file's bytes to its text.

/// The text of a file in UTF-8, or in UTF-16 with its byte-order mark. `name` is only for the message.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String, String> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    match if damaged {
        text.find('\u{FFFD}')
    } else {
        text.find('\0')
    } {
        Some(at) => Err(format!(
            "cannot read {name}: line {} is not UTF-8 text; save the file as UTF-8",
            text[..at].matches('\n').count() + 1
        )),
        // A lone carriage return ends a line too, or the first comment would swallow the file.
        None if text.contains('\r') && !text.contains('\n') => Ok(text.replace('\r', "\n")),
        None => Ok(text.into_owned()),
    }
}
