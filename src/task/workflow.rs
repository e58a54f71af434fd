//! A saved definition, and how a run of it becomes an ordinary task.

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::check_steps::defined_names;
use super::decode::{Faults, FieldError, child, decode_bounded, unknown};
use super::invocation::MAX_INPUTS;
use super::parameter::{Parameter, ParameterKind};
use super::{BrowserSettings, Limits, Options, Policy, Step, TaskSpec, template};

/// A run's own are laid over the workflow's, key by key.
const SETTINGS: [&str; 4] = ["policy", "limits", "browser", "options"];
/// A run cannot change these.
const WORK: [&str; 4] = ["url", "goal", "steps", "output_schema"];

/// The parts that a workflow and a task both have.
fn shared_parts(body: &Value) -> Map<String, Value> {
    WORK.into_iter().chain(SETTINGS).filter_map(|key| Some((key.to_owned(), body.get(key)?.clone()))).collect()
}

// Its parts stay JSON, so that they are given back as they were written.
/// What to do, and what each run must be told.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(examples(json!({
    "url": "https://shop.example/search?q=${item}", "parameters": {"item": {"type": "text"}},
    "steps": [{"read": {"what": "Price", "into": "price", "as": "number"}}]
})))]
pub struct WorkflowDefinition {
    /// When saving: the task whose settings and `/steps` give whatever is not given here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub parameters: IndexMap<String, Parameter>,
    /// The first page. It may hold `${parameters}`.
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<Step>>)]
    pub steps: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Policy>)]
    pub policy: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Limits>)]
    pub limits: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<BrowserSettings>)]
    pub browser: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Options>)]
    pub options: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
}

/// One version of a workflow.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Workflow {
    pub name: String,
    /// From 1.
    pub version: i32,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    #[serde(flatten)]
    pub definition: WorkflowDefinition,
}

/// The name in `name` or `name@3`, and the version if it has one.
pub fn split_version(reference: &str) -> (&str, Option<i32>) {
    let pinned = reference.split_once('@').and_then(|(name, version)| Some((name, Some(version.parse().ok()?))));
    pinned.unwrap_or((reference, None))
}

impl WorkflowDefinition {
    /// Reads and checks one. It also gives the task that it would be with any values.
    pub fn parse(body: &Value) -> Result<(Self, TaskSpec), Vec<FieldError>> {
        let (definition, mut faults): (Self, _) = (decode_bounded(body)?, Faults::default());
        faults.count("/parameters", definition.parameters.len(), 0, MAX_INPUTS);
        for (name, parameter) in &definition.parameters {
            let pointer = child("/parameters", name);
            faults.name(&pointer, name);
            parameter.check_default().unwrap_or_else(|rule| faults.add(&child(&pointer, "default"), rule));
        }
        faults.finish(())?;
        let sample = TaskSpec::parse(&definition.bind(&definition.sample_run())?)?;
        Ok((definition, sample))
    }

    fn sample_run(&self) -> Value {
        let mut run = json!({"inputs": {}, "secrets": {}});
        let leads_url = |name: &str| self.url.starts_with("${") && template::names(&self.url).next() == Some(name);
        for (name, Parameter { kind, .. }) in &self.parameters {
            let section = if *kind == ParameterKind::Secret { "secrets" } else { "inputs" };
            run[section][name] = if leads_url(name) { json!("https://site.example") } else { kind.sample() };
        }
        run
    }

    /// The body of the task that a run stands for, once its values have been checked against the parameters.
    pub fn bind(&self, run: &Value) -> Result<Value, Vec<FieldError>> {
        let (mut task, mut faults) = (shared_parts(&json!(self)), Faults::default());
        for (key, given) in run.as_object().into_iter().flatten().filter(|(_, given)| !given.is_null()) {
            match (task.get_mut(key), given) {
                _ if WORK.contains(&key.as_str()) => faults.add(&child("", key), "comes from the workflow"),
                (Some(Value::Object(settings)), Value::Object(changes)) => settings.extend(changes.clone()),
                _ => drop(task.insert(key.clone(), given.clone())),
            }
        }
        task.shift_remove("workflow");
        faults.finish(())?;
        let Values { inputs, secrets, url } = self.values(&run["inputs"], &run["secrets"])?;
        task.extend([("url".into(), url.into()), ("inputs".into(), inputs.into()), ("secrets".into(), secrets.into())]);
        Ok(task.into())
    }

