//! A page with no browser: one box, whose button sends a row or adds it to a list that "Save all" sends.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::snapshot;
use super::world::World;
use crate::browser::{BrowserError, Download, LoadFailure, Picture, Request, RequestKind, Result, Tab};
use crate::dom::{DocumentId, Node, Snapshot};
use crate::page::{EarlierPage, Gesture, Mark, Miss, Page, Patience, ReadBack, Spot, WebStorage};
use crate::task::{Cookie, HttpLogin};
use crate::vault::Masker;

/// How the page is built.
#[derive(Debug, Clone, Copy)]
pub struct Design {
    pub button: &'static str,
    pub kind: RequestKind,
    pub address: &'static str,
    /// Whether it sends with a method that writes.
    pub writes: bool,
    /// Whether rows stay in the page until "Save all".
    pub gathers: bool,
}

pub struct Form {
    world: Arc<World>,
    design: Design,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    loads: usize,
    typed: String,
    rows: Vec<String>,
    requests: Vec<Request>,
}

impl Form {
    pub fn new(world: Arc<World>, design: Design) -> Self {
        Self { world, design, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn send(&self, rows: Vec<String>) {
        let mut request = Request::new(self.design.kind, self.design.address.into(), self.design.writes);
        (request.open, request.status) = (false, Some(200));
        self.state().requests.push(request);
        self.world.state().ledger.extend(rows);
    }

    fn press(&self, name: &str) {
        if name == "Save all" {
            let rows = std::mem::take(&mut self.state().rows);
            return self.send(rows);
        }
        let row = std::mem::take(&mut self.state().typed);
        if self.design.gathers { self.state().rows.push(row) } else { self.send(vec![row]) }
    }

    fn tokens(&self) -> Vec<Value> {
        let State { typed, rows, .. } = &*self.state();
        let button = |id: usize, name: &str| {
            let control = json!({"role": "button", "name": name, "from": "text"});
            [json!({"id": id, "tag": "button", "role": "button", "box": 2, "control": control}), name.into(), 0.into()]
        };
        let line = |id: usize, tag: &str, role: &str, words: &str| {
            [json!({"id": id, "tag": tag, "role": role, "box": 2}), words.into(), 0.into()]
        };
        let field =
            json!({"role": "textbox", "name": "Name", "from": "label", "field": {"kind": "text", "value": typed}});
        let mut tokens = vec![json!({"id": 1, "tag": "body", "box": 2})];
        tokens.extend(line(2, "h1", "heading", "Members"));
        tokens.extend([json!({"id": 3, "tag": "input", "role": "textbox", "control": field}), 0.into()]);
        tokens.extend(button(4, self.design.button));
        tokens.extend(rows.iter().zip(10..).flat_map(|(row, id)| line(id, "li", "listitem", row)));
        tokens.extend(self.design.gathers.then(|| button(5, "Save all")).into_iter().flatten());
        tokens.push(0.into());
        tokens
    }
}

#[async_trait]
impl Page for Form {
    async fn snapshot(&self) -> Result<Snapshot> {
        self.world.call().await;
        let document = self.state().loads.to_string();
        Ok(snapshot(&document, self.tokens().into()))
    }

    async fn input(&self, gesture: &Gesture, on: Option<Node<'_>>, _: Spot) -> Result<bool> {
        self.world.call().await;
        match gesture {
            Gesture::Open(_) => self.state().loads += 1,
            Gesture::Fill(text) => self.state().typed = text.clone(),
            Gesture::Click => self.press(&on.unwrap().name()),
            other => panic!("the form takes no {other:?}"),
        }
        self.world.call().await;
        Ok(true)
    }

    fn requests_since(&self, moment: Instant) -> Vec<Request> {
        self.state().requests.iter().filter(|request| request.began >= moment).cloned().collect()
    }

    async fn mark(&self, _: &Snapshot, _: Option<&DocumentId>) -> Mark {
        Mark::default()
    }
    async fn settle(&self, _: &Mark, _: Patience, _: Option<&Snapshot>) -> Result<bool> {
        Ok(false)
    }
    async fn await_change(&self, _: &Snapshot, _: Duration) {}
    fn test_selectors(&self, _: Vec<String>) {}
    async fn point_at(&self, _: &Snapshot, _: crate::task::Point) -> Result<Option<crate::page::Pointed>> {
        Ok(None)
    }
    async fn pdf(&self, _: &Masker) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
    fn trace(&self, _: Option<Instant>) -> crate::browser::Trace {
        Default::default()
    }
    async fn screenshot(&self, _: Picture, _: &Masker) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
    fn mark_secret(&self, _: Node) {}
    async fn read_back(&self, _: Node<'_>) -> Result<Option<ReadBack>> {
        Ok(None)
    }
    async fn selection(&self, _: &Snapshot) -> Result<String> {
        Ok(String::new())
    }
    async fn accessible(&self, _: Node<'_>) -> Option<(String, String)> {
        None
    }
    async fn aim(&self, _: Node<'_>) -> Result<std::result::Result<Spot, Miss>> {
        Ok(Ok(Spot::default()))
    }
    async fn blank_spot(&self) -> Result<Option<Spot>> {
        Ok(None)
    }
    async fn share_location(&self) -> Result<()> {
        Ok(())
    }
    fn tab(&self) -> Result<Tab> {
        Ok(Tab::default())
    }
    async fn await_tabs(&self) -> Result<Vec<Tab>> {
        Ok(self.tabs())
    }
    fn tabs(&self) -> Vec<Tab> {
        vec![Tab::default()]
    }
    fn switch_to(&self, _: &Tab) {}
    async fn await_navigation(&self, _: Duration) -> Result<bool> {
        Ok(true)
    }
    async fn earlier_page(&self) -> Result<Option<EarlierPage>> {
        Ok(None)
    }
    fn load_failure(&self) -> Option<LoadFailure> {
        None
    }
    fn stop_loading(&self) {}
    fn allow_busy(&self, _: Duration) {}
    fn interrupt_script(&self) {}
    async fn await_requests(
        &self,
        _: Instant,
        _: Duration,
        _: &(dyn for<'r> Fn(&'r Request) -> bool + Sync),
    ) -> Result<bool> {
        Ok(true)
    }
    async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(Vec::new())
    }
    async fn set_cookies(&self, _: &[Cookie]) -> Vec<String> {
        Vec::new()
    }
    fn http_logins(&self) -> Vec<HttpLogin> {
        Vec::new()
    }
    async fn add_http_login(&self, _: HttpLogin) -> Result<()> {
        Ok(())
    }
    async fn read_storage(&self) -> Result<Option<WebStorage>> {
        Ok(None)
    }
    async fn write_storage(&self, _: &[WebStorage]) -> Result<()> {
        Ok(())
    }
    fn staging_folder(&self) -> std::path::PathBuf {
        Default::default()
    }
    async fn await_chooser(&self, _: Duration) -> Result<bool> {
        Ok(false)
    }
    fn catch_files(&self, _: &Snapshot) -> Box<dyn Send + Sync> {
        Box::new(())
    }
    fn downloads(&self) -> Vec<Download> {
        Vec::new()
    }
    async fn await_download(&self, _: usize, _: Duration, _: bool) -> Result<Option<Download>> {
        Ok(None)
    }
    async fn read_download(&self, _: &Download, _: &Masker) -> Result<Box<dyn crate::browser::Content>> {
        Err(BrowserError::Gone)
    }
}
