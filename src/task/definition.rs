//! The half of a task that a workflow saves.

use serde_json::Value;
use url::Url;

use super::hosts::{host_matches, same_site};
use super::plain;
use super::settings::{BrowserSettings, GatePolicy, GivenLimits, Options, Policy};
use super::steps::{Allow, Step};

/// What to do and how.
#[derive(Debug, Clone)]
pub struct Definition {
    pub url: Url,
    pub goal: Option<String>,
    pub steps: Option<Vec<Step>>,
    pub policy: Policy,
    pub limits: GivenLimits,
    pub browser: BrowserSettings,
    pub options: Options,
    pub output_schema: Option<Value>,
}

impl Definition {
    /// The first part of a goal without steps that is not a plain instruction.
    pub fn needs_model(&self) -> Option<String> {
        plain::goal(self.goal.as_deref().filter(|_| self.steps.is_none())?).err()
    }

    /// Whether its policy, or one of its steps, lets such a press through unasked.
    pub fn allows(&self, what: Allow) -> bool {
        let policy = if what == Allow::Payment { self.policy.payment } else { self.policy.irreversible };
        policy == GatePolicy::Allow || self.steps.iter().flatten().any(|step| step.allows(what))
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
