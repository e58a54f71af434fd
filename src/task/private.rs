//! What a request says that it will type into a password or card field, and so is a secret though nobody named it one.

use serde_json::{Map, Value};

use super::{Action, Step, TaskSpec, plain, template};
use crate::text::Phrase;

/// Each one makes masking slower. Any more are learnt as they are typed.
const MAX_PRIVATE_TEXTS: usize = 100;

/// Whether `text` has the shape of a card's number, or of its code or one box of the number.
pub fn is_card_digits(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    matches!(digits, 3..=4 | 12..=19) && text.chars().all(|mark| mark.is_ascii_digit() || " -.".contains(mark))
}

fn is_private(label: &str, text: &str) -> bool {
    let label = label.replace('_', " ");
    Phrase::PasswordLabel.is(&label) || is_card_digits(text) && Phrase::CardSecret.within(&label).is_some()
}

/// It goes by the names of fields and inputs, since no page has been seen yet.
pub fn private_texts(spec: &TaskSpec) -> Vec<String> {
    let definition = &spec.definition;
    let goal = definition.goal.iter().map(|goal| Step::from(Action::Do(goal.clone())));
    let mut found = private_in_steps(&Vec::from_iter(definition.steps.iter().flatten().cloned().chain(goal)), spec);
    found.extend(private_in_inputs(&spec.invocation.inputs));
    found.truncate(MAX_PRIVATE_TEXTS);
    found
}

pub fn private_in_steps(steps: &[Step], spec: &TaskSpec) -> Vec<String> {
    let mut found = Vec::new();
    steps.iter().flat_map(Step::with_nested).for_each(|step| in_action(&step.action, spec, &mut found));
    found.truncate(MAX_PRIVATE_TEXTS);
    found
}

pub fn private_in_inputs(inputs: &Map<String, Value>) -> Vec<String> {
    let mut found = Vec::new();
    inputs.iter().for_each(|(name, value)| in_input(name, value, &mut found));
    found.truncate(MAX_PRIVATE_TEXTS);
    found
}

fn in_action(action: &Action, spec: &TaskSpec, found: &mut Vec<String>) {
    if let Action::Do(words) = action {
        let actions = plain::step(words).unwrap_or_default();
        let typing = actions.iter().filter(|action| matches!(action, Action::Enter(_)));
        typing.for_each(|action| in_action(action, spec, found));
    }
    if let Action::Enter(slots) = action {
        let input = |name: &str| template::text_at(spec.invocation.inputs.get(template::root(name))?, name);
        for slot in slots {
            let text = template::expand(&slot.text, input).ok();
            found.extend(text.filter(|text| slot.field.name.as_ref().is_some_and(|label| is_private(label, text))));
        }
    }
}

fn in_input(name: &str, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| in_input(name, field, found)),
        Value::Array(members) => members.iter().for_each(|member| in_input(name, member, found)),
        Value::String(text) => found.extend(is_private(name, text).then(|| text.clone())),
        Value::Number(number) => found.extend(Some(number.to_string()).filter(|text| is_private(name, text))),
        Value::Null | Value::Bool(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_is_bound_for_a_password_or_card_field_is_private() {
        let spec = json!({
            "url": "https://shop.example/",
            "inputs": {"card": "4000 0566 5566 5556", "staff": [{"name": "Ada", "new_password": "fig-1"}]},
            "secrets": {"key": "named"},
            "steps": [
                {"enter": {"Card number": "${card}", "CVC": "737", "Name on card": "Ada", "Expiry year": "2031"}},
                {"enter": {"Password hint": "a fruit", "Library card number": "4821", "Password": "${key}"}},
                {"for_each": {"in": "staff", "as": "one", "steps": [{"enter": {"Confirm password": "plum-2"}}]}},
                {"do": "type \"pear-3\" into Password"}
            ]
        });
        let found = private_texts(&TaskSpec::parse(&spec).unwrap());
        assert_eq!(found, ["4000 0566 5566 5556", "737", "plum-2", "pear-3", "fig-1"]);
    }
}
