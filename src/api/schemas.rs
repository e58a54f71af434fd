//! Puts the derived schemas in the one shape that client generators take: a choice among named, plain objects.
//!
//! Flattening an enum into a struct derives an `allOf` over a `oneOf`, for which generators write nothing.

use serde_json::{Map, Value, json};

const PREFIX: &str = "#/components/schemas/";

pub fn flatten(document: &mut Value) {
    let derived = document["components"]["schemas"].take();
    let mut schemas = Map::new();
    for (name, schema) in derived.as_object().into_iter().flatten() {
        let mut schema = schema.clone();
        if let Some(item) = name.strip_prefix("Page_").filter(|item| derived.get(item).is_some()) {
            schema["properties"]["items"]["items"] = reference(item);
        }
        let choices = alternatives(&schema, &derived);
        let is_composed = schema.get("allOf").or(schema.get("oneOf")).is_some();
        match &choices[..] {
            [only] if is_composed => schema = only.clone(),
            _ if is_composed && choices.iter().all(|choice| choice["type"] == "object") => {
                let named = |choice: &Value| {
                    let own = format!("{}{}", tag_of(choice), name.trim_end_matches("Fields"));
                    schemas.insert(own.clone(), choice.clone());
                    reference(&own)
                };
                schema["oneOf"] = choices.iter().map(named).collect();
                schema.as_object_mut().map(|schema| schema.shift_remove("allOf"));
            }
            _ => {}
        }
        schemas.insert(name.clone(), schema);
    }
    schemas.sort_keys();
    let routes = document["paths"].to_string();
    loop {
        let (mentions, before) = (routes.clone() + &json!(schemas).to_string(), schemas.len());
        schemas.retain(|name, _| mentions.contains(&format!("\"{PREFIX}{name}\"")));
        if schemas.len() == before {
            break;
        }
    }
    document["components"]["schemas"] = schemas.into();
}

/// A type's schema on its own, carrying those that it refers to.
pub fn json_schema<T: utoipa::ToSchema>() -> Value {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let mut schema = json!(T::schema());
    schema["$defs"] = named.into_iter().map(|(name, schema)| (name, json!(schema))).collect();
    serde_json::from_str(&schema.to_string().replace(PREFIX, "#/$defs/")).unwrap_or_default()
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("{PREFIX}{name}")})
}

/// Every shape that a schema allows, with nothing left to combine.
fn alternatives(schema: &Value, all: &Value) -> Vec<Value> {
    let mut choices = if let Some(name) = schema["$ref"].as_str().and_then(|target| target.strip_prefix(PREFIX)) {
        alternatives(&all[name], all)
    } else if let Some(choices) = schema["oneOf"].as_array() {
        return choices.iter().flat_map(|choice| alternatives(choice, all)).collect();
    } else if let Some(parts) = schema["allOf"].as_array() {
        parts.iter().fold(vec![json!({"type": "object"})], |wholes, part| {
            let parts = alternatives(part, all);
            wholes.iter().flat_map(|whole| parts.iter().map(|part| merged(whole, part))).collect()
        })
    } else {
        return vec![schema.clone()];
    };
    if let ([only], Some(description)) = (&mut choices[..], schema.get("description")) {
        only["description"] = description.clone();
    }
    choices
}

fn merged(whole: &Value, part: &Value) -> Value {
    let mut whole = whole.clone();
    for (key, value) in part.as_object().into_iter().flatten() {
        match (&mut whole[key], value.clone()) {
            (Value::Object(known), Value::Object(more)) => known.extend(more),
            (Value::Array(known), Value::Array(more)) => known.extend(more),
            (known @ Value::Null, value) => *known = value,
            _ => {}
        }
    }
    whole
}

/// What tells a choice from the others, as a type's name: the value of its tag, or else its first key.
fn tag_of(choice: &Value) -> String {
    let mut properties = choice["properties"].as_object().into_iter().flat_map(Map::values);
    let tag = properties.find_map(|property| property["enum"][0].as_str()).or(choice["required"][0].as_str());
    let capitalised = |word: &str| {
        word.char_indices().map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c }).collect::<String>()
    };
    tag.unwrap_or_default().split('_').map(capitalised).collect()
}
