//! One decision at Jev: narrow pools that are too large, ask, and vote on close calls.

use std::time::Instant;

use async_trait::async_trait;
use data_encoding::BASE64;
use futures_util::future::join_all;
use serde_json::{Map, Value, json};

use super::answer::{Answer, Answers, Chosen, JudgeError};
use super::config::JudgeConfig;
use super::interface::Judge;
use super::packing::{Caps, Packing};
use super::question::Request;
use super::vote;
use super::wire::{self, Asked};
use crate::models::provider::{Failure, FailureKind, Names, Provider, Received, Settings, given};
use crate::models::shrink::bytes;
use crate::task::{Decider, ModelCall};
use crate::text;
use crate::vault::Masker;

static NAMES: Names =
    Names { provider: "Jev", base_url: "TYPESAFE_BASE_URL", key: "TYPESAFE_API_KEY", model: "TYPESAFE_DEFAULT_MODEL" };
const MIN_REQUEST_BYTES: usize = 4000;
/// How many options of each batch go on to the next round.
const KEPT_PER_BATCH: usize = 3;

/// The model that answers typed questions, behind its HTTP API.
pub struct Jev {
    provider: Provider,
    model: String,
    caps: Caps,
    usd_per_token: f64,
}

impl Jev {
    pub fn new(config: &JudgeConfig) -> anyhow::Result<Self> {
        let provider = Provider::new(&Settings {
            names: &NAMES,
            base_url: given(&config.typesafe_base_url).unwrap_or("https://api.typesafe.ai"),
            path: "/v1/systemone",
            key: given(&config.typesafe_api_key),
            retries: config.jev_max_retries,
            timeout_seconds: config.jev_timeout_seconds,
            per_second: Some(config.jev_requests_per_second),
        })?;
        let model = Some(config.typesafe_default_model.trim()).filter(|model| !model.is_empty());
        let price = config.jev_input_price;
        anyhow::ensure!(price.is_finite() && price >= 0.0, "ERRAND_JEV_INPUT_PRICE must be 0 or more");
        Ok(Self {
            provider,
            model: model.unwrap_or("jev-latest").into(),
            caps: Caps { bytes: config.jev_max_request_bytes as usize, options: config.jev_max_options.into() },
            usd_per_token: price / 1e6,
        })
    }
}

#[async_trait]
impl Judge for Jev {
    fn decider(&self) -> Decider {
        Decider::Jev
    }

    async fn ask(&self, request: &Request, masker: &Masker) -> Result<Answers, JudgeError> {
        let started = Instant::now();
        let mut state = Value::Object(request.state.clone());
        masker.mask_json(&mut state);
        let questions: Vec<_> = request.questions.iter().map(|question| Asked::new(question, masker)).collect();
        let call = ModelCall { model: self.model.clone(), ..ModelCall::default() };
        let mut decision = Decision { jev: self, request, caps: self.caps, call };
        let outcome = loop {
            match decision.settle(state.clone(), questions.clone()).await {
                Err(failure) if failure.kind == FailureKind::TooLarge && decision.halve_requests() => {}
                outcome => break outcome,
            }
        };
        let call = ModelCall { latency_ms: started.elapsed().as_millis() as u64, ..decision.call };
        let call = (call.requests > 0).then_some(call);
        match outcome {
            Ok(answers) => Ok(Answers { call, ..answers }),
            Err(Failure { kind, message }) => {
                Err(JudgeError { rejected: kind != FailureKind::Unavailable, message, spent: call })
            }
        }
    }
}

/// One `ask` under way, and what it has cost so far.
struct Decision<'a> {
    jev: &'a Jev,
    request: &'a Request,
    caps: Caps,
    call: ModelCall,
}

