//! Whether a value that has been found is the page's last word, or stands in for one that a request is to bring.

use std::time::Duration;

use crate::engine::attempt::{Attempt, Unfinished};
use crate::engine::context::Context;
use crate::engine::program::Failure;
use crate::engine::thresholds::LOADING_WAIT;
use crate::task::Target;
use crate::text::Phrase;

/// What pages draw before they know a figure.
fn is_placeholder(text: &str) -> bool {
    let has_figure = text.contains(|letter: char| letter.is_numeric() && letter != '0');
    !has_figure && (text.contains('0') || !text.contains(char::is_alphabetic) || Phrase::Loading.is(text))
}

/// Waits while a request may yet replace the text, and fails if the one that should have has failed.
pub fn expect_arrived(cx: &Context, what: &Target, text: &str) -> Attempt {
    let is_placeholder = is_placeholder(text);
    // What a page asks for as it loads is as likely a long poll, so only a placeholder waits for that.
    let is_due =
        if is_placeholder { cx.view().is_fetching() } else { cx.follows_input() && cx.reaction().is_fetching() };
    // One that outlasts the wait is a long poll.
    if (is_due || (is_placeholder || cx.follows_input()) && cx.view().is_behind())
        && cx.tools.attempts.elapsed()
            < cx.tools.attempts.timeout.max(if is_placeholder { LOADING_WAIT } else { Duration::ZERO })
    {
        return Err(Unfinished::Busy);
    }
    match cx.reaction().failed_fetch().filter(|_| is_placeholder) {
        Some(why) => {
            Err(Failure::rejected(format!("{what} shows \"{text}\", but {why}, so that may not be its value")).into())
        }
        None => Ok(()),
    }
}
