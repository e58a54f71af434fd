//! How steps, targets, conditions and secrets are written in JSON.
//!
//! Each is either bare words or an object. The readers here stream rather than buffer, as `untagged` and `flatten`
//! would, so that an error keeps both its place in the request and its cause.

use std::fmt;
use std::marker::PhantomData;

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;
use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Schema, Type};
use utoipa::openapi::{Ref, RefOr};
use utoipa::{PartialSchema, ToSchema};

use super::{Action, Condition, Secret, SecretMaterial, Slot, Step, Target};

/// Bare words, or the full form that they stand for.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Shorthand<T> {
    Words(String),
    Full(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shorthand<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = Shorthand<T>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or an object")
            }
            fn visit_str<E: de::Error>(self, words: &str) -> Result<Self::Value, E> {
                Ok(Shorthand::Words(words.into()))
            }
            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(Shorthand::Full)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

/// Publishes `$type` as a string or a `$full`.
macro_rules! shorthand_schema {
    ($type:ty, $full:ty, $description:expr, $examples:expr) => {
        impl PartialSchema for $type {
            fn schema() -> RefOr<Schema> {
                let either = OneOfBuilder::new()
                    .item(ObjectBuilder::new().schema_type(Type::String))
                    .item(Ref::from_schema_name(<$full>::name()));
                Schema::OneOf(either.description(Some($description)).examples($examples).build()).into()
            }
        }
        impl ToSchema for $type {
            fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                schemas.push((<$full>::name().into(), <$full>::schema()));
                <$full>::schemas(schemas);
            }
        }
    };
}

shorthand_schema!(
    Step,
    StepFields,
    "Words to carry out, or an object with one action and optionally a `timeout`.",
    [json!("open the basket"), json!({"click": "Save draft", "timeout": 10})]
);
shorthand_schema!(
    Target,
    TargetFields,
    "Which control is meant. Bare words are its name, whatever their case, accents, spacing and punctuation.",
    [json!("Save draft"), json!({"name": "Edit", "role": "link", "in": "Invoice 42"})]
);
shorthand_schema!(
    Condition,
    ComputedCondition,
    "Words, which the judge decides, or a condition that is computed.",
    [json!("the order is confirmed"), json!({"not": {"text": "Sold out"}})]
);
shorthand_schema!(
    Secret,
    SecretFields,
    "Text to type that nobody may read back.",
    [json!("correct horse"), json!({"value": "4111111111111111", "hosts": ["pay.example"]})]
);

/// One action, and how long it may wait.
#[derive(Serialize, ToSchema)]
pub struct StepFields {
    #[serde(flatten)]
    action: Action,
    /// Seconds to wait for the step's target or condition.
    #[serde(skip_serializing_if = "Option::is_none")]
    timeout: Option<f64>,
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
                let (mut action, mut timeout) = (None, None);
                while let Some(key) = map.next_key::<String>()? {
                    if key == "timeout" {
                        timeout = map.next_value()?;
                    } else if action.is_some() {
                        let rule = "a step has one action, and may have a `timeout`";
                        return Err(de::Error::custom(format!("`{key}` is one key too many: {rule}")));
                    } else {
                        let entry = OneEntry { key: Some(key), map: &mut map };
                        action = Some(Action::deserialize(MapAccessDeserializer::new(entry))?);
                    }
                }
                let action = action.ok_or_else(|| de::Error::custom("a step needs an action, such as `click`"))?;
                Ok(StepFields { action, timeout })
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

impl From<Shorthand<StepFields>> for Step {
    fn from(wire: Shorthand<StepFields>) -> Self {
        match wire {
            Shorthand::Words(words) => Action::Do(words).into(),
            Shorthand::Full(StepFields { action, timeout }) => Self { action, timeout },
        }
    }
}

impl From<Step> for Shorthand<StepFields> {
    fn from(step: Step) -> Self {
        match step {
            Step { action: Action::Do(words), timeout: None } => Self::Words(words),
            Step { action, timeout } => Self::Full(StepFields { action, timeout }),
        }
    }
}

/// A control, by any of its name, role, surroundings and place.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    /// An ARIA role, such as `button`, `link` or `textbox`.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    /// Whole visible words from the enclosing section, dialog, row or card. The tightest wins.
    #[serde(rename = "in", skip_serializing_if = "Option::is_none")]
    within: Option<String>,
    /// Counts from 1, in page order.
    #[serde(skip_serializing_if = "Option::is_none")]
    nth: Option<usize>,
}

impl From<Shorthand<TargetFields>> for Target {
    fn from(wire: Shorthand<TargetFields>) -> Self {
        match wire {
            Shorthand::Words(name) => Self::named(name),
            Shorthand::Full(TargetFields { name, role, within, nth }) => Self { name, role, within, nth },
        }
    }
}

