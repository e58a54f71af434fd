//! Ids such as `task_…`, which sort by age and cannot be guessed.

use data_encoding::BASE32HEX_NOPAD;

const LENGTH: usize = 26;

/// Seven bytes of microseconds, then nine random ones.
pub fn new_id(prefix: &str) -> String {
    let mut bytes: [u8; 16] = rand::random();
    bytes[..7].copy_from_slice(&jiff::Timestamp::now().as_microsecond().to_be_bytes()[1..]);
    format!("{prefix}_{}", BASE32HEX_NOPAD.encode(&bytes).to_ascii_lowercase())
}

/// Whether `text` has the shape of an id with that prefix.
pub fn is_id(prefix: &str, text: &str) -> bool {
    let body = text.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('_'));
    body.is_some_and(|body| body.len() == LENGTH && body.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'v')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_recognised_only_with_its_own_prefix() {
        let id = new_id("task");
        assert!(is_id("task", &id));
        assert!(!is_id("file", &id));
        assert!(!is_id("task", &format!("{id}\0")));
    }
}
