//! The step language in a few lines, for a model. It is written from the steps' own types, so it cannot fall behind.

use serde_json::{Map, Value, json};
use utoipa::{PartialSchema, ToSchema};

use super::{Action, Condition, Target};

/// Only a task's caller may write these.
const CALLERS_OWN: [&str; 2] = ["css", "test_id"];
/// Types that have a line of their own.
const NAMED: [&str; 3] = ["Step", "Target", "Condition"];

pub fn step_reference() -> String {
    let mut named = Vec::new();
    Action::schemas(&mut named);
    Condition::schemas(&mut named);
    Target::schemas(&mut named);
    let all: Map<_, _> = named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    let lines = |choice: &Value| -> String {
        let line = |one: &Value| format!("- {} {}\n", shape(one, &all), notes(one, &all).join(" "));
        choice["oneOf"].as_array().into_iter().flatten().map(line).collect()
    };
    let target = &all["TargetFields"];
    format!(
        "A STEP is one of these. A key with ? may be left out.\n{}\nA TARGET is a control's name as a string, or {}. {}\n\n\
         A CONDITION is words for a judge to decide, or one of:\n{}",
        lines(&json!(Action::schema())),
        shape(target, &all),
        notes(target, &all).join(" "),
        lines(&all["ComputedCondition"]),
    )
}

fn referred(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten().filter(|(key, _)| !CALLERS_OWN.contains(&key.as_str()))
}

fn shape(schema: &Value, all: &Map<String, Value>) -> String {
    let kind = schema["type"].as_str().or(schema["type"][0].as_str());
    match (referred(schema), schema["oneOf"].as_array(), schema["enum"].as_array(), kind) {
        (Some(name), ..) if NAMED.contains(&name) => name.to_uppercase(),
        (Some(name), ..) => shape(&all[name], all),
        (_, Some(choices), ..) => {
            Vec::from_iter(choices.iter().filter(|one| one["type"] != "null").map(|one| shape(one, all))).join(" or ")
        }
        (_, _, Some(words), _) => Vec::from_iter(words.iter().map(Value::to_string)).join("|"),
        (.., Some("array")) => format!("[{}]", shape(&schema["items"], all)),
        (.., Some("object")) if schema["additionalProperties"].is_object() => {
            format!("{{name: {}}}", shape(&schema["additionalProperties"], all))
        }
        (.., Some("object")) => {
            let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()));
            let field = |(key, field): (&String, _)| {
                format!("\"{key}\"{}: {}", if is_required(key) { "" } else { "?" }, shape(field, all))
            };
            format!("{{{}}}", Vec::from_iter(fields(schema).map(field)).join(", "))
        }
        (.., Some("integer" | "number")) => "number".into(),
        (.., Some("boolean")) => "boolean".into(),
        _ => "text".into(),
    }
}

/// What the schema and its fields say of themselves.
fn notes(schema: &Value, all: &Map<String, Value>) -> Vec<String> {
    let said = |schema: &Value| schema["description"].as_str().map(|words| words.replace('\n', " "));
    let mut found = Vec::from_iter(said(schema));
    for (key, field) in fields(schema) {
        match referred(field).filter(|name| !NAMED.contains(name)).map(|name| &all[name]) {
            Some(payload) if fields(schema).count() == 1 => {
                found.extend(notes(payload, all).into_iter().skip(found.len()))
            }
            _ => found
                .extend(said(field).filter(|words| !found.contains(words)).map(|words| format!("`{key}`: {words}"))),
        }
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_has_every_step_and_nothing_that_a_model_may_not_write() {
        let reference = super::step_reference();
        for part in
            [r#"{"click": TARGET}"#, r#""filter"?: text"#, r#"{"expr": text}"#, r#""catch"?: [STEP]"#, "Appends a row"]
        {
            assert!(reference.contains(part), "{part} is not in {reference}");
        }
        assert!(
            ["\"css\"", "test_id", "\"allow\""].iter().all(|key| !reference.contains(key)) && reference.len() < 9000
        );
    }
}
