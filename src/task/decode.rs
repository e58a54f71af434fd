//! Turns JSON into a type, or into errors that say where and why.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_path_to_error::Segment;
use url::Url;
use utoipa::ToSchema;

use super::strict::Strict;

/// The longest string in a request, in characters.
const MAX_TEXT_CHARS: usize = 20_000;
/// Keys are repeated in pointers, so they are held shorter.
const MAX_KEY_BYTES: usize = 1000;
/// How deeply the arrays and objects of a request may nest.
const MAX_JSON_DEPTH: usize = 48;
const MAX_URL_BYTES: usize = 8192;
/// The most errors that are reported at once.
const MAX_ERRORS: usize = 20;

/// One thing that is wrong with a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FieldError {
    /// A JSON pointer into the request.
    #[schema(example = "/steps/1")]
    pub pointer: String,
    #[schema(example = "unknown name `clik`; did you mean `click`?")]
    pub message: String,
}

impl FieldError {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into() }
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.pointer.as_str() {
            "" => formatter.write_str(&self.message),
            pointer => write!(formatter, "{pointer}: {}", self.message),
        }
    }
}

/// Reads a request's body. No message repeats a field's text, which may be a secret.
pub fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, Vec<FieldError>> {
    serde_path_to_error::deserialize(Strict(value)).map_err(|error| {
        let pointer = error.path().iter().fold(String::new(), |pointer, segment| match segment {
            Segment::Seq { index } => child(&pointer, index),
            Segment::Map { key } | Segment::Enum { variant: key } => child(&pointer, key),
            Segment::Unknown => pointer,
        });
        vec![explain(pointer, &error.inner().to_string())]
    })
}

/// The pointer to a member of what `pointer` names.
pub fn child(pointer: &str, member: impl fmt::Display) -> String {
    format!("{pointer}/{}", member.to_string().replace('~', "~0").replace('/', "~1"))
}

/// Rewords serde's messages, which speak of Rust's types, for a client.
fn explain(pointer: String, message: &str) -> FieldError {
    if let Some(name) = message.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
        return FieldError::new(child(&pointer, name), format!("`{name}` is required"));
    }
    let field = message.strip_prefix("unknown field `");
    if let Some(rest) = field.or(message.strip_prefix("unknown variant `")) {
        let (name, valid) = rest.rsplit_once("`, expected ").or(rest.rsplit_once("`, there ")).unwrap_or((rest, ""));
        let valid: Vec<&str> = valid.split('`').skip(1).step_by(2).collect();
        let inside = field.is_some() && !pointer.ends_with(&child("", name));
        return FieldError::new(if inside { child(&pointer, name) } else { pointer }, unknown(name, &valid));
    }
    if message.starts_with("invalid length") && message.ends_with("in map") {
        return FieldError::new(pointer, "expected exactly one key");
    }
    if let Some((_, expected)) = message.rsplit_once(", expected ").filter(|_| message.starts_with("invalid ")) {
        let expected = match expected {
            "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is neither negative nor huge",
            "f64" => "a number",
            "a sequence" => "a list",
            "a map" => "an object",
            "enum" | "string or map" => "a string",
            other if other.contains("struct ") || other.contains("enum ") => "an object",
            other => other,
        };
        return FieldError::new(pointer, format!("expected {expected}"));
    }
    // The URL parser quotes what it was given, and a proxy's address holds a password.
    FieldError::new(pointer, message.split(": \"").next().unwrap_or(message))
}

/// Says that `name` is none of `valid`, and which of them is nearest.
pub(super) fn unknown(name: &str, valid: &[&str]) -> String {
    let name: String = name.chars().take(64).collect();
    let likeness = |other: &&&str| (strsim::jaro_winkler(&name.to_lowercase(), other) * 1000.0) as u32;
    let all = valid.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    match valid.iter().max_by_key(likeness) {
        Some(nearest) if likeness(&nearest) >= 750 => format!("unknown name `{name}`; did you mean `{nearest}`?"),
        Some(_) => format!("unknown name `{name}`; expected one of {all}"),
        None => format!("unknown name `{name}`; nothing is expected here"),
    }
}

