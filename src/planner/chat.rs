//! A conversation with an OpenAI-compatible API that ends in checked JSON.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::{Value, json};

use super::{PlannerConfig, PlannerError, Reply};
use crate::judge::provider::{FailureKind, Names, Provider, Received, Settings, given};
use crate::task::ModelCall;
use crate::text;

static NAMES: Names = Names {
    provider: "The LLM",
    base_url: "ERRAND_LLM_BASE_URL",
    key: "ERRAND_LLM_API_KEY",
    model: "ERRAND_LLM_MODEL",
};
const REPAIRS: usize = 2;
const MAX_FAULTS_TOLD: usize = 10;
/// Stands in for the size of an image where a provider reports no usage.
const MAX_GUESSED_TOKENS: u64 = 30_000;

/// What is wrong with a reply, in words that the LLM can act on.
pub(super) type Faults = Vec<String>;

pub(super) struct Chat {
    provider: Provider,
    max_output_tokens: u32,
    /// Set once the provider has refused `max_tokens`, which most still want.
    wants_completion_tokens: AtomicBool,
    input_price: f64,
    output_price: f64,
}

impl Chat {
    pub fn new(base_url: &str, config: &PlannerConfig) -> anyhow::Result<Self> {
        let provider = Provider::new(&Settings {
            names: &NAMES,
            base_url,
            path: "/chat/completions",
            key: given(&config.llm_api_key),
            retries: config.llm_max_retries,
            timeout_seconds: config.llm_timeout_seconds,
            per_second: None,
        })?;
        let (input_price, output_price) = (config.llm_input_price, config.llm_output_price);
        let priced = [input_price, output_price].iter().all(|price| price.is_finite() && *price >= 0.0);
        anyhow::ensure!(priced, "ERRAND_LLM_INPUT_PRICE and ERRAND_LLM_OUTPUT_PRICE must be 0 or more");
        let max_output_tokens = config.llm_max_output_tokens;
        Ok(Self { provider, max_output_tokens, wants_completion_tokens: false.into(), input_price, output_price })
    }

    /// Asks until `check` accepts the reply's JSON, telling the LLM its faults twice at most.
    pub async fn ask<T>(
        &self,
        model: &str,
        prompt: &str,
        content: Value,
        check: impl Fn(&Value) -> Result<T, Faults>,
    ) -> Reply<T> {
        let started = Instant::now();
        let mut call = ModelCall { model: model.into(), parts: 1, ..ModelCall::default() };
        let mut messages =
            vec![json!({"role": "system", "content": prompt}), json!({"role": "user", "content": content})];
        let mut repairs = 0;
        let result = loop {
            let said = match self.complete(model, &messages, &mut call).await {
                Ok(said) => said,
                Err(error) => break Err(error),
            };
            let json = json_in(&said);
            if let Some(reason) = json.as_ref().and_then(|json| json["give_up"].as_str()).filter(|why| !why.is_empty())
            {
                break Err(PlannerError::Invalid(text::sentence(&format!("The LLM gave up: {}", brief(reason)))));
            }
            let faults = match json.ok_or_else(|| vec!["it is not JSON".into()]).and_then(|json| check(&json)) {
                Ok(accepted) => break Ok(accepted),
                Err(faults) => faults.iter().take(MAX_FAULTS_TOLD).map(|fault| brief(fault)).collect::<Vec<_>>(),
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

    async fn complete(&self, model: &str, messages: &[Value], call: &mut ModelCall) -> Result<String, PlannerError> {
        let (size, Received { body, request_id }) = loop {
            let renamed = self.wants_completion_tokens.load(Ordering::Relaxed);
            let limit = if renamed { "max_completion_tokens" } else { "max_tokens" };
            let request = json!({"model": model, "messages": messages, limit: self.max_output_tokens});
            match self.provider.post(&request, &[]).await {
                Ok(received) => break (request.to_string().len(), received),
                Err(failure) if failure.kind == FailureKind::Unavailable => {
                    return Err(PlannerError::Unavailable(failure.message));
                }
                Err(failure) if !renamed && failure.message.contains("max_completion_tokens") => {
                    self.wants_completion_tokens.store(true, Ordering::Relaxed);
                }
                Err(failure) => return Err(PlannerError::Rejected(failure.message)),
            }
        };
        let choice = &body["choices"][0];
        let said = match &choice["message"]["content"] {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            content => content.as_str().unwrap_or_default().to_owned(),
        };
        call.request_id = request_id;
        self.charge(call, &body["usage"], size, said.len());
        if !choice.is_object() {
            return Err(PlannerError::Unavailable(self.provider.garbled("it has no `choices`").message));
        }
        if choice["finish_reason"] == "length" {
            let limit = self.max_output_tokens;
            let message = format!("The LLM's reply was cut off at {limit} tokens. Raise ERRAND_LLM_MAX_OUTPUT_TOKENS.");
            return Err(PlannerError::Invalid(message));
        }
        Ok(said)
    }

    /// Where a provider reports no usage it is estimated, so that the cost limit still holds.
    fn charge(&self, call: &mut ModelCall, usage: &Value, sent: usize, received: usize) {
        let tokens = |name: &str, bytes: usize| {
            usage[name].as_u64().unwrap_or((bytes as u64 / 4).min(MAX_GUESSED_TOKENS)).min(u32::MAX.into())
        };
        let (input, output) = (tokens("prompt_tokens", sent), tokens("completion_tokens", received));
        // Some providers bill reasoning as output, and count it only in the total.
        let output = output.max(tokens("total_tokens", 0).saturating_sub(input));
        let priced = (input as f64 * self.input_price + output as f64 * self.output_price) / 1e6;
        call.requests += 1;
        call.request_bytes = call.request_bytes.max(sent);
        call.input_tokens += input;
        call.usd += usage["cost"].as_f64().filter(|cost| (0.0..1e6).contains(cost)).unwrap_or(priced);
    }
}

fn brief(words: &str) -> String {
    text::clip(&words.replace(char::is_control, " "), 300)
}

/// The JSON of a reply that may also hold reasoning, a code fence or a closing remark.
fn json_in(said: &str) -> Option<Value> {
    let said = said.rsplit_once("</think>").map_or(said, |(_, after)| after);
    let opening = |text: &str| {
        let json = &text[text.find(['{', '['])?..];
        serde_json::Deserializer::from_str(json).into_iter().next()?.ok()
    };
    let fenced = || opening(said.split_once("```")?.1);
    serde_json::from_str(said).ok().or_else(fenced).or_else(|| opening(said))
}
