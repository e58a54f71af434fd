//! What the keyboard does: `enter` and `press`.

use std::fmt;

use indexmap::IndexMap;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::effect::{Effect, Pressed, Reach};
use super::kind::{Kind, Parts};
use super::target::Target;
use super::validator::Validator;
use crate::task::key::Key;
use crate::task::template::{self, TextUse};
use crate::task::wire::{self, Shorthand, Text};
use crate::task::wording::joined;

/// One field and the text for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub field: Target,
    /// Dates are written `2027-03-14` and times `18:30`, whatever the widget. Empty text clears the field.
    #[serde(deserialize_with = "wire::text")]
    pub text: String,
    /// Whether to commit a matching suggestion.
    #[serde(default = "crate::task::wire::yes", skip_serializing_if = "Clone::clone")]
    pub suggestion: bool,
}

pub struct Enter;

impl Kind for Enter {
    type Payload = Vec<Slot>;

    fn describe(slots: &Vec<Slot>) -> String {
        format!("enter {}", joined(slots.iter().map(|slot| &slot.field), ", "))
    }

    fn parts(slots: &mut Vec<Slot>) -> Parts<'_> {
        slots
            .iter_mut()
            .fold(Parts::default(), |parts, slot| parts.targets([&mut slot.field]).text(TextUse::Typed, &mut slot.text))
    }

    fn effect(slots: &Vec<Slot>) -> Effect<'_> {
        Effect::new(Reach::Fills(slots.iter().map(|slot| &slot.field).collect()))
    }

    fn validate(slots: &Vec<Slot>, at: &str, check: &mut Validator) {
        check.members(at, slots.len(), 1);
    }
}

pub struct Press;

impl Kind for Press {
    type Payload = String;

    fn describe(chord: &String) -> String {
        format!("press {chord}")
    }

    fn parts(chord: &mut String) -> Parts<'_> {
        Parts::default().texts([chord])
    }

    fn effect(chord: &String) -> Effect<'_> {
        // A key that `${name}` stands for could be either of those that press the focused control.
        let presses = Key::parse(chord).map_or(true, |key| matches!(key.key.as_str(), "Enter" | " "));
        Effect::new(Reach::MayLeave).pressing(presses.then_some(Pressed::Unnamed))
    }

    fn validate(chord: &String, at: &str, check: &mut Validator) {
        if let (None, Err(message)) = (template::names(chord).next(), Key::parse(chord)) {
            check.faults.add(at, message);
        }
    }
}

/// Each field's name with its text, or a list in the long form. Either way the order is kept.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[schema(examples(json!({"Email": "${email}", "Password": "${password}"})))]
pub enum Slots {
    Named(IndexMap<String, String>),
    Listed(Vec<Slot>),
}

pub mod slots {
    use super::*;

    /// Several slots are written as a list, whose order survives stores and clients that sort keys.
    pub fn serialize<S: Serializer>(slots: &[Slot], serializer: S) -> Result<S::Ok, S::Error> {
        if let [Slot { field, text, suggestion: true }] = slots
            && let Shorthand::Words(name) = field.clone().into()
        {
            return Slots::Named([(name, text.clone())].into()).serialize(serializer);
        }
        Slots::Listed(slots.to_vec()).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Slot>, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Vec<Slot>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object of fields and their texts, or a list of `{field, text}`")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Slot>, A::Error> {
                let mut slots = Vec::new();
                while let Some((name, Text(text))) = map.next_entry::<String, Text>()? {
                    slots.push(Slot { field: Target::named(name), text, suggestion: true });
                }
                Ok(slots)
            }
            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Vec<Slot>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(list))
            }
        }
        deserializer.deserialize_any(Either)
    }
}
