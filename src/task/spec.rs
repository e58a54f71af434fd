//! What a client asks for.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::Url;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::check_steps::{defined_names, validate_action, validate_steps};
use super::decode::{Faults, FieldError, decode_bounded};
use super::definition::Definition;
use super::invocation::Invocation;
use super::output_schema::compile_schema;
use super::plain;
use super::secret::Secret;
use super::settings::{BrowserSettings, GivenLimits, Limits, Options, Policy};
use super::steps::{Author, Step, Validator};

/// A task to run. On the wire and in the store, the fields of both halves stand side by side.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Flat", into = "Flat")]
pub struct TaskSpec {
    pub definition: Definition,
    pub invocation: Invocation,
}

impl TaskSpec {
    /// Reads and checks the body of a new task.
    pub fn parse(body: &Value) -> Result<Self, Vec<FieldError>> {
        let spec: Self = decode_bounded(body)?;
        let (definition, mut faults) = (&spec.definition, Faults::default());
        faults.web_address("/url", &definition.url);
        spec.validate_work(&mut faults);
        spec.invocation.validate(&mut faults);
        definition.policy.validate(&mut faults);
        definition.limits.or_defaults().validate(&mut faults);
        definition.browser.validate(&mut faults);
        if let Some(Err(message)) = definition.output_schema.as_ref().map(compile_schema) {
            faults.add("/output_schema", message);
        }
        faults.finish(spec)
    }

    fn validate_work(&self, faults: &mut Faults) {
        let Definition { goal, steps, options, .. } = &self.definition;
        if let Some(goal) = goal {
            faults.require(goal.contains(char::is_alphanumeric), "/goal", "must say what to get done");
        }
        let mut check = self.validator(Author::Caller, faults);
        match (steps, goal) {
            (Some(steps), _) => {
                check.faults.require(options.keep_open || !steps.is_empty(), "/steps", "must not be empty");
                check.defined = defined_names(steps);
                validate_steps(&mut check, "/steps", steps);
            }
            (None, Some(goal)) => {
                plain::goal(goal).iter().flatten().for_each(|action| validate_action(&mut check, "/goal", action));
            }
            (None, None) => faults.require(options.keep_open, "", "a task needs `goal` or `steps`"),
        }
    }

    fn validator<'a>(&'a self, author: Author<'a>, faults: &'a mut Faults) -> Validator<'a> {
        let Invocation { inputs, secrets, .. } = &self.invocation;
        Validator { author, url: &self.definition.url, inputs, secrets, bound: Vec::new(), defined: None, faults }
    }

    /// Checks the steps of a `run` answer.
    pub fn check_later_steps(&self, steps: &[Step]) -> Result<(), Vec<FieldError>> {
        let mut faults = Faults::default();
        faults.require(!steps.is_empty(), "/steps", "must not be empty");
        validate_steps(&mut self.validator(Author::Caller, &mut faults), "/steps", steps);
        faults.finish(())
    }
}

/// Reads and checks a list of steps that a model wrote for `spec`. Pointers are into that list.
pub fn parse_steps(list: &Value, spec: &TaskSpec) -> Result<Vec<Step>, Vec<FieldError>> {
    let (steps, mut faults): (Vec<Step>, _) = (decode_bounded(list)?, Faults::default());
    let task_text = &json!([spec.definition.goal, spec.invocation.inputs, spec.definition.steps]).to_string();
    let author = Author::Model { is_own_site: &|host| spec.definition.is_own_site(host), task_text };
    faults.require(!steps.is_empty(), "", "must not be empty");
    validate_steps(&mut spec.validator(author, &mut faults), "", &steps);
    faults.finish(steps)
}

// Not `#[serde(flatten)]`, which can neither refuse an unknown field nor say where an error is.
/// A task to run. It needs `url` and one of `goal` or `steps`, or else `workflow`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "url": "https://shop.example",
    "steps": [{"enter": {"Search": "${item}"}}, {"press": "Enter"}, {"read": {"what": "Price", "into": "price"}}],
    "inputs": {"item": "oat milk"}
})))]
struct Flat {
    /// A saved workflow to run, as `name` or `name@3`. It gives `url`, `goal`, `steps` and `output_schema`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// What lists call the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The first page, over http or https.
    #[schema(required = false)]
    pub url: Url,
    /// What to get done, in words.
    pub goal: Option<String>,
    /// Steps to run in order. With these, `goal` only gives models context.
    pub steps: Option<Vec<Step>>,
    /// Values for `${name}`.
    #[serde(default)]
    pub inputs: Map<String, Value>,
    /// Values for `${name}` that may only be typed, and that never appear in any output.
    #[serde(default)]
    pub secrets: IndexMap<String, Secret>,
    #[serde(default)]
    pub policy: Policy,
    #[serde(default)]
    #[schema(value_type = Limits)]
    pub limits: GivenLimits,
    #[serde(default)]
    pub browser: BrowserSettings,
    #[serde(default)]
    pub options: Options,
    /// The saved login to start from and to update.
    pub profile: Option<String>,
    /// A JSON Schema for `output`, which is filled only from records.
    pub output_schema: Option<Value>,
    /// Called when the task pauses or ends.
    pub webhook_url: Option<Url>,
    /// Returned with the task, and otherwise unused.
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

impl From<Flat> for TaskSpec {
    fn from(flat: Flat) -> Self {
        let Flat { url, goal, steps, policy, limits, browser, options, output_schema, .. } = flat;
        let Flat { name, inputs, secrets, profile, webhook_url, metadata, .. } = flat;
        Self {
            definition: Definition { url, goal, steps, policy, limits, browser, options, output_schema },
            invocation: Invocation { name, inputs, secrets, profile, webhook_url, metadata },
        }
    }
}

impl From<TaskSpec> for Flat {
    fn from(spec: TaskSpec) -> Self {
        let Definition { url, goal, steps, policy, limits, browser, options, output_schema } = spec.definition;
        let Invocation { name, inputs, secrets, profile, webhook_url, metadata } = spec.invocation;
        Self {
            // It has given its fields by the time that a task is made.
            workflow: None,
            name,
            url,
            goal,
            steps,
            inputs,
            secrets,
            policy,
            limits,
            browser,
            options,
            profile,
            output_schema,
            webhook_url,
            metadata,
        }
    }
}

impl PartialSchema for TaskSpec {
    fn schema() -> RefOr<Schema> {
        Flat::schema()
    }
}

impl ToSchema for TaskSpec {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        Flat::schemas(schemas);
    }
}
