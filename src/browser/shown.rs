//! Turns a file that Chrome would only show into a download, while a step is waiting for one.

use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use serde_json::Value;

use super::protocol::Protocol;
use super::state::State;

/// In a frame only a PDF counts, since pages load text and pictures into frames for their own ends.
fn is_file(content_type: &str, is_tab: bool) -> bool {
    let kind = content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    kind == "application/pdf" || is_tab && !["", "text/html", "application/xhtml+xml"].contains(&kind.as_str())
}

/// Lets a document's answer through, as an attachment if it is a file.
pub fn pass_response(protocol: &Protocol, session: &str, paused: &Value, is_tab: bool) {
    let id = paused["requestId"].as_str().unwrap_or_default().to_owned();
    let mut headers: Vec<fetch::HeaderEntry> =
        serde_json::from_value(paused["responseHeaders"].clone()).unwrap_or_default();
    let place_of = |name: &str| headers.iter().position(|header| header.name.eq_ignore_ascii_case(name));
    let (kind, disposition) = (place_of("content-type"), place_of("content-disposition"));
    if paused["responseStatusCode"] != 200 || !kind.is_some_and(|at| is_file(&headers[at].value, is_tab)) {
        protocol.send(session, fetch::ContinueRequestParams::new(id));
        return;
    }
    let given = disposition.map(|at| headers.remove(at).value).unwrap_or_default();
    headers.push(fetch::HeaderEntry::new("Content-Disposition", as_attachment(&given)));
    let changed = fetch::ContinueResponseParams {
        response_code: Some(200),
        response_headers: Some(headers),
        ..fetch::ContinueResponseParams::new(id)
    };
    protocol.send(session, changed);
}

/// It keeps the file's name, if the server gave one.
fn as_attachment(disposition: &str) -> String {
    let name = disposition.to_ascii_lowercase().find("filename").map(|at| &disposition[at..]);
    name.map_or("attachment".into(), |name| format!("attachment; {name}"))
}

/// A file that a script made has no answer to change. If this frame shows one, the page that made it saves it.
pub fn save_if_made(protocol: &Protocol, state: &State, session: &str, frame: &Value) {
    let tab = state.tabs.iter().find(|tab| frame["id"] == tab.id);
    let is_made = frame["url"].as_str().is_some_and(|url| url.starts_with("blob:") || url.starts_with("data:"));
    if is_made && is_file(frame["mimeType"].as_str().unwrap_or_default(), tab.is_some()) {
        let maker = tab.and(state.tab()).map_or(session, |current| &current.session);
        let save =
            format!("Object.assign(document.createElement('a'), {{href: {}, download: ''}}).click()", frame["url"]);
        protocol
            .send(maker, runtime::EvaluateParams { user_gesture: Some(true), ..runtime::EvaluateParams::new(save) });
    }
}

/// Answers a request with a copy of a page. It runs no script, and can neither navigate nor send a form.
pub fn serve_copy(protocol: &Protocol, session: &str, request: String, html: &str) {
    let headers =
        [("Content-Type", "text/html; charset=utf-8"), ("Content-Security-Policy", "sandbox allow-same-origin")];
    let page = fetch::FulfillRequestParams {
        response_headers: Some(headers.map(|(name, value)| fetch::HeaderEntry::new(name, value)).into()),
        body: Some(data_encoding::BASE64.encode(html.as_bytes()).into()),
        ..fetch::FulfillRequestParams::new(request, 200)
    };
    protocol.send(session, page);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_never_a_file_and_a_frame_is_one_only_as_a_pdf() {
        assert!(is_file("Application/PDF; qs=0.9", false) && is_file("text/plain", true));
        assert!(!is_file("text/html; charset=utf-8", true) && !is_file("image/gif", false) && !is_file("", true));
    }

    #[test]
    fn an_attachment_keeps_its_name() {
        assert_eq!(as_attachment("inline; FileName=\"a b.pdf\""), "attachment; FileName=\"a b.pdf\"");
        assert_eq!(as_attachment("filename=a.pdf"), "attachment; filename=a.pdf");
        assert_eq!(as_attachment("inline"), "attachment");
    }
}
