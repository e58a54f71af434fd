//! Runs the cases in `tests/pages`.

use std::panic::AssertUnwindSafe;
use std::path::Path;

use anyhow::anyhow;
use futures_util::future::OptionFuture;
use futures_util::{FutureExt, StreamExt, stream};

use crate::support::cases::{self, Play, believed};
use crate::support::models::{Jev, Llm};
use crate::support::{Site, TestApp};

const AT_ONCE: usize = 4;

#[tokio::test]
async fn every_case_does_what_it_expects() {
    let names = cases::named(&std::env::var("CASES").unwrap_or_default());
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let outcomes = stream::iter(&names).map(|name| failure_of(name, &app, &site)).buffer_unordered(AT_ONCE);
    let mut failures: Vec<String> = outcomes.filter_map(std::future::ready).collect().await;
    failures.sort();
    // The log's end is about whichever case ran last, so it is not shown.
    drop(app);
    let tally = format!("{} of {} cases passed", names.len() - failures.len(), names.len());
    println!("{tally}");
    assert!(failures.is_empty(), "\n\n{}\n\n{tally}. CASES=WORD,WORD runs some of them.", failures.join("\n\n"));
}

async fn failure_of(name: &Path, shared: &TestApp, site: &Site) -> Option<String> {
    let run = site.run();
    let mut case = match cases::load(name, &run) {
        Ok(case) => case,
        Err(fault) => return Some(format!("FAIL {}: the case cannot be read: {fault:#}", name.display())),
    };
    let jev = case.jev.take().map(|rules| Jev::exact(move |asked| believed(&rules, asked)));
    let (jev, llm) = (OptionFuture::from(jev).await, OptionFuture::from(case.llm.take().map(Llm::saying)).await);
    let models: Vec<_> = jev.iter().flat_map(Jev::settings).chain(llm.iter().flat_map(Llm::settings)).collect();
    let needs_own = !models.is_empty() || !case.settings.is_empty();
    let own = OptionFuture::from(needs_own.then(|| TestApp::builder().envs(models).envs(&case.settings).start())).await;

    let sent = || {
        let requests = jev.iter().flat_map(|jev| jev.requests()).chain(llm.iter().flat_map(|llm| llm.requests()));
        // JSON that is quoted inside JSON reads as it would alone.
        requests.map(|request| request.to_string().replace('\\', "")).collect()
    };
    let mut play = Play::new(name, own.as_ref().unwrap_or(shared), run);
    let outcome = AssertUnwindSafe(play.through(case, sent)).catch_unwind().await;
    let fault = outcome.unwrap_or_else(|panic| Err(anyhow!(panic.downcast::<String>().unwrap_or_default()))).err()?;
    let asked = jev.map(|jev| format!("\n  Jev was asked {:.400}", jev.asked().join(" "))).unwrap_or_default();
    Some(format!("FAIL {}: {fault:#}{asked}{}", name.display(), play.abandon().await))
}
