//! Compiles a caller's `output_schema`, within limits that keep checking against it quick.

use jsonschema::{PatternOptions, Validator};
use percent_encoding::percent_decode_str;
use serde_json::Value;

const MAX_BYTES: usize = 32 * 1024;
/// With every reference written out. A few that name each other can stand for billions of parts.
const MAX_PARTS: usize = 50_000;
const MAX_DEPTH: usize = 100;

/// It fetches nothing, and its patterns run in linear time.
pub fn compile_schema(schema: &Value) -> Result<Validator, String> {
    if !schema.is_object() || schema.to_string().len() > MAX_BYTES {
        return Err(format!("must be a JSON Schema object of {MAX_BYTES} bytes at most"));
    }
    count_parts(schema, schema, 0, &mut 0)?;
    let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
    options.build(schema).map_err(|error| format!("is not a valid JSON Schema: {error}"))
}

fn count_parts(root: &Value, part: &Value, depth: usize, count: &mut usize) -> Result<(), String> {
    *count += 1;
    if *count > MAX_PARTS || depth > MAX_DEPTH {
        return Err(format!("may not refer to itself, or have over {MAX_PARTS} parts with each `$ref` written out"));
    }
    let mut descend = |inner| count_parts(root, inner, depth + 1, count);
    match part {
        Value::Array(items) => items.iter().try_for_each(descend),
        Value::Object(fields) => fields.iter().try_for_each(|(key, field)| match (key.as_str(), field.as_str()) {
            ("$ref", Some(reference)) => descend(referred_to(root, reference).ok_or_else(|| not_plain(key, field))?),
            ("$dynamicRef" | "$recursiveRef", Some(_)) => Err(not_plain(key, field)),
            ("$id", Some(_)) if depth > 0 => Err(not_plain(key, field)),
            _ => descend(field),
        }),
        _ => Ok(()),
    }
}

fn referred_to<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    root.pointer(&percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy())
}

fn not_plain(key: &str, value: &Value) -> String {
    format!(
        "must be self-contained, and refer to its parts only as in \"$ref\": \"#/$defs/name\", but has {key} {value}"
    )
}
