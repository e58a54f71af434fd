//! The secrets in a task's request.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::Masker;
use crate::task::{Secret, TaskSpec, private_in_inputs, private_texts};

/// Knows all that can be told to be secret before a page is seen.
pub fn masker_for(spec: &TaskSpec) -> Masker {
    let named = spec.invocation.secrets.values().flat_map(Secret::hidden_texts);
    let in_address = spec.definition.url.password().map(|text| percent_decode_str(text).decode_utf8_lossy().into());
    knowing(named.chain(private_texts(spec)).chain(in_address))
}

fn knowing(secrets: impl IntoIterator<Item = String>) -> Masker {
    let masker = Masker::default();
    secrets.into_iter().for_each(|text| masker.add(&text));
    masker
}

/// Masks the fields of a request, or of its summary, that may repeat a secret.
pub fn mask_request(masker: &Masker, request: &mut Value) {
    for field in ["name", "url", "goal", "steps", "inputs"] {
        request.get_mut(field).into_iter().for_each(|value| masker.mask_json(value));
    }
}

/// Masks the inputs whose names say that they are a password or a card's number.
pub fn mask_inputs(inputs: &mut Map<String, Value>) {
    let masker = knowing(private_in_inputs(inputs));
    inputs.values_mut().for_each(|value| masker.mask_json(value));
}

/// A webhook's path is often its credential.
pub fn shown_webhook(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// The request as it may be kept in the clear and shown again.
pub fn shown_request(body: &Value, spec: &TaskSpec) -> Value {
    let mut shown = body.clone();
    let bare = |url: &Url| {
        let mut url = url.clone();
        let _ = (url.set_username(""), url.set_password(None));
        Value::from(url.as_str())
    };
    shown["url"] = bare(&spec.definition.url);
    if let Some(proxy) = &spec.definition.browser.proxy {
        shown["browser"]["proxy"] = bare(proxy);
    }
    if let Some(url) = &spec.invocation.webhook_url {
        shown["webhook_url"] = shown_webhook(url).into();
    }
    for name in spec.invocation.secrets.keys() {
        shown["secrets"][name] = Masker::MARK.into();
    }
    mask_request(&masker_for(spec), &mut shown);
    shown
}

/// A workflow's definition as it may be shown. `sample` is the task that it is with any values. What is hidden leaves
/// a mark, so that saving the shown form again cannot lose it unnoticed.
pub fn shown_definition(definition: &Value, sample: &TaskSpec) -> Value {
    let (mut shown, mut written) = (definition.clone(), sample.clone());
    // The samples are no secrets, and a default may be.
    let defaults = definition["parameters"].as_object().into_iter().flatten();
    written.invocation.inputs =
        defaults.filter_map(|(name, one)| Some((name.clone(), one.get("default")?.clone()))).collect();
    written.invocation.inputs.retain(|name, _| !sample.invocation.secrets.contains_key(name));
    written.invocation.secrets.clear();
    let masker = masker_for(&written);
    sample.definition.browser.proxy.iter().filter_map(Url::password).for_each(|text| masker.add(text));
    for field in ["url", "goal", "steps", "parameters", "browser"] {
        shown.get_mut(field).into_iter().for_each(|value| masker.mask_secrets_json(value));
    }
    shown
}
