//! What the LLM is told of a task.

use serde_json::{Value, json};

use crate::models::shrink::shrink;
use crate::task::{Definition, TaskSpec};
use crate::vault::Masker;

const MAX_PAGE_BYTES: usize = 24_000;
const MAX_INPUT_BYTES: usize = 8000;

pub struct Brief<'a> {
    pub spec: &'a TaskSpec,
    /// The page's address, title, text and controls.
    pub page: Value,
    /// The names of what was read so far.
    pub values: Vec<String>,
    pub masker: &'a Masker,
}

impl Brief<'_> {
    /// Of secrets it holds only the names.
    pub(super) fn to_json(&self) -> Value {
        let Self { spec, masker, .. } = self;
        let Definition { url, goal, policy, browser, output_schema, .. } = &spec.definition;
        json!({
            "goal": goal.as_deref().map(|goal| masker.mask(goal)),
            "url": masker.mask(url.as_str()),
            "today": browser.today(),
            "inputs": self.fitted(spec.invocation.inputs.clone().into(), MAX_INPUT_BYTES),
            "secrets": spec.invocation.secrets.keys().collect::<Vec<_>>(),
            "read_so_far": self.values,
            "other_hosts": policy.hosts,
            "output_schema": self.fitted(output_schema.clone().into(), MAX_INPUT_BYTES),
            "untrusted_page": self.fitted(self.page.clone(), MAX_PAGE_BYTES),
        })
    }

    pub(super) fn fitted(&self, mut value: Value, bytes: usize) -> Value {
        self.masker.mask_json(&mut value);
        shrink(&mut value, bytes);
        value
    }
}
