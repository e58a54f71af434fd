//! The secrets in a task's request.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Masker;
use crate::task::{SecretMaterial, TaskSpec, private_texts};

/// Knows all that can be told to be secret before a page is seen.
pub fn masker_for(spec: &TaskSpec) -> Masker {
    let masker = Masker::default();
    for secret in spec.invocation.secrets.values() {
        let (SecretMaterial::Text(text) | SecretMaterial::Totp(text)) = &secret.material;
        masker.add(text);
    }
    private_texts(spec).iter().for_each(|text| masker.add(text));
    spec.definition.url.password().inspect(|text| masker.add(&percent_decode_str(text).decode_utf8_lossy()));
    masker
}

/// Masks the fields of a request, or of its summary, that may repeat a secret.
pub fn mask_request(masker: &Masker, request: &mut Value) {
    for field in ["url", "goal", "steps", "inputs"] {
        request.get_mut(field).into_iter().for_each(|value| masker.mask_json(value));
    }
}
