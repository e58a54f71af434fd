//! What a client asks for.

use indexmap::IndexMap;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::wire::{SecretFields, Shorthand};
use super::{Step, host_matches, plain, same_site};

/// A task to run. On the wire and in the store, the fields of both halves stand side by side.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "Flat", into = "Flat")]
pub struct TaskSpec {
    pub definition: Definition,
    pub invocation: Invocation,
}

/// What to do and how: the half of a task that a workflow saves.
#[derive(Debug, Clone)]
pub struct Definition {
    pub url: Url,
    pub goal: Option<String>,
    pub steps: Option<Vec<Step>>,
    pub policy: Policy,
    pub limits: Limits,
    pub browser: BrowserSettings,
    pub options: Options,
    pub output_schema: Option<Value>,
}

impl Definition {
    /// The first part of a goal without steps that is not a plain instruction.
    pub fn needs_model(&self) -> Option<String> {
        plain::goal(self.goal.as_deref().filter(|_| self.steps.is_none())?).err()
    }

    /// Whether a model's step may open `host`: it is on the site of `url`, among the policy's hosts, or on a site that
    /// the goal spells out. A secret's default hosts are narrower, and do not come from here.
    pub fn is_own_site(&self, host: &str) -> bool {
        let words = self.goal.iter().flat_map(|goal| goal.split_whitespace());
        let spelt = words.filter_map(|word| plain::address(word.trim_matches(|mark: char| !mark.is_alphanumeric())));
        let mut sites = spelt.filter_map(|address| Url::parse(&address).ok()).chain([self.url.clone()]);
        sites.any(|site| site.host_str().is_some_and(|own| same_site(own, host)))
            || self.policy.hosts.iter().any(|pattern| host_matches(pattern, host))
    }
}

/// The half of a task that belongs to one run.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub inputs: Map<String, Value>,
    pub secrets: IndexMap<String, Secret>,
    pub profile: Option<String>,
    pub webhook_url: Option<Url>,
    pub metadata: Map<String, Value>,
}

// Not `#[serde(flatten)]`, which can neither refuse an unknown field nor say where an error is.
/// A task to run. It needs `url` and one of `goal` or `steps`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "url": "https://shop.example",
    "steps": [{"enter": {"Search": "${item}"}}, {"press": "Enter"}, {"read": {"what": "Price", "into": "price"}}],
    "inputs": {"item": "oat milk"}
})))]
struct Flat {
    /// The first page, over http or https.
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
    pub limits: Limits,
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
        let Flat { inputs, secrets, profile, webhook_url, metadata, .. } = flat;
        Self {
            definition: Definition { url, goal, steps, policy, limits, browser, options, output_schema },
            invocation: Invocation { inputs, secrets, profile, webhook_url, metadata },
        }
    }
}

impl From<TaskSpec> for Flat {
    fn from(spec: TaskSpec) -> Self {
        let Definition { url, goal, steps, policy, limits, browser, options, output_schema } = spec.definition;
        let Invocation { inputs, secrets, profile, webhook_url, metadata } = spec.invocation;
        Self {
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

/// Text to type that nobody may read back.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Shorthand<SecretFields>", into = "Shorthand<SecretFields>")]
pub struct Secret {
    pub material: SecretMaterial,
    /// Where it may be typed, on any port. Empty means the site of the task's `url`.
    pub hosts: Vec<String>,
}

#[derive(Clone)]
pub enum SecretMaterial {
    Text(String),
    /// A base32 seed, typed as the code of the moment.
    Totp(String),
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

/// What the task may do without asking.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub irreversible: GatePolicy,
    pub payment: GatePolicy,
    pub unsure: UnsurePolicy,
    /// An allowed payment still asks if its amount is higher than this, or cannot be read.
    pub max_amount: Option<f64>,
    /// Where the task may navigate, as hosts or `*.suffix`. Empty means anywhere.
    pub hosts: Vec<String>,
}

/// What happens before a press with a consequence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum GatePolicy {
    #[default]
    Ask,
    Allow,
    Stop,
}

/// What happens when several controls fit and nothing tells them apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnsurePolicy {
    #[default]
    Ask,
    Fail,
}

/// The most that a task may spend.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Look-and-choose turns.
    pub decisions: u32,
    /// Inputs to the page.
    pub actions: u32,
    /// Running time. Paused time does not count.
    pub seconds: u32,
    /// Times that an LLM may write steps to get past a failed one.
    pub rescues: u32,
    /// How long a pause waits for its answer.
    pub pause_seconds: u32,
    /// How long the task waits for a worker.
    pub queue_seconds: u32,
    /// Model cost in US dollars.
    pub usd: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            decisions: 300,
            actions: 120,
            seconds: 600,
            rescues: 5,
            pause_seconds: 86_400,
            queue_seconds: 3600,
            usd: 0.5,
        }
    }
}

/// How the browser presents itself.
#[derive(Debug, Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserSettings {
    pub viewport: Viewport,
    /// A BCP 47 tag, such as `en-GB`.
    pub locale: Option<String>,
    /// An IANA zone, such as `Europe/London`.
    pub timezone: Option<String>,
    /// Given to the page only when a "use my location" control is pressed.
    pub geolocation: Option<Geolocation>,
    /// An HTTP proxy, with credentials if it needs them, chained behind the egress guard.
    pub proxy: Option<Url>,
}

impl BrowserSettings {
    /// The day where the browser is. With no `timezone`, Chrome keeps this machine's.
    pub fn today(&self) -> jiff::civil::Date {
        let zone = self.timezone.as_deref().and_then(|name| TimeZone::get(name).ok());
        zone.unwrap_or_else(TimeZone::system).to_datetime(jiff::Timestamp::now()).date()
    }
}

/// The window, in CSS pixels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Viewport {
    pub width: u32,
    pub height: u32,
    /// Device pixels per CSS pixel.
    pub scale: f64,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 800, scale: 1.0 }
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Geolocation {
    pub latitude: f64,
    pub longitude: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Use, and add to, the targets that earlier tasks learnt.
    pub memory: bool,
    /// Let a model see screenshots when no control fits a click.
    pub vision: bool,
    pub screenshots: Screenshots,
    /// End with the steps as `output`, having done nothing.
    pub plan_only: bool,
    /// Tell models which section, row or dialog each control is in.
    pub group_context: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { memory: true, vision: false, screenshots: Screenshots::Pauses, plan_only: false, group_context: true }
    }
}

/// When a screenshot is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Screenshots {
    /// At each pause and at the end.
    Pauses,
    /// Also at every action.
    Steps,
    None,
}
