//! How steps, targets, conditions and secrets are written in JSON.
//!
//! Each is either bare words or an object. The readers here stream rather than buffer, as `untagged` and `flatten`
//! would, so that an error keeps both its place in the request and its cause.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use utoipa::ToSchema;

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
    ($type:ty, $full:ty, $description:expr, [$($example:tt),+]) => {
        const _: () = {
            use utoipa::openapi::schema::{ObjectBuilder, OneOfBuilder, Schema, Type};
            use utoipa::openapi::{Ref, RefOr};
            use utoipa::{PartialSchema, ToSchema};

            impl PartialSchema for $type {
                fn schema() -> RefOr<Schema> {
                    let either = OneOfBuilder::new()
                        .item(ObjectBuilder::new().schema_type(Type::String))
                        .item(Ref::from_schema_name(<$full>::name()));
                    let examples = [$(serde_json::json!($example)),+];
                    Schema::OneOf(either.description(Some($description)).examples(examples).build()).into()
                }
            }

            impl ToSchema for $type {
                fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                    schemas.push((<$full>::name().into(), <$full>::schema()));
                    <$full>::schemas(schemas);
                }
            }
        };
    };
}
pub(super) use shorthand_schema;

/// A string, or a whole number standing for its digits. A fraction is refused, since 1.10 would be typed as 1.1.
pub struct Text(pub String);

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

/// The default of a flag that is on.
pub fn yes() -> bool {
    true
}