/// Gathers what is wrong, so that a client can mend it all at once.
#[derive(Default)]
pub struct Faults(Vec<FieldError>);

impl Faults {
    pub fn add(&mut self, pointer: &str, message: impl Into<String>) {
        if self.0.len() < MAX_ERRORS {
            self.0.push(FieldError::new(pointer, message));
        }
    }

    pub fn require(&mut self, holds: bool, pointer: &str, message: impl Into<String>) {
        if !holds {
            self.add(pointer, message);
        }
    }

    pub fn range<T: PartialOrd + fmt::Display>(&mut self, pointer: &str, value: T, least: T, most: T) {
        self.require(least <= value && value <= most, pointer, format!("must be from {least} to {most}"));
    }

    pub fn count(&mut self, pointer: &str, count: usize, least: usize, most: usize) {
        self.require(count >= least, pointer, "must not be empty");
        self.require(count <= most, pointer, format!("may hold at most {most} entries"));
    }

    /// A name for `${name}`.
    pub fn name(&mut self, pointer: &str, name: &str) {
        let plain = !name.contains(['.', '$', '{', '}']) && !name.contains(char::is_control) && name.trim() == name;
        let rule = "a name has 1 to 64 characters, none of `.${}`, and no space at either end";
        self.require(plain && (1..=64).contains(&name.chars().count()), pointer, rule);
    }

    pub fn web_address(&mut self, pointer: &str, url: &Url) {
        self.require(matches!(url.scheme(), "http" | "https"), pointer, "must be an http or https address");
        self.require(url.as_str().len() <= MAX_URL_BYTES, pointer, format!("may take {MAX_URL_BYTES} bytes at most"));
    }

    /// The limits that hold for every part of a request, whatever it means.
    fn sizes(&mut self, pointer: &mut String, value: &Value, depth: usize) {
        // The pointer grows and shrinks in place: copying a long key for each of its members would be quadratic.
        let mut visit = |faults: &mut Self, step: String, member: &Value| {
            let length = pointer.len();
            pointer.push_str(&step);
            faults.sizes(pointer, member, depth + 1);
            pointer.truncate(length);
        };
        match value {
            _ if depth > MAX_JSON_DEPTH => self.add(pointer, format!("nests more than {MAX_JSON_DEPTH} deep")),
            Value::String(text) => self.text(pointer, text),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| visit(self, child("", index), item))
            }
            Value::Object(fields) if fields.keys().any(|key| key.contains('\0') || key.len() > MAX_KEY_BYTES) => {
                self.add(
                    pointer,
                    format!("a key may take {MAX_KEY_BYTES} bytes at most, and must not hold a NUL character"),
                );
            }
            Value::Object(fields) => fields.iter().for_each(|(key, field)| visit(self, child("", key), field)),
            _ => {}
        }
    }

    pub fn text(&mut self, pointer: &str, text: &str) {
        if text.chars().count() > MAX_TEXT_CHARS {
            self.add(pointer, format!("may hold at most {MAX_TEXT_CHARS} characters"));
        }
        self.require(!text.contains('\0'), pointer, "must not hold a NUL character");
    }

    pub fn finish<T>(self, value: T) -> Result<T, Vec<FieldError>> {
        if self.0.is_empty() { Ok(value) } else { Err(self.0) }
    }
}

/// Like `decode`, for a body whose every string and nesting must be within the limits.
pub fn decode_bounded<T: DeserializeOwned>(value: &Value) -> Result<T, Vec<FieldError>> {
    let mut faults = Faults::default();
    faults.sizes(&mut String::new(), value, 0);
    faults.finish(())?;
    decode(value)
}
