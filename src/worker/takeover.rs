//! A task's browser as people reach it: live pictures, input during a pause, and the pictures that are kept.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::Shared;
use super::lease_keeper::LeaseKeeper;
use crate::engine::Remote;
use crate::store::pictures::{LAST_PICTURE, Picture};
use crate::store::relay::{Call, Reply};
use crate::store::{self, Topic};
use crate::task::PersonInput;
use crate::vault::Masker;

/// The longest wait for a picture to keep. A page that spins never gives one.
pub const PICTURE_TIMEOUT: Duration = Duration::from_secs(10);
const CALL_TIMEOUT: Duration = Duration::from_secs(15);
/// For the targets of a screen's controls. Every task keeps a screen, and few of those are looked at.
const KEPT_SCREEN_WORK: usize = 20_000;
const LIVE_SCREEN_WORK: usize = 400_000;
const POLL: Duration = Duration::from_secs(2);

pub struct Takeover {
    pub shared: Arc<Shared>,
    pub keeper: Arc<LeaseKeeper>,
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
            picture.screen = self.remote.screen(KEPT_SCREEN_WORK).await.ok();
            picture.jpeg = self.remote.screenshot().await.ok();
        };
        let _ = timeout(PICTURE_TIMEOUT, take).await;
        if let Err(error) =
            store::pictures::put(&self.shared.store, &self.keeper.lease, &LAST_PICTURE.into(), &picture).await
        {
            tracing::warn!(%error, "could not keep a screenshot");
        }
    }

    /// Serves the API's calls one at a time, in the order in which they came.
    pub async fn serve(self: Arc<Self>) -> Infallible {
        let (store, lease) = (&self.shared.store, &self.keeper.lease);
        let mut calls = store.signals.subscribe(Topic::Call(&lease.task_id));
        loop {
            calls.wait(POLL).await;
            for (id, call) in store::relay::take_calls(store, lease).await.unwrap_or_default() {
                self.shared.capacity.touch(&lease.task_id);
                let served = timeout(CALL_TIMEOUT, self.answer(call)).await;
                let served = served.unwrap_or_else(|_| Err("The page did not respond.".into()));
                let reply = served.unwrap_or_else(|why| Reply::Failed(self.masker.mask(&why)));
                if let Err(error) = store::relay::reply(store, &id, &reply).await {
                    tracing::warn!(%error, "could not reply to a call for the browser");
                }
            }
        }
    }

    async fn answer(&self, call: Call) -> Result<Reply, String> {
        match call {
            Call::Screenshot => Ok(Reply::Screenshot(BASE64.encode(&self.remote.screenshot().await?))),
            Call::Screen => Ok(Reply::Screen(self.remote.screen(LIVE_SCREEN_WORK).await?.into())),
            Call::Inspect(point) => Ok(Reply::Inspection(self.remote.inspect(point).await?.into())),
            Call::Input(input) => self.input(input).await,
        }
    }

    async fn input(&self, input: PersonInput) -> Result<Reply, String> {
        let allowed = self.input_allowed.lock().await;
        if !*allowed || !self.keeper.holds() {
            return Ok(Reply::NotPaused);
        }
        self.remote.input(input).await.map(|()| Reply::Done)
    }
}
