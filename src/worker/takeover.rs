//! A task's browser as people reach it: live pictures, input during a pause, and the pictures that are kept.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Shared;
use super::tenure::Tenure;
use crate::engine::Remote;
use crate::store::{Call, LAST_PICTURE, Picture, Reply, Topic};
use crate::task::PersonInput;
use crate::vault::Masker;

/// The longest wait for a picture to keep. A page that spins never gives one.
pub const PICTURE_PATIENCE: Duration = Duration::from_secs(10);
const CALL_PATIENCE: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_secs(2);

pub struct Takeover {
    pub shared: Arc<Shared>,
    pub tenure: Arc<Tenure>,
    pub remote: Remote,
    pub masker: Masker,
    pub keeps_pictures: bool,
    /// Held while an input is given, so that the engine never goes on in the middle of one.
    pub input_allowed: Mutex<bool>,
}

impl Takeover {
    pub async fn allow_input(&self, allowed: bool) {
        *self.input_allowed.lock().await = allowed;
    }

    /// Keeps the page as it is now, to be shown once the task has no browser.
    pub async fn keep_picture(&self) {
        if !self.keeps_pictures {
            return;
        }
        let mut picture = Picture::default();
        let take = async {
            picture.screen = self.remote.screen().await.ok();
            picture.jpeg = self.remote.screenshot().await.ok();
        };
        let _ = timeout(PICTURE_PATIENCE, take).await;
        if let Err(error) = self.shared.store.keep_picture(&self.tenure.lease, LAST_PICTURE, &picture).await {
            tracing::warn!(%error, "could not keep a screenshot");
        }
    }

    /// Serves the API's calls one at a time, in the order in which they came.
    pub async fn serve(self: Arc<Self>) -> Infallible {
        let (store, lease) = (&self.shared.store, &self.tenure.lease);
        let mut calls = store.signals.subscribe(Topic::Call(&lease.task_id));
        loop {
            calls.wait(POLL).await;
            for (id, call) in store.take_calls(lease).await.unwrap_or_default() {
                self.shared.room.touch(&lease.task_id);
                let served = timeout(CALL_PATIENCE, self.answer(call)).await;
                let served = served.unwrap_or_else(|_| Err("The page did not respond.".into()));
                let reply = served.unwrap_or_else(|why| Reply::Failed(self.masker.mask(&why)));
                if let Err(error) = store.reply(&id, &reply).await {
                    tracing::warn!(%error, "could not reply to a call for the browser");
                }
            }
        }
    }

    async fn answer(&self, call: Call) -> Result<Reply, String> {
        match call {
            Call::Screenshot => Ok(Reply::Screenshot(BASE64.encode(&self.remote.screenshot().await?))),
            Call::Screen => Ok(Reply::Screen(self.remote.screen().await?.into())),
            Call::Input(input) => self.input(input).await,
        }
    }

    async fn input(&self, input: PersonInput) -> Result<Reply, String> {
        let allowed = self.input_allowed.lock().await;
        if !*allowed || !self.tenure.holds() {
            return Ok(Reply::NotPaused);
        }
        self.remote.input(input).await.map(|()| Reply::Done)
    }
}
