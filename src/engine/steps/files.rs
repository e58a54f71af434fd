//! `upload`, `download` and `save`.

use std::io::Cursor;

use serde_json::json;
use tokio::io::AsyncReadExt;
use tokio::time::Instant;

use super::navigate::click_through;
use crate::browser::{DownloadProgress, Picture};
use crate::dom::markdown::markdown;
use crate::dom::matching::Use;
use crate::dom::{Snapshot, describe};
use crate::engine::actor::input::{Input, Purpose};
use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::resolve::target::{Want, locate};
use crate::engine::safety::gate::RiskSource;
use crate::engine::thresholds::{DOWNLOAD_WAIT, EFFECT_WAIT, NAVIGATION_WAIT};
use crate::page::{Gesture, Patience};
use crate::task::{Download, Edit, FailureCode, PageFormat, Save, Source, Upload};
use crate::text::{self, Risk};

/// Whether the target has been pressed, and asked for no file.
#[derive(Default)]
pub struct Uploading(bool);

pub async fn upload(
    cx: &mut Context<'_, '_>,
    Upload { to, files }: &Upload,
    Uploading(drops): &mut Uploading,
) -> Attempt {
    let resolved = locate(cx, &Want::new("upload", Use::Upload, to)).await?;
    let (mut names, mut paths, found) = (Vec::new(), Vec::new(), resolved.found.clone());
    for id in files {
        let missing = || Failure::not_found(format!("there is no file {id}"));
        let folder = cx.view().staging_folder();
        let path = cx.task.host.load_file(id, &folder).await?.ok_or_else(missing)?;
        names.push(path.file_name().unwrap_or_default().display().to_string());
        paths.push(path.display().to_string());
    }
    let title = describe::title(found.node());
    if !*drops && found.node().control().is_none_or(|control| control.kind() != "file") {
        let pressed = cx.perform(resolved.into_click(Purpose::Middle)).await?;
        if !cx.view().await_chooser(EFFECT_WAIT).await? {
            if pressed.after.url != pressed.before.url {
                return Err(Failure::refused(format!("pressing {title} did not ask for a file")).into());
            }
            *drops = true;
            return Err(Unfinished::Progress);
        }
    }
    // Many pages send a file as soon as they are given it.
    let gesture = if *drops { Gesture::DropFiles(paths) } else { Gesture::Upload(paths) };
    let given =
        cx.perform(Input { purpose: Purpose::Last, ..Input::to(found, gesture) }.shown_as(names.join(", "))).await?;
    // Many pages claim every drop, only so that a stray one does not take the browser away.
    if *drops && given.is_nothing() && !given.sent {
        let has_changed =
            |now: &Snapshot| now.text() != given.before.text() || now.nodes().count() != given.before.nodes().count();
        if cx.await_effect(EFFECT_WAIT, has_changed).await?.is_none() && cx.view().requests().is_empty() {
            return Err(Failure::refused(format!("nothing came of dropping the file on {title}")).into());
        }
    }
    Ok(())
}

#[derive(Default)]
pub struct Downloading {
    /// How many downloads there had been before the step's press.
    earlier: Option<usize>,
    catcher: Option<Box<dyn Send + Sync>>,
}

pub async fn download(
    cx: &mut Context<'_, '_>,
    Download { what, into }: &Download,
    Downloading { earlier, catcher }: &mut Downloading,
) -> Attempt {
    // A person has made the press, during a pause.
    if !cx.position().turns().is_empty() || earlier.is_some_and(|earlier| earlier < cx.view().downloads().len()) {
        let earlier = earlier
            .ok_or_else(|| Failure::not_found("the press went through, and its file was lost with the browser"))?;
        return keep_download(cx, earlier, into, &what.to_string()).await;
    }
    let mut resolved = locate(cx, &Want::new("download", Use::Press, what)).await?;
    // A link that says "Buy" mostly leads to a page that asks. One that gives a file leads nowhere.
    if let risk @ Some(Risk::Payment) = text::risk_of_control(&resolved.found.node().name()) {
        resolved.source = RiskSource::Judged(risk, 1.0);
    }
    let (earlier, title) = (*earlier.insert(cx.view().downloads().len()), describe::title(resolved.found.node()));
    catcher.get_or_insert_with(|| cx.view().catch_files(&resolved.found.snapshot));
    click_through(cx, Input { follows_tabs: false, ..resolved.into_click(Purpose::Middle) }).await?;
    keep_download(cx, earlier, into, &title).await
}

