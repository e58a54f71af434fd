//! Keeps the checkpoint true to the page, and hands it to the host.

use std::collections::HashSet;
use std::sync::Arc;

use super::checkpoint::Checkpoint;
use super::halt::Halt;
use super::halt::Interrupt;
use super::pause::Pause;
use super::program::{Position, Program};
use super::safety::commit_log::{self, Change, CommitLog};
use super::safety::refusal::Refusal;
use super::safety::replay_log::{Place, ReplayLog};
use super::task::Task;
use crate::browser::BrowserError;
use crate::dom::Snapshot;
use crate::page::{Page, WebStorage};
use crate::task::{Cookie, HttpLogin, Records};

pub struct Saver<'a> {
    task: &'a Task<'a>,
    page: Arc<dyn Page>,
    log: CommitLog,
    replay: ReplayLog,
    place: Marked,
    pub cookies: Vec<Cookie>,
    pub storage: Vec<WebStorage>,
    /// One that the task has yet to deal with.
    pub refusal: Option<Refusal>,
    pub http_logins: Vec<HttpLogin>,
    /// Whether the stored checkpoint is out of date.
    is_behind: bool,
}

/// The page as the last finished step left it.
enum Marked {
    Known(Place),
    /// It is worked out only if it comes to be saved.
    Seen(ReplayLog, Arc<Snapshot>),
}

impl<'a> Saver<'a> {
    pub fn new(
        task: &'a Task<'a>,
        page: Arc<dyn Page>,
        Checkpoint { log, place, cookies, storage, refusal, http_logins, .. }: Checkpoint,
    ) -> Self {
        task.journal.set_presses(log.in_doubt_if_lost(), log.may_have_sent());
        Self {
            task,
            page,
            log,
            replay: ReplayLog::default(),
            place: Marked::Known(place),
            cookies,
            storage,
            refusal,
            http_logins,
            is_behind: false,
        }
    }

    pub fn log(&self) -> &CommitLog {
        &self.log
    }

    pub fn apply(&mut self, change: Change) {
        let before = self.log.intent().map(|_| self.log.awaits_answer());
        self.is_behind |= matches!(change, Change::Acted(_) | Change::Approved(_) | Change::MadeByHand(_));
        self.log.apply(change);
        self.is_behind |= before != self.log.intent().map(|_| self.log.awaits_answer());
        self.task.journal.set_presses(self.log.in_doubt_if_lost(), self.log.may_have_sent());
    }

    pub fn place(&self) -> Place {
        match &self.place {
            Marked::Known(place) => place.clone(),
            Marked::Seen(replay, snapshot) => replay.place(snapshot),
        }
    }

    pub fn set_place(&mut self, place: Place) {
        (self.place, self.is_behind) = (Marked::Known(place), true);
    }

    /// Makes the page as it is now the one that a restore brings back.
    pub fn mark_place(&mut self, now: &Arc<Snapshot>) {
        self.place = Marked::Seen(self.replay.clone(), now.clone());
    }

    pub fn replay(&mut self) -> &mut ReplayLog {
        &mut self.replay
    }

    /// Tells what has come to light about the last input to the place as well, which may hold that input.
    pub fn amend(&mut self, now: &Snapshot, amend: fn(&mut ReplayLog, &Snapshot)) {
        if let Marked::Seen(marked, snapshot) = &mut self.place
            && marked.has_same_last_input(&self.replay)
        {
            amend(marked, snapshot);
        }
        amend(&mut self.replay, now);
    }

    /// Moves the task to before or after its press in doubt.
    pub fn resolve(&mut self, position: &mut Position, happened: bool) {
        let mut place = self.place();
        commit_log::resolve(&mut self.log, position, &mut place, happened);
        self.task.journal.set_presses(self.log.in_doubt_if_lost(), self.log.may_have_sent());
        self.set_place(place);
        self.refusal = None;
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    /// Gives the browser the checkpoint's login. Call it before the first page is opened.
    pub async fn load_login(&self) -> Result<(), Halt> {
        let refused = self.page.set_cookies(&self.cookies).await;
        if !refused.is_empty() {
            tracing::warn!(cookies = refused.len(), "Chrome refused saved cookies");
        }
        self.task.attend(self.page.write_storage(&self.storage)).await??;
        for login in &self.http_logins {
            self.page.add_http_login(login.clone()).await?;
        }
        Ok(())
    }

    pub async fn add_cookies(&self, cookies: &[Cookie]) {
        let refused = self.page.set_cookies(cookies).await;
        if !refused.is_empty() {
            self.task.journal.note_failure(&format!("Chrome refused these cookies: {}", refused.join(", ")));
        }
    }

    /// Brings the cookies and the storage up to date. A page that cannot be read now keeps what it had.
    pub async fn capture(&mut self, now: Option<&Snapshot>) -> Result<(), BrowserError> {
        // Until a page has been opened, the browser knows nothing that the checkpoint does not.
        let Some(now) = now else { return Ok(()) };
        let (cookies, storage) = tokio::try_join!(self.page.cookies(), self.page.read_storage())?;
        let pairs = |cookies: &[Cookie]| -> HashSet<_> {
            cookies.iter().map(|cookie| (cookie.name.clone(), cookie.value.clone())).collect()
        };
        let mut has_changed = pairs(&cookies) != pairs(&self.cookies);
        (self.cookies, self.http_logins) = (cookies, self.page.http_logins());
        if let Some(mut storage) = storage {
            let before =
                self.storage.iter().position(|known| known.origin == storage.origin).map(|at| self.storage.remove(at));
            storage.databases = storage.databases.or_else(|| before.as_ref()?.databases.clone());
            has_changed |= before.map_or(!storage.is_empty(), |before| before != storage);
            self.storage.push(storage);
        }
        if has_changed {
            self.amend(now, ReplayLog::note_stored);
        }
        Ok(())
    }

    /// The checkpoint as of the last `capture`. The caller stores it.
    pub fn checkpoint(&mut self, program: &Program, pause: Option<Pause>) -> Checkpoint {
        self.task.journal.set_repaired(program.repaired);
        self.task.journal.report();
        self.is_behind = pause.is_some();
        Checkpoint {
            program: program.clone(),
            log: self.log.clone(),
            place: self.place(),
            cookies: self.cookies.clone(),
            storage: self.storage.clone(),
            refusal: self.refusal.clone(),
            http_logins: self.http_logins.clone(),
            masked: self.task.masker.secrets(),
            pause,
            unkept: Records::default(),
        }
    }

    pub async fn store(&mut self, program: &Program) -> Result<(), Interrupt> {
        self.task.host.save(&self.checkpoint(program, None)).await
    }
}
