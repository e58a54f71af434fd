//! Multiplexes DevTools commands and events over one link to Chrome.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use chromiumoxide_types::Command;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use super::{BrowserError, Result};

/// How long any one command may take, unless a step allows its page to be busy for longer.
pub const DEADLINE: Duration = Duration::from_secs(10);

/// The browser's own session.
pub const ROOT: &str = "";

/// Events are handled on the reading task, so their effects show before any reply that followed them.
pub trait Listener: Send + Sync {
    fn event(self: Arc<Self>, session: &str, method: &str, params: &RawValue);
    fn disconnected(&self);
}

pub struct Protocol {
    outgoing: mpsc::UnboundedSender<String>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    last_id: u64,
    pending: HashMap<u64, Pending>,
    /// Who hears each session. Everybody hears the root.
    sessions: HashMap<String, Weak<dyn Listener>>,
    listeners: Vec<Weak<dyn Listener>>,
    closed: bool,
}

struct Pending {
    session: String,
    reply: oneshot::Sender<Result<Box<RawValue>>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Call<'a, C> {
    id: u64,
    method: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
    params: &'a C,
}

/// Bodies stay raw, so that a deep or odd one cannot cost the envelope.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: Option<u64>,
    method: Option<&'a str>,
    #[serde(default)]
    session_id: &'a str,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

/// The reply to a command that has already been sent. Sending several before awaiting any pipelines them.
pub struct Reply(oneshot::Receiver<Result<Box<RawValue>>>);

impl Reply {
    pub async fn read<T: DeserializeOwned>(self) -> Result<T> {
        self.read_within(DEADLINE).await
    }

    pub async fn read_within<T: DeserializeOwned>(self, limit: Duration) -> Result<T> {
        let reply = tokio::time::timeout(limit, self.0).await.map_err(|_| BrowserError::Unresponsive)?;
        let body = reply.map_err(|_| BrowserError::Lost)??;
        serde_json::from_str(body.get()).map_err(|fault| BrowserError::Refused(format!("unexpected reply: {fault}")))
    }

    pub async fn done(self) -> Result<()> {
        self.read::<serde::de::IgnoredAny>().await.map(drop)
    }
}

impl Protocol {
    pub fn new(outgoing: mpsc::UnboundedSender<String>) -> Arc<Self> {
        Arc::new(Self { outgoing, table: Mutex::default() })
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn send<C: Command>(&self, session: &str, command: C) -> Reply {
        let (reply, receiver) = oneshot::channel();
        let mut table = self.table();
        table.last_id += 1;
        let (id, method) = (table.last_id, command.identifier());
        if !table.closed
            && let Ok(text) =
                serde_json::to_string(&Call { id, method: &method, session_id: session, params: &command })
            && self.outgoing.send(text).is_ok()
        {
            table.pending.insert(id, Pending { session: session.to_owned(), reply });
        }
        Reply(receiver)
    }

    pub async fn call<C: Command>(&self, session: &str, command: C) -> Result<C::Response> {
        self.send(session, command).read().await
    }

    pub fn listen(&self, listener: Weak<dyn Listener>) {
        let mut table = self.table();
        table.listeners.retain(|other| other.strong_count() > 0);
        table.listeners.push(listener);
    }

    pub fn route(&self, session: &str, listener: Weak<dyn Listener>) {
        self.table().sessions.insert(session.to_owned(), listener);
    }

    pub fn is_routed(&self, session: &str) -> bool {
        self.table().sessions.contains_key(session)
    }

    /// Chrome never answers the calls of a session that has crashed or detached.
    pub fn end_session(&self, session: &str, why: BrowserError) {
        let mut table = self.table();
        table.sessions.remove(session);
        for (_, call) in table.pending.extract_if(|_, call| call.session == session) {
            let _ = call.reply.send(Err(why.clone()));
        }
    }

    pub fn is_closed(&self) -> bool {
        self.table().closed
    }

    pub fn close(&self) {
        let closed = Table { closed: true, ..Table::default() };
        let table = std::mem::replace(&mut *self.table(), closed);
        table.listeners.iter().filter_map(Weak::upgrade).for_each(|listener| listener.disconnected());
    }

    pub fn receive(&self, message: &str) {
        let message = mend_surrogates(message);
        let Ok(envelope) = serde_json::from_str::<Envelope>(&message) else { return };
        if let Some(id) = envelope.id {
            let body = match (envelope.result, envelope.error) {
                (Some(result), _) => Ok(result.to_owned()),
                (None, refusal) => Err(BrowserError::from_protocol(refusal.map(|r| r.message).unwrap_or_default())),
            };
            self.answer(id, body);
        } else if let (Some(method), Some(params)) = (envelope.method, envelope.params) {
            let hearers = match envelope.session_id {
                // Newest first, so the pool, which listens first, sees what no context has claimed.
                ROOT => self.table().listeners.iter().rev().cloned().collect(),
                session => Vec::from_iter(self.table().sessions.get(session).cloned()),
            };
            for listener in hearers.iter().filter_map(Weak::upgrade) {
                listener.event(envelope.session_id, method, params);
            }
        }
    }

    /// Fails the call that an oversized message answers, given the start of that message.
    pub fn receive_oversized(&self, start: &str) {
        let id = start.strip_prefix(r#"{"id":"#).and_then(|rest| rest.split(',').next()?.parse().ok());
        if let Some(id) = id {
            self.answer(id, Err(BrowserError::TooLarge));
        }
    }

    fn answer(&self, id: u64, body: Result<Box<RawValue>>) {
        if let Some(call) = self.table().pending.remove(&id) {
            let _ = call.reply.send(body);
        }
    }
}

/// A field of an event, or nothing if it has none.
pub fn text(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Replaces each escaped half of a surrogate pair that stands alone, which JSON allows and serde does not.
fn mend_surrogates(json: &str) -> Cow<'_, str> {
    if !json.contains(r"\ud") && !json.contains(r"\uD") {
        return Cow::Borrowed(json);
    }
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix(r"\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, whole) = match unit(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit(&rest[6..]), Some(0xDC00..=0xDFFF)) => (12, true),
            Some(0xD800..=0xDFFF) => (6, false),
            _ => (if rest.starts_with(r"\\") { 2 } else { 1 }, true),
        };
        mended.push_str(if whole { &rest[..length] } else { r"\ufffd" });
        rest = &rest[length..];
    }
    Cow::Owned(mended + rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_surrogates_are_mended_and_pairs_are_kept() {
        let mended = mend_surrogates(r#""\ud83c\udf3b \ud83c \udf3b \\ud83c""#);
        assert_eq!(serde_json::from_str::<String>(&mended).unwrap(), "🌻 \u{fffd} \u{fffd} \\ud83c");
    }
}
