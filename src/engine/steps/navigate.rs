//! `open` and `back`.

use url::Url;

use crate::engine::act::Effect;
use crate::engine::halt::{Result, failed};
use crate::engine::run::Run;
use crate::engine::thresholds::NETWORK_CHANGE_WAIT;
use crate::page::{Patience, Spot};

impl Run<'_> {
    pub async fn open(&mut self, address: &str) -> Result<()> {
        let screen = self.look(Patience::Brief).await?;
        self.dismiss_alert(&screen).await?;
        let base = Url::parse(&screen.url)
            .ok()
            .filter(|url| !url.cannot_be_a_base())
            .unwrap_or_else(|| self.spec.definition.url.clone());
        let Some(url) = base.join(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return failed(format!("\"{address}\" is not an http or https address"));
        };
        // The validator saw the step before its names were filled in, perhaps with what a page said.
        let host = url.host_str().unwrap_or_default();
        if self.state.position.is_written() && !self.spec.definition.is_own_site(host) {
            return failed(format!("a model's step may not leave the task's sites for {host}"));
        }
        match self.go_to(&url, address).await {
            Err(_) if self.rides_out_network_change().await => self.go_to(&url, address).await.map(drop),
            opened => opened.map(drop),
        }
    }

    /// Chrome drops its connections whenever an interface of the machine comes or goes, as one does with each
    /// container. Says whether that is what broke the load, once it has had a moment to pass.
    pub async fn rides_out_network_change(&self) -> bool {
        let has_changed = self.sight.browser.lost_load_to_network_change();
        if has_changed {
            tokio::time::sleep(NETWORK_CHANGE_WAIT).await;
        }
        has_changed
    }

    pub async fn go_to(&mut self, url: &Url, written: &str) -> Result<Effect> {
        self.layers = Default::default();
        let underway = self.start_action("open", None, Spot::default(), Some(written.into())).await?;
        self.sight.browser.answer_dialog(false).await?;
        let started = self.sight.browser.navigate(url).await;
        self.finish_action(underway, started, Patience::Brief).await
    }

    pub async fn back(&mut self) -> Result<Effect> {
        let screen = self.look(Patience::Brief).await?;
        self.dismiss_alert(&screen).await?;
        self.layers = Default::default();
        let underway = self.start_action("back", None, Spot::default(), None).await?;
        self.sight.browser.answer_dialog(false).await?;
        match self.sight.browser.go_back().await {
            Ok(false) => {
                self.trail.acting = false;
                failed("there is no earlier page")
            }
            started => self.finish_action(underway, started.map(drop), Patience::Brief).await,
        }
    }
}