    /// Checks a run's values, and adds the defaults.
    pub(super) fn values(&self, inputs: &Value, secrets: &Value) -> Result<Values, Vec<FieldError>> {
        let (mut values, mut faults) = (Values::default(), Faults::default());
        for (pointer, given, are_secret) in [("/inputs", inputs, false), ("/secrets", secrets, true)] {
            faults.require(given.is_object() || given.is_null(), pointer, "expected an object");
            for (name, value) in given.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
                let taken = match self.parameters.get(name).map(|parameter| parameter.kind) {
                    None => Err(unknown(name, &Vec::from_iter(self.parameters.keys().map(String::as_str)))),
                    Some(ParameterKind::Secret) if are_secret => Ok((&mut values.secrets, value.clone())),
                    Some(_) if are_secret => Err("is no secret, so it goes under `inputs`".into()),
                    Some(kind) => kind.take(value).map(|value| (&mut values.inputs, value)).map_err(String::from),
                };
                match taken {
                    Ok((section, value)) => drop(section.insert(name.clone(), value)),
                    Err(why) => faults.add(&child(pointer, name), why),
                }
            }
        }
        for (name, Parameter { kind, default, .. }) in &self.parameters {
            let (pointer, section) = match kind {
                ParameterKind::Secret => ("/secrets", &mut values.secrets),
                _ => ("/inputs", &mut values.inputs),
            };
            match default {
                _ if !inputs[name].is_null() || !secrets[name].is_null() => {}
                Some(default) => drop(section.insert(name.clone(), kind.take(default).unwrap_or(default.clone()))),
                None => faults.add(&child(pointer, name), format!("`{name}` is required")),
            }
        }
        faults.finish(())?;
        let input = |name: &str| template::text_at(values.inputs.get(template::root(name))?, name);
        let no_input = |name| vec![FieldError::new("/url", format!("`{name}` is no parameter, or is a secret"))];
        values.url = template::expand_address(&self.url, input).map_err(no_input)?;
        Ok(values)
    }

    /// What a task did, as the body of a workflow. `request` is its shown request, and `steps` its `/steps`.
    pub fn from_task(request: &Value, steps: &Value) -> Value {
        let mut body = Value::from(shared_parts(request));
        body["steps"] = steps.clone();
        // These were for writing it.
        for (section, key) in [("options", "keep_open"), ("policy", "failure")] {
            body.get_mut(section).and_then(Value::as_object_mut).map(|settings| settings.shift_remove(key));
        }
        let members = |section: &str| request[section].as_object().into_iter().flatten();
        let mut kinds: IndexMap<String, _> =
            members("inputs").map(|(name, value)| (name.clone(), ParameterKind::of(value))).collect();
        // What is typed, and was neither given nor read, is a secret or was asked for.
        let steps: Vec<Step> = Vec::deserialize(steps).unwrap_or_default();
        let nested: Vec<&Step> = steps.iter().flat_map(Step::with_nested).collect();
        let open = open_names(&steps);
        for name in members("secrets").map(|(name, _)| name.clone()).chain(open) {
            let is_shown = |step: &&Step| {
                let mut action = step.action.clone();
                let mut texts = action.texts_mut().into_iter().filter(|(used, _)| *used != template::TextUse::Typed);
                texts.any(|(_, text)| template::names(text).any(|used| used == name))
            };
            let is_text = request["secrets"].get(&name).is_none() && nested.iter().any(is_shown);
            kinds.entry(name).or_insert(if is_text { ParameterKind::Text } else { ParameterKind::Secret });
        }
        kinds.retain(|name, _| !is_defined_by(&steps, name));
        body["parameters"] = kinds.into_iter().map(|(name, kind)| (name, json!({"type": kind}))).collect();
        for (name, secret) in members("secrets").filter(|(_, secret)| secret["stored"].is_string()) {
            body["parameters"][name]["default"] = json!({"stored": secret["stored"]});
        }
        body
    }

    /// Divides what a file holds into the body of a workflow and a run of it. If it declares no parameters, they are
    /// its inputs and secrets, and as text the other names that it uses.
    pub fn split(file: &Value) -> (Value, Value) {
        let is_defining =
            |key: &str| WORK.into_iter().chain(SETTINGS).chain(["description", "parameters"]).any(|own| own == key);
        let fields = file.as_object().cloned().unwrap_or_default();
        let (mut body, run): (Map<_, _>, Map<_, _>) = fields.into_iter().partition(|(key, _)| is_defining(key));
        let members = |section: &str| file[section].as_object().into_iter().flatten();
        let mut used = open_names(&Vec::deserialize(&file["steps"]).unwrap_or_default());
        let texts = ["url", "goal"].into_iter().filter_map(|key| file[key].as_str());
        used.extend(
            texts
                .flat_map(template::names)
                .map(template::root)
                .filter(|name| *name != template::TODAY)
                .map(String::from),
        );
        let kinds = used.into_iter().map(|name| (name, ParameterKind::Text));
        let kinds = kinds.chain(members("inputs").map(|(name, value)| (name.clone(), ParameterKind::of(value))));
        let kinds = kinds.chain(members("secrets").map(|(name, _)| (name.clone(), ParameterKind::Secret)));
        body.entry("parameters").or_insert_with(|| kinds.map(|(name, kind)| (name, json!({"type": kind}))).collect());
        (body.into(), run.into())
    }
}

