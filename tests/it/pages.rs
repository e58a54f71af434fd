//! Runs the cases in `tests/pages`.

use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use libtest_mimic::{Failed, Trial};
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

use crate::support::cases::{self, Play, believed};
use crate::support::models::{Jev, Llm};
use crate::support::{Site, TestApp};

/// Started by the first case that needs it, and stopped when the last case is done.
struct Shared {
    app: OnceCell<TestApp>,
    site: OnceCell<Site>,
    runtime: Runtime,
}

/// A test for each case, named like `pages::lists/for-each-row`.
pub fn trials() -> Vec<Trial> {
    let shared = Arc::new(Shared { app: OnceCell::new(), site: OnceCell::new(), runtime: Runtime::new().unwrap() });
    let trial = |name: PathBuf| {
        let shared = shared.clone();
        Trial::test(format!("pages::{}", name.display()), move || shared.runtime.block_on(run_case(&name, &shared)))
    };
    cases::named("").into_iter().map(trial).collect()
}

async fn run_case(name: &Path, shared: &Shared) -> Result<(), Failed> {
    let run = shared.site.get_or_init(Site::start).await.run();
    let mut case = cases::load(name, &run).map_err(|fault| format!("the case cannot be read: {fault:#}"))?;
    let jev = case.jev.take().map(|rules| Jev::exact(move |asked| believed(&rules, asked)));
    let (jev, llm) = (OptionFuture::from(jev).await, OptionFuture::from(case.llm.take().map(Llm::saying)).await);
    let models: Vec<_> = jev.iter().flat_map(Jev::settings).chain(llm.iter().flat_map(Llm::settings)).collect();
    let app = if models.is_empty() && case.settings.is_empty() {
        shared.app.get_or_init(TestApp::start).await
    } else {
        &TestApp::builder().envs(models).envs(&case.settings).start().await
    };

    let sent = || {
        let requests = jev.iter().flat_map(|jev| jev.requests()).chain(llm.iter().flat_map(|llm| llm.requests()));
        // JSON that is quoted inside JSON reads as it would alone.
        requests.map(|request| request.to_string().replace('\\', "")).collect()
    };
    let mut play = Play::new(name, app, run);
    let outcome = AssertUnwindSafe(play.through(case, sent)).catch_unwind().await;
    let Err(fault) = outcome.unwrap_or_else(|panic| Err(anyhow!(panic.downcast::<String>().unwrap_or_default())))
    else {
        return Ok(());
    };
    let asked = jev.map(|jev| format!("\n  Jev was asked {:.400}", jev.asked().join(" "))).unwrap_or_default();
    Err(format!("{fault:#}{asked}{}", play.abandon().await).into())
}