impl Decision<'_> {
    /// Whether there is still a smaller size to try.
    fn halve_requests(&mut self) -> bool {
        let refused = std::mem::take(&mut self.call.request_bytes).min(self.caps.bytes);
        self.caps.bytes = (refused / 2).max(MIN_REQUEST_BYTES);
        refused > MIN_REQUEST_BYTES
    }

    async fn settle(&mut self, mut state: Value, mut questions: Vec<Asked>) -> Result<Answers, Failure> {
        let packing = loop {
            let packing = Packing::new(&self.jev.model, state.clone(), &questions, self.caps);
            let shortlists = self.narrow(&packing, &mut questions).await?;
            if shortlists.is_empty() {
                break packing;
            }
            // A state that listed the whole pool was cut, and questions such as `fits` must see who is left.
            state["untrusted_shortlist"] = shortlists.into();
        };
        let mut answers = self.round(&packing, &questions).await?;
        self.vote(&packing, &questions, &mut answers).await?;
        Ok(answers)
    }

    /// One round of batches for each choice that is too large. Gives the options that such choices have left.
    async fn narrow(&mut self, packing: &Packing, questions: &mut [Asked]) -> Result<Map<String, Value>, Failure> {
        let pools: Vec<_> = questions.iter_mut().filter_map(|asked| Some((packing.batches(asked)?, asked))).collect();
        let batches: Vec<_> = pools.iter().flat_map(|(batches, _)| batches.clone()).collect();
        let answers = self.round(packing, &batches).await?;
        let shortlist = |(batches, asked): (Vec<Asked>, &mut Asked)| {
            let results = batches.iter().filter_map(|batch| answers.choice(&batch.id));
            let best =
                results.flat_map(|batch| batch.ranked.iter().take((batch.ranked.len() / 2).clamp(1, KEPT_PER_BATCH)));
            let best: Vec<_> = best.map(|(id, _)| id).collect();
            // "None of these" stays to the final, unless keeping it would stall the narrowing.
            let spare = best.len() + 1 < asked.options.len();
            asked.options.retain(|_, option| best.contains(&&option.id) || (spare && option.id == "none"));
            (asked.id.clone(), asked.criteria())
        };
        Ok(pools.into_iter().map(shortlist).collect())
    }

    async fn vote(&mut self, packing: &Packing, questions: &[Asked], answers: &mut Answers) -> Result<(), Failure> {
        let voting = questions.iter().zip(&self.request.questions).filter(|(_, question)| question.votes);
        let close = voting.filter_map(|(asked, _)| {
            let first = answers.choice(&asked.id).filter(|first| vote::is_close(first))?;
            Some((&asked.id, first.clone(), vote::framings(asked, first)))
        });
        let close: Vec<_> = close.collect();
        let framings: Vec<_> = close.iter().flat_map(|(_, _, framings)| framings.clone()).collect();
        let votes = self.round(packing, &framings).await?;
        for (id, first, framings) in close {
            let later: Vec<_> = framings.iter().filter_map(|framing| votes.choice(&framing.id)).collect();
            answers.by_id.extend(vote::merge(&first, &later).map(|merged| (id.clone(), Answer::Choice(merged))));
        }
        Ok(())
    }

    /// Asks each question once, in parts that are sent together.
    async fn round(&mut self, packing: &Packing, questions: &[Asked]) -> Result<Answers, Failure> {
        let mut answers = Answers::default();
        // Providers refuse a choice of fewer than two.
        let (settled, open): (Vec<_>, Vec<_>) =
            questions.iter().cloned().partition(|asked| asked.kind == "choice" && asked.options.len() < 2);
        for Asked { id, options, .. } in settled {
            let only = Chosen::likeliest(options.into_values().map(|option| (option.id, 1.0)).collect());
            answers.by_id.extend(only.map(|only| (id, Answer::Choice(only))));
        }
        let parts = packing.parts(&open);
        self.call.parts = self.call.parts.max(parts.len() as u32);
        let replies = join_all(parts.iter().map(|part| self.send(&packing.state, part))).await;
        // Every part that was answered is charged, whatever became of the others.
        replies.iter().for_each(|(size, reply)| self.charge(*size, reply.as_ref().ok()));
        for (part, (_, reply)) in parts.into_iter().zip(replies) {
            let body = reply?.body;
            for asked in part {
                let answer =
                    asked.read(&body["answers"][&asked.id]).map_err(|fault| self.jev.provider.garbled(&fault))?;
                answers.by_id.extend(answer.map(|answer| (asked.id.clone(), answer)));
            }
        }
        Ok(answers)
    }

    /// Gives the request's size, its image apart, and the reply.
    async fn send(&self, state: &Value, part: &[Asked]) -> (usize, Result<Received, Failure>) {
        let mut body = wire::body(&self.jev.model, state, part);
        let Some(png) = &self.request.image else {
            return (bytes(&body), self.jev.provider.post(&body, &[]).await);
        };
        // Unguessable, so that a page's text cannot refer to the image.
        let reference = format!("image-{:032x}", rand::random::<u128>());
        body["state"]["screenshot"] = reference.as_str().into();
        let size = bytes(&body);
        body["assets"] = json!({reference: {"type": "image", "format": "png", "data_base64": BASE64.encode(png)}});
        (size, self.jev.provider.post(&body, &[("TypeSafe-Danger-Zone-Images", "true")]).await)
    }

    fn charge(&mut self, size: usize, reply: Option<&Received>) {
        let call = &mut self.call;
        call.request_bytes = call.request_bytes.max(size);
        let Some(Received { body, request_id }) = reply else { return };
        // A provider that reports no usage must not escape the cost limit.
        let tokens = body["usage"]["input_tokens"].as_u64().unwrap_or(size as u64 / 4).min(u32::MAX.into());
        call.requests += 1;
        call.input_tokens += tokens;
        call.usd += tokens as f64 * self.jev.usd_per_token;
        call.request_id = request_id.clone().or(call.request_id.take());
        if let Some(model) = body["model"].as_str() {
            call.model = text::clip(&model.replace(char::is_control, ""), 100);
        }
    }
}