/// Whether the steps give the name a value themselves.
fn is_defined_by(steps: &[Step], name: &str) -> bool {
    let defines = |Step { action, .. }: &Step| {
        action.record_names().contains(&name)
            || action.branches().iter().any(|(key, _)| action.member(key) == Some(name))
    };
    [template::LOOP, template::TODAY].contains(&name) || steps.iter().flat_map(Step::with_nested).any(defines)
}

/// The names that the steps use and must be given.
fn open_names(steps: &[Step]) -> Vec<String> {
    let mut open =
        Vec::from_iter(defined_names(steps).into_iter().flatten().filter(|name| !is_defined_by(steps, name)));
    open.sort();
    open
}

/// What one run has for its parameters.
#[derive(Default)]
pub(super) struct Values {
    pub inputs: Map<String, Value>,
    pub secrets: Map<String, Value>,
    pub url: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition() -> WorkflowDefinition {
        let body = json!({
            "url": "https://shop.example/find?q=${item}", "policy": {"payment": "stop"}, "steps": [{"enter": {"PIN": "${pin}"}}],
            "parameters": {"item": {"type": "text"}, "most": {"type": "number", "default": "10.50"}, "pin": {"type": "secret", "default": {"stored": "pin"}}},
        });
        WorkflowDefinition::parse(&body).unwrap().0
    }

    #[test]
    fn a_run_gets_the_defaults_and_its_values_stay_in_their_part_of_the_address() {
        let task = definition()
            .bind(&json!({"workflow": "find", "inputs": {"item": "a&b=#c"}, "policy": {"failure": "ask"}}))
            .unwrap();
        assert_eq!(task["url"], "https://shop.example/find?q=a%26b%3D%23c");
        assert_eq!(task["inputs"], json!({"item": "a&b=#c", "most": "10.50"}));
        assert_eq!(task["secrets"], json!({"pin": {"stored": "pin"}}));
        assert_eq!(task["policy"], json!({"payment": "stop", "failure": "ask"}));
    }

    #[test]
    fn each_missing_unknown_or_mistyped_value_is_pointed_at() {
        let faults = definition().bind(&json!({"inputs": {"itme": "a", "most": "ten", "pin": "1"}})).unwrap_err();
        let pointers: Vec<_> = faults.iter().map(|fault| fault.pointer.as_str()).collect();
        assert_eq!(pointers, ["/inputs/itme", "/inputs/most", "/inputs/pin", "/inputs/item"]);
        assert_eq!(definition().bind(&json!({"steps": []})).unwrap_err()[0].pointer, "/steps");
    }

    #[test]
    fn a_task_gives_its_inputs_and_secrets_as_parameters() {
        let request =
            json!({"url": "https://shop.example/", "inputs": {"day": "2027-03-14"}, "options": {"keep_open": true}});
        let steps =
            json!([{"read": {"what": "Code", "into": "code"}}, {"enter": {"A": "${day} ${code}", "B": "${password}"}}]);
        let body = WorkflowDefinition::from_task(&request, &steps);
        assert_eq!(body["parameters"], json!({"day": {"type": "date"}, "password": {"type": "secret"}}));
        assert!(!WorkflowDefinition::parse(&body).unwrap().1.definition.options.keep_open);
    }
}
