//! Filling a caller's `output_schema`, only ever from records.

use std::sync::LazyLock;

use jsonschema::Validator;
use regex::Regex;
use serde_json::{Map, Value, json};

use super::brief::Brief;
use super::chat::{self, Chat, Faults};
use super::reply::{PlannerError, Reply};
use crate::task::{self, ANSWER, Records, template};
use crate::text;
use crate::vault::Masker;

const PROMPT: &str = include_str!("prompts/shape.md");
/// Records are never cut to fit, since the output would then lack rows without saying so.
const MAX_RECORD_BYTES: usize = 100_000;

pub(super) async fn shape(
    chat: &dyn Chat,
    model: &str,
    goal: Option<&str>,
    schema: &Value,
    records: &Records,
    masker: &Masker,
) -> Reply<Value> {
    let validator = match compile(schema) {
        Ok(validator) => validator,
        Err(message) => return Reply::unasked(PlannerError::Invalid(message)),
    };
    let mut content = json!({"goal": goal, "schema": schema, "untrusted_records": records.values});
    masker.mask_json(&mut content);
    let read = &content["untrusted_records"];
    if read.to_string().len() > MAX_RECORD_BYTES {
        let too_large = |why| format!("{why} Records over {MAX_RECORD_BYTES} bytes are not sent to the LLM.");
        let result = shape_by_name(schema, records).map_err(|why| PlannerError::Invalid(too_large(why)));
        return Reply { result, call: task::ModelCall::default() };
    }
    let mut evidence = Evidence::default();
    evidence.add(read);
    evidence.add_constants(schema);
    let check = |reply: &Value| {
        let output = reply.get("output").ok_or_else(|| vec!["it must be {\"output\": …}".to_owned()])?;
        let mut faults = schema_faults(&validator, output);
        evidence.check(output, &mut faults);
        if faults.is_empty() { Ok(output.clone()) } else { Err(faults) }
    };
    chat::ask(chat, model, PROMPT, content.to_string().into(), check).await
}

/// The answer that ends a goal, with each text that is one `${name}` replaced by that record.
pub(super) fn checked_answer(written: &Value, brief: &Brief) -> Result<Value, Faults> {
    let (schema, mut evidence, mut faults) = (&brief.spec.definition.output_schema, Evidence::default(), Faults::new());
    let (shown, is_cut) = brief.records_shown();
    evidence.add(&shown);
    schema.iter().for_each(|schema| evidence.add_constants(schema));
    let mut output = written.clone();
    fill_in(&mut output, &brief.records, &evidence, is_cut, &mut faults);
    if let Some(schema) = schema {
        output = project(&output, schema);
        faults.extend(schema_faults(&compile(schema).map_err(|fault| vec![fault])?, &output));
    }
    if faults.is_empty() { Ok(output) } else { Err(faults) }
}

fn fill_in(value: &mut Value, records: &Records, evidence: &Evidence, is_cut: bool, faults: &mut Faults) {
    match value {
        Value::String(text) if let Some(name) = template::sole_name(text) => {
            match records.values.get(template::root(name)).and_then(|record| template::value_at(record, name)) {
                Some(record) => *value = record.clone(),
                None => faults.push(format!("there is no record `{name}`")),
            }
        }
        Value::Array(_) if is_cut => {
            faults.push("you were not shown every row, so make the list with a step and give its `${name}`".into())
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill_in(item, records, evidence, is_cut, faults)),
        Value::Object(fields) => {
            fields.values_mut().for_each(|field| fill_in(field, records, evidence, is_cut, faults))
        }
        literal => evidence.check(literal, faults),
    }
}

/// Each property takes the record of its name, and a schema for a list takes the only list that was read.
pub fn shape_by_name(schema: &Value, records: &Records) -> Result<Value, String> {
    let lists: Vec<_> = records.values.values().filter(|value| value.is_array()).collect();
    let output = match (&lists[..], records.values.get(ANSWER)) {
        (&[only], _) | (_, Some(only)) if schema["type"] == "array" => project(only, schema),
        _ => project(&records.values.clone().into(), schema),
    };
    let Some(fault) = schema_faults(&compile(schema)?, &output).into_iter().next() else { return Ok(output) };
    let names = records.values.keys().map(|name| format!("`{name}`")).reduce(|all, name| format!("{all}, {name}"));
    let names = text::clip(names.as_deref().unwrap_or("none"), 300);
    Err(format!(
        "The records ({names}) do not fit `output_schema` by name: {}",
        text::sentence(&text::clip(&fault, 300))
    ))
}

