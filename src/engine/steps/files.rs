//! `upload` and `download`.

use serde_json::json;
use tokio::time::Instant;

use crate::browser::DownloadProgress;
use crate::dom::describe;
use crate::dom::matching::Use;
use crate::engine::ground::Want;
use crate::engine::halt::{Result, failed};
use crate::engine::press::{Press, Purpose};
use crate::engine::run::Run;
use crate::engine::thresholds::{DOWNLOAD_WAIT, EFFECT_WAIT, NAVIGATION_WAIT};
use crate::page::{Patience, Spot};
use crate::task::{Download, MAX_FILE_BYTES, Upload};

impl Run<'_> {
    pub async fn upload(&mut self, Upload { to, file }: &Upload) -> Result<()> {
        let press = self.ground(&Want::new("upload", Use::Upload, to)).await?.into_press(Purpose::Middle);
        self.give_file(press, file).await
    }

    pub async fn give_file(&mut self, press: Press, id: &str) -> Result<()> {
        let Some((file, bytes)) = self.host.load_file(id).await? else {
            return failed(format!("there is no file {id}"));
        };
        let (browser, on) = (self.sight.browser.clone(), press.on.clone());
        let path = browser.stage_file(&file.name, &bytes).await?;
        let is_input = on.node().control().is_some_and(|control| control.kind() == "file");
        if !is_input {
            browser.forget_chooser();
            self.press(press).await?;
            if !browser.await_chooser(EFFECT_WAIT).await? {
                return failed(format!("pressing {} did not ask for a file", describe::title(on.node())));
            }
        }
        self.layers.expect_own(None);
        let underway = self.start_action("upload", Some(on.node()), Spot::default(), Some(file.name)).await?;
        let given =
            if is_input { self.sight.attach_file(on.node(), path).await } else { browser.answer_chooser(path).await };
        self.finish_action(underway, given, Patience::Brief).await.map(drop)
    }

    pub async fn download(&mut self, Download { what, into }: &Download) -> Result<()> {
        let begun = self.sight.browser.downloads().len();
        if let Some(earlier) = self.effort.downloads.filter(|earlier| *earlier < begun) {
            // A person made the press during a pause.
            return self.keep_download(earlier, into, &what.to_string()).await;
        }
        let press = self.ground(&Want::new("download", Use::Press, what)).await?.into_press(Purpose::Middle);
        let (earlier, title) = (self.sight.browser.downloads().len(), describe::title(press.on.node()));
        self.effort.downloads = Some(earlier);
        self.press(press).await?;
        self.keep_download(earlier, into, &title).await
    }

    /// Waits for the download that follows the `earlier` ones, and records it.
    pub async fn keep_download(&mut self, earlier: usize, into: &str, pressed: &str) -> Result<()> {
        let (browser, began) = (self.sight.browser.clone(), Instant::now());
        let wait = self.effort.patience.max(NAVIGATION_WAIT);
        if self.attend(browser.await_download(earlier, wait, false)).await??.is_none() {
            return failed(format!("pressing {pressed} started no download within {} seconds", wait.as_secs()));
        }
        let wait = self.effort.patience.max(DOWNLOAD_WAIT).saturating_sub(began.elapsed());
        let download = self.attend(browser.await_download(earlier, wait, true)).await??;
        let download = match download.map(|download| (download.progress, download)) {
            Some((DownloadProgress::Complete, download)) => download,
            Some((DownloadProgress::TooLarge, _)) => {
                return failed(format!("the file is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
            }
            Some(_) => return failed("the download broke off"),
            None => return failed("the download did not finish in time; raise the step's `timeout`"),
        };
        let file =
            self.host.store_file(&self.masker.mask(&download.name), browser.read_download(&download).await?).await?;
        self.keep(into, json!(file), &browser.tab()?.url, pressed);
        Ok(())
    }
}
