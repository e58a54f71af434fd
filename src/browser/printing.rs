//! Makes a PDF of what a page printed.
//!
//! By the time that Chrome could print it, the page may have closed its window or put its content back, and Chrome
//! cannot print one frame alone. So the page hands over a copy, which is drawn in a tab of its own.

use chromiumoxide_cdp::cdp::browser_protocol::{fetch, network, page, target};
use data_encoding::BASE64;

use super::context::{Context, refused};
use super::error::{BrowserError, Result};
use super::protocol::{DEADLINE, ROOT};
use super::setup::documents;
use super::state::{Printer, Printout, State, Tab};

pub async fn to_pdf(context: &Context, printout: Printout) -> Result<Vec<u8>> {
    let create = target::CreateTargetParams {
        browser_context_id: Some(context.0.id.clone()),
        ..target::CreateTargetParams::new("about:blank")
    };
    let id = context.protocol().call(ROOT, create).await?.target_id.inner().clone();
    let find = |state: &State| state.tabs.iter().find(|tab| tab.id == id).cloned();
    context.until(DEADLINE, |state| find(state).is_some()).await?;
    let tab = find(&context.state()).ok_or(BrowserError::Unresponsive)?;
    let pdf = print_in(context, &tab, printout).await;
    context.0.state.send_modify(|state| state.printer = None);
    context.close_tab(&tab);
    context.switch_to(&context.tab()?);
    pdf
}

/// The copy is served at the page's own address, so that its pictures and styles load as they did there.
async fn print_in(context: &Context, tab: &Tab, Printout { url, html }: Printout) -> Result<Vec<u8>> {
    let (protocol, session) = (context.protocol(), &tab.session);
    context.0.state.send_modify(|state| state.printer = Some(Printer { tab: tab.id.clone(), html, has_loaded: false }));
    protocol.send(session, network::SetBypassServiceWorkerParams::new(true)).done().await?;
    let hold = fetch::EnableParams::builder().pattern(documents(fetch::RequestStage::Request)).build();
    protocol.send(session, hold).done().await?;
    protocol.send(session, page::NavigateParams::new(url)).done().await?;
    // A picture that never comes is left out, as it would be on paper.
    context.until(DEADLINE, |state| state.printer.as_ref().is_some_and(|printer| printer.has_loaded)).await?;
    let print = page::PrintToPdfParams::builder().prefer_css_page_size(true).print_background(true).build();
    BASE64.decode(protocol.call(session, print).await?.data.as_ref()).map_err(refused)
}
