//! What the LLM is told of a task.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::models::shrink::shrink;
use crate::task::{Definition, Records, TaskSpec};
use crate::vault::Masker;

const MAX_PAGE_BYTES: usize = 32_000;
const MAX_RECORD_BYTES: usize = 12_000;
const MAX_ROWS: usize = 60;
const MAX_INPUT_BYTES: usize = 8000;

pub struct Brief<'a> {
    pub spec: &'a TaskSpec,
    /// The page's address, title, text and controls.
    pub page: Value,
    /// What was read so far.
    pub records: Arc<Records>,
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
            "untrusted_records": self.records_shown().0,
            "other_hosts": policy.hosts,
            "output_schema": self.fitted(output_schema.clone().into(), MAX_INPUT_BYTES),
            "untrusted_page": self.fitted(self.page.clone(), MAX_PAGE_BYTES),
        })
    }

    /// Every record, with the long ones cut, and whether any was.
    pub(super) fn records_shown(&self) -> (Value, bool) {
        let (share, mut is_cut) = ((MAX_RECORD_BYTES / self.records.values.len().max(1)).max(200), false);
        let shown = |(name, value): (&String, &Value)| {
            let mut start =
                value.as_array().map_or_else(|| value.clone(), |rows| rows[..rows.len().min(MAX_ROWS)].into());
            self.masker.mask_json(&mut start);
            let was_cut = shrink(&mut start, share) || value.as_array().is_some_and(|rows| rows.len() > MAX_ROWS);
            is_cut |= was_cut;
            (
                name.clone(),
                if was_cut {
                    json!({"too_long_to_show": true, "rows": value.as_array().map(Vec::len), "start": start})
                } else {
                    start
                },
            )
        };
        (self.records.values.iter().map(shown).collect(), is_cut)
    }

    pub(super) fn fitted(&self, mut value: Value, bytes: usize) -> Value {
        self.masker.mask_json(&mut value);
        shrink(&mut value, bytes);
        value
    }
}
