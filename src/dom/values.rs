//! Turns what a page shows into a typed value, or says why it cannot be read without guessing.

use jiff::civil::Date;
use serde_json::{Value, json};

use super::snapshot::Node;
use crate::task::ValueKind;
use crate::text::{self, Unreadable};

/// Words on the page, and the node that holds them.
#[derive(Clone)]
pub struct Shown<'a> {
    pub node: Node<'a>,
    pub text: String,
}

impl<'a> Shown<'a> {
    /// What a node says, without what is struck through. A field says its value, and a picture its name.
    pub fn of(node: Node<'a>) -> Self {
        let words = node.text_without(|part| part.struck);
        let text = match words.is_empty() {
            true => node.subtree().take(10).find_map(said_without_words).unwrap_or_default(),
            false => words.split_whitespace().collect::<Vec<_>>().join(" "),
        };
        Self { node, text }
    }

    pub fn value(&self, kind: ValueKind, today: Date) -> Result<Value, Unreadable> {
        let language = self.node.language();
        match kind {
            ValueKind::Text => Ok(self.text.trim().into()),
            ValueKind::Number => text::number(&self.text, language).map(|number| {
                if number.fract() == 0.0 && number.abs() < 9e15 { json!(number as i64) } else { json!(number) }
            }),
            ValueKind::Date => text::date(&self.text, language, today).map(|date| date.to_string().into()),
            ValueKind::Url => {
                let links = self.node.subtree().chain(self.node.ancestors());
                let spelt = || {
                    self.text.split_whitespace().find(|word| word.starts_with("http") && url::Url::parse(word).is_ok())
                };
                let linked = links
                    .filter_map(|node| node.control()?.href.as_deref())
                    .find(|href| !href.starts_with("javascript:"));
                linked.or_else(spelt).map(Value::from).ok_or(Unreadable::Missing)
            }
        }
    }
}

fn said_without_words(node: Node) -> Option<String> {
    match node.control() {
        Some(control) if control.kind() == "password" => None,
        Some(control) => control.value().map(String::from).or(control.checked.map(|checked| checked.to_string())),
        None => Some(node.label.clone()).filter(|label| !label.is_empty()),
    }
}