/// Waits for the download that follows the `earlier` ones, and records it.
pub async fn keep_download(cx: &mut Context<'_, '_>, earlier: usize, into: &str, pressed: &str) -> Attempt {
    let (view, began, timeout) = (cx.view(), Instant::now(), cx.tools.attempts.timeout);
    let wait = timeout.max(NAVIGATION_WAIT);
    if view.await_download(earlier, wait, false).await?.is_none() {
        return Err(Failure::rejected(format!(
            "pressing {pressed} started no download within {} seconds",
            wait.as_secs()
        ))
        .into());
    }
    let download =
        view.await_download(earlier, timeout.max(DOWNLOAD_WAIT).saturating_sub(began.elapsed()), true).await?;
    let incomplete = |why: &str| Failure::new(FailureCode::Incomplete, why);
    let download =
        download.ok_or_else(|| incomplete("the download did not finish in time; raise the step's `timeout`"))?;
    match download.progress {
        DownloadProgress::Complete => {}
        DownloadProgress::TooLarge(limit) => {
            return Err(incomplete(&format!("the file is over the limit of {} MiB", limit >> 20)).into());
        }
        DownloadProgress::Running | DownloadProgress::Failed => return Err(incomplete("the download broke off").into()),
    }
    let (name, mut content) = (cx.task.masker.mask(&download.name), view.read_download(&download).await?);
    let mut start = Vec::new();
    (&mut content).take(200).read_to_end(&mut start).await.map_err(|_| incomplete("the download could not be read"))?;
    if is_page_in_disguise(&name, &start) {
        return Err(Failure::rejected(format!(
            "the site sent a web page in place of {name}, as it does with an error or a sign-in"
        ))
        .into());
    }
    let file = cx.task.host.store_file(&name, &mut content).await?;
    let url = view.snapshot().map(|snapshot| snapshot.url.clone()).unwrap_or_default();
    cx.keep(into, Edit::Set(json!(file)), &url, pressed);
    Ok(())
}

pub async fn save(cx: &mut Context<'_, '_>, Save { format, into }: &Save) -> Attempt {
    let snapshot = cx.look(Patience::Full).await?;
    cx.expect_no_alert(&snapshot)?;
    cx.expect_no_banner(&snapshot)?;
    cx.expect_loaded()?;
    if snapshot.dialog.is_some() || snapshot.frames.is_empty() {
        return Err(Failure::refused("the page cannot be saved while it asks a question, or has not loaded").into());
    }
    let (view, masker) = (cx.view(), &cx.task.masker);
    let bytes = match format {
        PageFormat::Pdf => view.pdf().await?,
        PageFormat::Png => view.screenshot(Picture::Whole).await?,
        PageFormat::Markdown => markdown(&snapshot, masker).into_bytes(),
    };
    let file = cx.task.host.store_file(&format!("{into}.{}", format.extension()), &mut Cursor::new(bytes)).await?;
    // An error page can be saved too, and is one still.
    cx.record(
        into,
        Edit::Set(json!(file)),
        Source { url: snapshot.url.clone(), text: snapshot.title.clone(), ..Source::default() },
    );
    Ok(())
}

fn is_page_in_disguise(name: &str, bytes: &[u8]) -> bool {
    // Word and Excel open HTML, and many exports rely on that.
    const MAY_BE_HTML: [&str; 7] = ["html", "htm", "xhtml", "mht", "xls", "doc", "txt"];
    let start = String::from_utf8_lossy(bytes)
        .trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
        .to_lowercase();
    let is_html = start.starts_with("<!doctype html") || start.starts_with("<html");
    is_html && name.rsplit_once('.').is_some_and(|(_, ending)| !MAY_BE_HTML.contains(&ending.to_lowercase().as_str()))
}
