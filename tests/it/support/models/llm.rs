//! A stand-in for an OpenAI-compatible chat API.

use std::collections::VecDeque;
use std::sync::Mutex;

use axum::http::HeaderMap;
use serde_json::{Value, json};

use super::server::{Canned, Server};

const KEY: &str = "stand-in-key";

pub struct Llm(Server);

impl std::ops::Deref for Llm {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.0
    }
}

impl Llm {
    /// Gives these replies in order, and then gives up.
    pub async fn saying(replies: impl IntoIterator<Item = Value>) -> Self {
        let replies = Mutex::new(VecDeque::from_iter(replies));
        Self::answering(move |_| replies.lock().unwrap().pop_front().unwrap_or(json!({"give_up": "out of ideas"})))
            .await
    }

    /// `reply` is given the first user message's content. A string is sent as it is, and anything else as JSON.
    pub async fn answering(reply: impl Fn(&Value) -> Value + Send + Sync + 'static) -> Self {
        let answer = move |headers: &HeaderMap, request: &Value| {
            if headers.get("authorization").is_none_or(|bearer| *bearer != format!("Bearer {KEY}")) {
                return Canned::new(401, json!({"error": {"message": "bad key"}}));
            }
            let said = reply(&request["messages"][1]["content"]);
            Self::completion(&said.as_str().map_or(said.to_string(), String::from), "stop")
        };
        Self(Server::start("/v1/chat/completions", answer).await)
    }

    /// A reply that used 1,000 tokens in and 100 out.
    pub fn completion(content: &str, finish_reason: &str) -> Canned {
        let choice = json!({"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason});
        Canned::new(200, json!({"choices": [choice], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}))
    }

    /// The variables that point the service here.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let base_url = format!("{}/v1", self.url);
        vec![
            ("ERRAND_LLM_BASE_URL", base_url),
            ("ERRAND_LLM_API_KEY", KEY.into()),
            ("ERRAND_LLM_MODEL", "writer".into()),
        ]
    }

    /// The JSON that request number `index` opened its conversation with.
    pub fn told(&self, index: usize) -> Value {
        serde_json::from_str(self.requests()[index]["messages"][1]["content"].as_str().unwrap()).unwrap()
    }
}