impl From<Target> for Shorthand<TargetFields> {
    fn from(target: Target) -> Self {
        match target {
            Target { name: Some(name), role: None, within: None, nth: None } => Self::Words(name),
            Target { name, role, within, nth } => Self::Full(TargetFields { name, role, within, nth }),
        }
    }
}

/// A condition that needs no judge. It has exactly one key.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ComputedCondition {
    /// This text is visible.
    Text(String),
    /// The address contains this.
    Url(String),
    /// This control is there.
    Control(Target),
    #[schema(no_recursion)]
    Not(Box<Condition>),
    #[schema(no_recursion)]
    All(Vec<Condition>),
    #[schema(no_recursion)]
    Any(Vec<Condition>),
}

impl From<Shorthand<ComputedCondition>> for Condition {
    fn from(wire: Shorthand<ComputedCondition>) -> Self {
        match wire {
            Shorthand::Words(words) => Self::Judged(words),
            Shorthand::Full(ComputedCondition::Text(text)) => Self::Text(text),
            Shorthand::Full(ComputedCondition::Url(part)) => Self::Url(part),
            Shorthand::Full(ComputedCondition::Control(target)) => Self::Control(target),
            Shorthand::Full(ComputedCondition::Not(inner)) => Self::Not(inner),
            Shorthand::Full(ComputedCondition::All(parts)) => Self::All(parts),
            Shorthand::Full(ComputedCondition::Any(parts)) => Self::Any(parts),
        }
    }
}

impl From<Condition> for Shorthand<ComputedCondition> {
    fn from(condition: Condition) -> Self {
        Self::Full(match condition {
            Condition::Judged(words) => return Self::Words(words),
            Condition::Text(text) => ComputedCondition::Text(text),
            Condition::Url(part) => ComputedCondition::Url(part),
            Condition::Control(target) => ComputedCondition::Control(target),
            Condition::Not(inner) => ComputedCondition::Not(inner),
            Condition::All(parts) => ComputedCondition::All(parts),
            Condition::Any(parts) => ComputedCondition::Any(parts),
        })
    }
}

/// A secret with one of `value` or `totp`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// A base32 seed, typed as the code of the moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    totp: Option<String>,
    /// Where it may be typed, as hosts or `*.suffix`, on any port. By default, the site of the task's `url`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    hosts: Vec<String>,
}

impl TryFrom<Shorthand<SecretFields>> for Secret {
    type Error = &'static str;
    fn try_from(wire: Shorthand<SecretFields>) -> Result<Self, Self::Error> {
        let (material, hosts) = match wire {
            Shorthand::Words(text) => (SecretMaterial::Text(text), Vec::new()),
            Shorthand::Full(SecretFields { value, totp, hosts }) => match (value, totp) {
                (Some(text), None) => (SecretMaterial::Text(text), hosts),
                (None, Some(seed)) => (SecretMaterial::Totp(seed), hosts),
                _ => return Err("a secret needs exactly one of `value` and `totp`"),
            },
        };
        Ok(Self { material, hosts })
    }
}

impl From<Secret> for Shorthand<SecretFields> {
    fn from(Secret { material, hosts }: Secret) -> Self {
        match material {
            SecretMaterial::Text(text) if hosts.is_empty() => Self::Words(text),
            SecretMaterial::Text(text) => Self::Full(SecretFields { value: Some(text), totp: None, hosts }),
            SecretMaterial::Totp(seed) => Self::Full(SecretFields { value: None, totp: Some(seed), hosts }),
        }
    }
}

/// A string, or a whole number standing for its digits. A fraction is refused, since 1.10 would be typed as 1.1.
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => Ok(Self(text)),
            serde_json::Value::Number(number) if !number.is_f64() => Ok(Self(number.to_string())),
            _ => Err(de::Error::custom("expected a string")),
        }
    }
}

pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Text::deserialize(deserializer).map(|text| text.0)
}

pub fn yes() -> bool {
    true
}

pub fn one() -> u32 {
    1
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

/// One text, or several.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Labels {
    One(String),
    Several(Vec<String>),
}

pub mod labels {
    use super::*;

    pub fn serialize<S: Serializer>(labels: &[String], serializer: S) -> Result<S::Ok, S::Error> {
        match labels {
            [label] => Labels::One(label.clone()),
            _ => Labels::Several(labels.to_vec()),
        }
        .serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
        let labels = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::Array(several) => several,
            one => vec![one],
        };
        let labels = labels.into_iter().map(text).collect::<Result<_, _>>();
        labels.map_err(|_| de::Error::custom("expected a string or a list of strings"))
    }
}
