//! A step in JSON: bare words, or an object with one action and perhaps a `timeout` and an `allow`.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

use super::action::{Action, Allow, Step};
use crate::task::wire::{Shorthand, shorthand_schema};

shorthand_schema!(
    Step,
    StepFields,
    "Words to carry out, or an object with one action and optionally a `timeout` and an `allow`.",
    ["open the basket", {"click": "Save draft", "timeout": 10}]
);

/// One action, how long it may wait and what it may do without asking.
#[derive(Serialize, ToSchema)]
pub struct StepFields {
    #[serde(flatten)]
    action: Action,
    /// Seconds to wait for the step's target or condition.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allow: Option<Allow>,
}

impl<'de> Deserialize<'de> for StepFields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;
        impl<'de> Visitor<'de> for Fields {
            type Value = StepFields;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a step")
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<StepFields, A::Error> {
                let (mut action, mut timeout, mut allow) = (None, None, None);
                while let Some(key) = map.next_key::<String>()? {
                    if key == "timeout" {
                        timeout = map.next_value()?;
                    } else if key == "allow" {
                        allow = map.next_value()?;
                    } else if action.is_some() {
                        let rule = "a step has one action, and may have a `timeout` and an `allow`";
                        return Err(de::Error::custom(format!("`{key}` is one key too many: {rule}")));
                    } else {
                        let entry = OneEntry { key: Some(key), map: &mut map };
                        action = Some(Action::deserialize(MapAccessDeserializer::new(entry))?);
                    }
                }
                let action = action.ok_or_else(|| de::Error::custom("a step needs an action, such as `click`"))?;
                Ok(StepFields { action, timeout, allow })
            }
        }
        deserializer.deserialize_map(Fields)
    }
}

/// A key that has been read and the value that has not, as a map of their own.
struct OneEntry<'a, A> {
    key: Option<String>,
    map: &'a mut A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OneEntry<'_, A> {
    type Error = A::Error;
    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        self.key.take().map(|key| seed.deserialize(key.into_deserializer())).transpose()
    }
    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

impl<'de> Deserialize<'de> for Step {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Shorthand::deserialize(deserializer)? {
            Shorthand::Words(words) => Action::Do(words).into(),
            Shorthand::Full(StepFields { action, timeout, allow }) => Self { action, timeout, allow },
        })
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (&self.action, self.timeout, self.allow) {
            (Action::Do(words), None, None) => words.serialize(serializer),
            (action, timeout, allow) => StepFields { action: action.clone(), timeout, allow }.serialize(serializer),
        }
    }
}
