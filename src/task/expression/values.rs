//! Values on their way in and out of an expression, and as numbers and texts inside it.

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value};
use rust_decimal::Decimal;
use serde_json::Value as Json;

/// A record that wraps itself in each round of a loop must not outgrow the stack.
const MAX_DEPTH: usize = 32;
/// How much of a value a message quotes.
const QUOTED: usize = 60;

pub fn fault(why: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidOperation, why.into())
}

pub fn defined(value: &Value) -> Result<&Value, Error> {
    if value.is_undefined() { Err(ErrorKind::UndefinedError.into()) } else { Ok(value) }
}

/// How a message names it.
pub fn shown(value: &Value) -> String {
    match value.kind() {
        ValueKind::String => format!("\"{}\"", crate::text::clip(&value.to_string(), QUOTED)),
        ValueKind::None => "a blank".into(),
        ValueKind::Seq | ValueKind::Iterable => "a list".into(),
        ValueKind::Map => "a row".into(),
        _ => value.to_string(),
    }
}

fn parse(text: &str) -> Option<Decimal> {
    let is_plain =
        text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) && !text.contains('_');
    text.parse().or_else(|_| Decimal::from_scientific(text)).ok().filter(|_| is_plain)
}

/// Whether a text is a plain number, as an input that keeps its spelling (`10.50`) is.
pub fn is_number(text: &str) -> bool {
    parse(text).is_some()
}

/// A number, or text that is a plain one.
pub fn as_number(value: &Value) -> Option<Decimal> {
    matches!(value.kind(), ValueKind::Number | ValueKind::String).then(|| parse(&value.to_string())).flatten()
}

pub fn number(value: &Value) -> Result<Decimal, Error> {
    as_number(defined(value)?).ok_or_else(|| fault(format!("{} is no number", shown(value))))
}

/// `None` is the result of a sum that has none.
pub fn from_number(number: Option<Decimal>) -> Result<Value, Error> {
    let text = number.ok_or_else(|| fault("it divides by zero, or a number is too large"))?.normalize().to_string();
    let float = || text.parse::<f64>().map(Value::from).map_err(|error| fault(error.to_string()));
    text.parse::<i128>().map(Value::from).or_else(|_| float())
}

/// A blank is empty. A list has no one text, so it must be joined.
pub fn text(value: &Value) -> Result<String, Error> {
    match defined(value)?.kind() {
        ValueKind::None => Ok(String::new()),
        ValueKind::Bool => Ok(value.is_true().to_string()),
        ValueKind::Number | ValueKind::String => Ok(value.to_string()),
        _ => Err(fault(format!("{} is no text", shown(value)))),
    }
}

pub fn from_json(json: &Json, size: &mut usize) -> Value {
    *size += 1 + json.as_str().map_or(0, str::len);
    match json {
        Json::Null => Value::from(()),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number.as_i128().map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(|item| from_json(item, size)).collect::<Vec<_>>().into(),
        Json::Object(fields) => {
            Value::from_pairs(fields.iter().map(|(key, field)| (key.as_str(), from_json(field, size))))
        }
    }
}

pub fn to_json(value: &Value, depth: usize) -> Result<Json, Error> {
    Ok(match defined(value)?.kind() {
        _ if depth > MAX_DEPTH => return Err(fault(format!("its result nests more than {MAX_DEPTH} deep"))),
        ValueKind::None => Json::Null,
        ValueKind::Bool => value.is_true().into(),
        // Twenty digits stay whole as text.
        ValueKind::Number if value.is_integer() => value.as_i64().map_or_else(|| value.to_string().into(), Json::from),
        ValueKind::Number => f64::try_from(value.clone())?.into(),
        ValueKind::Map => {
            let field = |key: Value| Ok((text(&key)?, to_json(&value.get_item(&key)?, depth + 1)?));
            Json::Object(value.try_iter()?.map(field).collect::<Result<_, Error>>()?)
        }
        ValueKind::Seq | ValueKind::Iterable => {
            Json::Array(value.try_iter()?.map(|item| to_json(&item, depth + 1)).collect::<Result<_, _>>()?)
        }
        _ => text(value)?.into(),
    })
}
