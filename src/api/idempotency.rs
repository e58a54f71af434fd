//! Makes a repeated request give what the first one made.

use axum::http::HeaderMap;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::problem::{Problem, Result};
use crate::store::tasks::Once;

const MAX_KEY_BYTES: usize = 255;

pub fn key_in(headers: &HeaderMap) -> Result<Option<&str>> {
    headers.get("idempotency-key").map(|key| key.to_str().map_err(|_| unfit_key())).transpose()
}

pub fn once<'a>(key: Option<&'a str>, body: &Value) -> Result<Once<'a>> {
    let Some(key) = key else { return Ok(None) };
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) || !key.is_ascii() {
        return Err(unfit_key());
    }
    // Some clients do not keep the order of a body's keys from one attempt to the next.
    let mut body = body.clone();
    body.sort_all_objects();
    Ok(Some((key, Sha256::digest(body.to_string()).into())))
}

fn unfit_key() -> Problem {
    Problem::bad_parameter(format!("An idempotency key must be 1 to {MAX_KEY_BYTES} ASCII characters."))
}