/// Keeps the properties that the schema lists, in its order. An optional one that is null is left out.
fn project(value: &Value, schema: &Value) -> Value {
    match (value, schema["properties"].as_object()) {
        (Value::Array(items), _) => items.iter().map(|item| project(item, &schema["items"])).collect(),
        (Value::Object(fields), Some(properties)) => {
            let required = |name: &str| schema["required"].as_array().is_some_and(|names| names.contains(&name.into()));
            let listed = properties.iter().filter_map(|(name, schema)| {
                let field = fields.get(name).filter(|field| !field.is_null() || required(name))?;
                Some((name.clone(), project(field, schema)))
            });
            let unlisted = fields.iter().filter(|(name, _)| required(name) && !properties.contains_key(*name));
            listed.chain(unlisted.map(|(name, field)| (name.clone(), field.clone()))).collect::<Map<_, _>>().into()
        }
        _ => value.clone(),
    }
}

fn compile(schema: &Value) -> Result<Validator, String> {
    task::compile_schema(schema).map_err(|fault| text::sentence(&format!("`output_schema` {fault}")))
}

fn schema_faults(validator: &Validator, output: &Value) -> Faults {
    validator.iter_errors(output).take(10).map(|error| format!("at output{}, {error}", error.instance_path())).collect()
}

/// The texts and numbers that an output may hold.
#[derive(Default)]
struct Evidence {
    texts: Vec<String>,
    numbers: Vec<f64>,
}

impl Evidence {
    fn add(&mut self, value: &Value) {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[0-9]+(?:[.,][0-9]+)*").expect("the pattern is valid"));
        match value {
            Value::String(string) => {
                for digits in NUMBER.find_iter(string).map(|found| found.as_str()) {
                    let readings = [digits.replace(',', ""), digits.replace('.', "").replace(',', ".")];
                    // A mark is a thousands separator only before three digits.
                    let grouped = |mark| digits.split(mark).skip(1).all(|group: &str| group.len() >= 3);
                    let sound = readings.iter().zip([',', '.']).filter(|(_, mark)| grouped(*mark));
                    self.numbers.extend(sound.filter_map(|(reading, _)| reading.parse::<f64>().ok()));
                }
                self.texts.push(string.clone());
            }
            Value::Number(number) => {
                self.numbers.extend(number.as_f64().map(f64::abs));
                self.texts.push(number.to_string());
            }
            Value::Array(items) => {
                self.numbers.push(items.len() as f64);
                items.iter().for_each(|item| self.add(item));
            }
            Value::Object(fields) => fields.values().for_each(|field| self.add(field)),
            _ => {}
        }
    }

    /// The caller's own words: a record that says "£4" may fill a currency that must be "GBP" or "EUR".
    fn add_constants(&mut self, schema: &Value) {
        match schema {
            Value::Array(items) => items.iter().for_each(|item| self.add_constants(item)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| match field {
                Value::Array(members) if key == "enum" => members.iter().for_each(|member| self.add(member)),
                _ if key == "const" => self.add(field),
                _ => self.add_constants(field),
            }),
            _ => {}
        }
    }

    fn check(&self, value: &Value, faults: &mut Faults) {
        let known = match value {
            _ if faults.len() >= 10 => true,
            Value::String(string) => {
                string.is_empty()
                    || self.texts.contains(string)
                    || self.texts.iter().any(|read| text::contains_words(read, string))
            }
            Value::Number(number) => number.as_f64().is_some_and(|number| self.numbers.contains(&number.abs())),
            Value::Array(items) => return items.iter().for_each(|item| self.check(item, faults)),
            Value::Object(fields) => return fields.values().for_each(|field| self.check(field, faults)),
            Value::Null | Value::Bool(_) => true,
        };
        if !known {
            faults.push(format!("{value} is not in the records"));
        }
    }
}
