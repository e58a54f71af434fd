//! A conversation with an LLM that ends in checked JSON.

use std::time::Instant;

use async_trait::async_trait;
use data_encoding::BASE64;
use serde_json::{Value, json};

use super::reply::{PlannerError, Reply};
use crate::task::ModelCall;
use crate::text;

const REPAIRS: usize = 2;
const MAX_FAULTS_TOLD: usize = 10;

/// What is wrong with a reply, in words that the LLM can act on.
pub(super) type Faults = Vec<String>;

#[async_trait]
pub(super) trait Chat: Send + Sync {
    /// What `model` says next. Its cost is added to `call`, even if it is of no use.
    async fn complete(&self, model: &str, messages: &[Value], call: &mut ModelCall) -> Result<String, PlannerError>;
}

/// Asks until `check` accepts the reply's JSON, telling the LLM its faults twice at most.
pub(super) async fn ask<T>(
    chat: &dyn Chat,
    model: &str,
    prompt: &str,
    content: Value,
    check: impl Fn(&Value) -> Result<T, Faults>,
) -> Reply<T> {
    let started = Instant::now();
    let mut call = ModelCall { model: model.into(), parts: 1, ..ModelCall::default() };
    let mut messages = vec![json!({"role": "system", "content": prompt}), json!({"role": "user", "content": content})];
    let mut repairs = 0;
    let result = loop {
        let said = match chat.complete(model, &messages, &mut call).await {
            Ok(said) => said,
            Err(error) => break Err(error),
        };
        let json = json_in(&said);
        if let Some(reason) = json.as_ref().and_then(|json| json["give_up"].as_str()).filter(|why| !why.is_empty()) {
            break Err(PlannerError::Invalid(text::sentence(&format!("The LLM gave up: {}", one_line(reason)))));
        }
        let faults = match json.ok_or_else(|| vec!["it is not JSON".into()]).and_then(|json| check(&json)) {
            Ok(accepted) => break Ok(accepted),
            Err(faults) => faults.iter().take(MAX_FAULTS_TOLD).map(|fault| one_line(fault)).collect::<Vec<_>>(),
        };
        if repairs == REPAIRS {
            let message = format!("The LLM's reply was still invalid after two repairs: {}", faults.join("; "));
            break Err(PlannerError::Invalid(text::sentence(&message)));
        }
        repairs += 1;
        let told = format!("That reply is invalid:\n- {}\nSend the whole JSON again, mended.", faults.join("\n- "));
        let said = if said.trim().is_empty() { "(nothing)" } else { &said };
        messages.extend([json!({"role": "assistant", "content": said}), json!({"role": "user", "content": told})]);
    };
    call.latency_ms = started.elapsed().as_millis() as u64;
    Reply { result, call }
}

/// A message's content, with a PNG.
pub(super) fn with_image(text: String, png: &[u8]) -> Value {
    let url = format!("data:image/png;base64,{}", BASE64.encode(png));
    json!([{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}])
}

fn one_line(words: &str) -> String {
    text::clip(&words.replace(char::is_control, " "), 300)
}

/// The JSON of a reply that may also hold reasoning, a code fence or a closing remark.
fn json_in(said: &str) -> Option<Value> {
    let said = said.rsplit_once("</think>").map_or(said, |(_, after)| after);
    // Prose before it may hold a `${name}` or a [remark]. Anything else that does not parse is the broken reply itself.
    let opening = |text: &str| {
        let is_start = |(at, mark): &(usize, &str)| {
            let next = text[at + 1..].trim_start();
            !text[..*at].ends_with('$')
                && if *mark == "{" { next.starts_with('"') } else { next.starts_with(['"', '{']) }
        };
        let (at, _) = text.match_indices(['{', '[']).find(is_start)?;
        serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok()
    };
    let fenced = || opening(said.split_once("```")?.1);
    serde_json::from_str(said).ok().or_else(fenced).or_else(|| opening(said))
}
