//! The half of a task that belongs to one run.

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use super::decode::{Faults, child};
use super::secret::Secret;

pub(super) const MAX_INPUTS: usize = 200;
const MAX_NAME_CHARS: usize = 200;
pub const MAX_SECRETS: usize = 50;

/// What to do it with, and whom to tell.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    pub name: Option<String>,
    pub inputs: Map<String, Value>,
    pub secrets: IndexMap<String, Secret>,
    pub profile: Option<String>,
    pub webhook_url: Option<Url>,
    pub metadata: Map<String, Value>,
}

impl Invocation {
    pub(super) fn validate(&self, faults: &mut Faults) {
        let name_fits = self.name.as_ref().is_none_or(|name| name.chars().count() <= MAX_NAME_CHARS);
        faults.require(name_fits, "/name", format!("may hold at most {MAX_NAME_CHARS} characters"));
        faults.count("/inputs", self.inputs.len(), 0, MAX_INPUTS);
        self.inputs.keys().for_each(|name| faults.name(&child("/inputs", name), name));
        faults.count("/secrets", self.secrets.len(), 0, MAX_SECRETS);
        for (name, secret) in &self.secrets {
            let pointer = child("/secrets", name);
            faults.name(&pointer, name);
            faults.require(!self.inputs.contains_key(name), &pointer, format!("`{name}` is also an input"));
            secret.validate(&pointer, faults);
        }
        if let Some(name) = &self.profile {
            faults.require(is_plain_name(name), "/profile", PLAIN_NAME_RULE);
        }
        if let Some(url) = &self.webhook_url {
            faults.web_address("/webhook_url", url);
        }
    }
}

pub const PLAIN_NAME_RULE: &str = "must have 1 to 64 letters, digits, dots, dashes or underscores";

/// Whether `name` can name a profile, a tenant, a workflow, a schedule or a stored secret.
pub fn is_plain_name(name: &str) -> bool {
    let plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    plain && (1..=64).contains(&name.len())
}
