//! Which answers suit which pause.

use super::check_spec::web_address;
use super::decode::{Faults, child, unknown};
use super::{Answer, Ask, FieldError, PauseKind};

const MAX_COOKIES: usize = 500;

impl PauseKind {
    /// The `action` of each answer that this pause takes.
    pub fn actions(&self) -> &'static [&'static str] {
        match self {
            Self::Approval(_) => &["approve", "decline", "continue"],
            Self::Login { fields } if fields.is_empty() => &["continue", "decline"],
            Self::Login { .. } => &["provide", "continue", "decline"],
            Self::Captcha => &["continue", "decline"],
            Self::Input { .. } => &["provide", "decline"],
            Self::Review { .. } => &["choose", "decline"],
            Self::OutcomeUnknown { .. } => &["retry", "continue", "decline"],
        }
    }
}

impl Answer {
    pub fn action(&self) -> &'static str {
        match self {
            Self::Approve { .. } => "approve",
            Self::Decline {} => "decline",
            Self::Continue { .. } => "continue",
            Self::Provide { .. } => "provide",
            Self::Choose { .. } => "choose",
            Self::Retry {} => "retry",
        }
    }

    /// Checks that this answers `ask`, so that a mistake leaves the pause open.
    pub fn check(&self, ask: &Ask) -> Result<(), Vec<FieldError>> {
        let actions = ask.kind.actions();
        if !actions.contains(&self.action()) {
            return Err(vec![FieldError::new("/action", format!("this pause takes `{}`", actions.join("`, `")))]);
        }
        let mut faults = Faults::default();
        match (self, &ask.kind) {
            (Self::Approve { max_amount: Some(amount) }, _) => {
                faults.require(*amount >= 0.0, "/max_amount", "must not be negative");
            }
            (Self::Continue { cookies, url }, _) => {
                url.iter().for_each(|url| web_address(&mut faults, "/url", url));
                faults.count("/cookies", cookies.len(), 0, MAX_COOKIES);
                for (index, cookie) in cookies.iter().enumerate() {
                    faults.require(!cookie.name.is_empty(), &format!("/cookies/{index}/name"), "must not be empty");
                    faults.text(&format!("/cookies/{index}/value"), &cookie.value);
                }
            }
            (Self::Provide { values }, PauseKind::Login { fields } | PauseKind::Input { fields }) => {
                let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
                for (name, text) in values {
                    faults.require(names.contains(&name.as_str()), &child("/values", name), unknown(name, &names));
                    faults.text(&child("/values", name), text);
                }
                // A sign-in form may have optional fields, but every variable is needed.
                if values.is_empty() || matches!(ask.kind, PauseKind::Input { .. }) {
                    for name in names.iter().filter(|name| !values.contains_key(**name)) {
                        faults.add(&child("/values", name), format!("`{name}` is required"));
                    }
                }
            }
            (Self::Choose { candidate, .. }, PauseKind::Review { candidates }) => {
                let ids: Vec<&str> = candidates.iter().map(|offered| offered.id.as_str()).collect();
                let rule = format!("must be one of `{}`", ids.join("`, `"));
                faults.require(ids.contains(&candidate.as_str()), "/candidate", rule);
            }
            _ => {}
        }
        faults.finish(())
    }
}
