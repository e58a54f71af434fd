//! An LLM behind an OpenAI-compatible API.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde_json::{Value, json};

use super::chat::Chat;
use super::config::PlannerConfig;
use super::reply::PlannerError;
use crate::models::provider::{FailureKind, Names, Provider, Received, Settings, given};
use crate::task::ModelCall;
use crate::text;

static NAMES: Names = Names {
    provider: "The LLM",
    base_url: "ERRAND_LLM_BASE_URL",
    key: "ERRAND_LLM_API_KEY",
    model: "ERRAND_LLM_MODEL",
};
/// Stands in for the size of an image where a provider reports no usage.
const MAX_GUESSED_TOKENS: u64 = 30_000;

pub(super) struct OpenAi {
    provider: Provider,
    max_output_tokens: u32,
    /// Set once the provider has refused `max_tokens`, which most still want.
    wants_completion_tokens: AtomicBool,
    /// Set once the provider has refused to be asked for JSON.
    lacks_json_mode: AtomicBool,
    input_price: f64,
    output_price: f64,
}

impl OpenAi {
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
        Ok(Self {
            provider,
            max_output_tokens,
            wants_completion_tokens: false.into(),
            lacks_json_mode: false.into(),
            input_price,
            output_price,
        })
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

#[async_trait]
impl Chat for OpenAi {
    async fn complete(&self, model: &str, messages: &[Value], call: &mut ModelCall) -> Result<String, PlannerError> {
        let (size, Received { body, request_id }) = loop {
            let renamed = self.wants_completion_tokens.load(Ordering::Relaxed);
            let limit = if renamed { "max_completion_tokens" } else { "max_tokens" };
            let mut request = json!({"model": model, "messages": messages, limit: self.max_output_tokens});
            // A schema cannot be asked for: steps nest and have free keys, which strict modes refuse.
            let asks_for_json = !self.lacks_json_mode.load(Ordering::Relaxed);
            if asks_for_json {
                request["response_format"] = json!({"type": "json_object"});
            }
            let is_about_json =
                |message: &str| ["response_format", "json"].iter().any(|word| message.to_lowercase().contains(word));
            match self.provider.post(&request, &[]).await {
                Ok(received) => break (request.to_string().len(), received),
                Err(failure) if failure.kind == FailureKind::Unavailable => {
                    return Err(PlannerError::Unavailable(failure.message));
                }
                Err(failure) if !renamed && failure.message.contains("max_completion_tokens") => {
                    self.wants_completion_tokens.store(true, Ordering::Relaxed);
                }
                Err(failure) if asks_for_json && is_about_json(&failure.message) => {
                    self.lacks_json_mode.store(true, Ordering::Relaxed)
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
        let refusal = choice["message"]["refusal"].as_str().filter(|why| !why.is_empty());
        if let Some(why) =
            refusal.or((choice["finish_reason"] == "content_filter").then_some("its content filter stopped the reply"))
        {
            let why = text::clip(&why.replace(char::is_control, " "), 300);
            return Err(PlannerError::Rejected(text::sentence(&format!("The LLM refused: {why}"))));
        }
        if let Some(tokens) = cut_prompt(messages, &body["usage"]) {
            return Err(PlannerError::Rejected(format!(
                "The LLM read only {tokens} tokens of a longer prompt. Give it a context of 32,000 tokens (in Ollama, OLLAMA_CONTEXT_LENGTH)."
            )));
        }
        if choice["finish_reason"] == "length" {
            let limit = self.max_output_tokens;
            let message = format!("The LLM's reply was cut off at {limit} tokens. Raise ERRAND_LLM_MAX_OUTPUT_TOKENS.");
            return Err(PlannerError::Invalid(message));
        }
        Ok(said)
    }
}

/// How many tokens were read, if that is too few for the text. Ollama drops the middle of a long prompt and says nothing.
fn cut_prompt(messages: &[Value], usage: &Value) -> Option<u64> {
    /// Text has four or five to a token, and JSON fewer.
    const MOST_BYTES_PER_TOKEN: u64 = 7;
    /// Half of the smallest context. A lower count is no count of the prompt.
    const LEAST_KEPT: u64 = 1024;
    let text_of =
        |message: &Value| message["content"].as_str().or(message["content"][0]["text"].as_str()).map_or(0, str::len);
    let bytes = messages.iter().map(text_of).sum::<usize>() as u64;
    let read = usage["prompt_tokens"].as_u64()?;
    let cached = usage["prompt_tokens_details"]["cached_tokens"].as_u64().unwrap_or_default();
    (read >= LEAST_KEPT && read.saturating_add(cached) < bytes / MOST_BYTES_PER_TOKEN).then_some(read)
}
