//! The numbers in a value, each with the words on either side of it.

use std::ops::Range;

use super::Unreadable;
use super::numbers::{Figure, figures};
use super::vocabulary::list;

/// What pipes and recipes are divided into. Nothing is scored out of these, unless it is counted too.
const DENOMINATORS: [f64; 7] = [2.0, 3.0, 4.0, 8.0, 16.0, 32.0, 64.0];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Money,
    Percent,
    Plain,
}

impl Kind {
    pub fn asked_by(label: &str) -> Option<Self> {
        let lists = [("labels a share", Self::Percent), ("labels a count", Self::Plain), ("labels money", Self::Money)];
        let named = || lists.into_iter().find(|(name, _)| list(name).is_in(label)).map(|(_, kind)| kind);
        label.contains('%').then_some(Self::Percent).or_else(named)
    }
}

pub(super) struct Part<'a> {
    /// The whole value.
    pub text: &'a str,
    /// The number with its currency or its percent sign.
    pub span: Range<usize>,
    pub readings: Result<Vec<f64>, Unreadable>,
    pub kind: Kind,
    /// What stands in its line between it and the numbers on either side.
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Part<'a> {
    pub fn shown(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// Whether no number comes before it in its line.
    pub fn is_first_in_line(&self) -> bool {
        self.text[..self.span.start - self.before.len()].chars().next_back().is_none_or(|mark| mark == '\n')
    }

    pub fn is_last_in_line(&self) -> bool {
        self.text[self.span.end + self.after.len()..].chars().next().is_none_or(|mark| mark == '\n')
    }

    pub fn has_words(&self) -> bool {
        self.before.contains(char::is_alphabetic) || self.after.contains(char::is_alphabetic)
    }

    /// Whether it opens its line in brackets that hold no more than it and a currency: "(1,200.00)", "$(1,200.00)".
    pub fn is_in_accounting_brackets(&self) -> bool {
        let sides = self.before.split_once('(').zip(self.after.split_once(')'));
        self.is_first_in_line()
            && sides.is_some_and(|((outside, before), (after, _))| {
                [outside, before, after].into_iter().all(may_be_currency)
            })
    }

    pub fn is_in_brackets(&self) -> bool {
        let before = &self.text[..self.span.start];
        before.rfind(['(', '[']) > before.rfind([')', ']'])
    }
}

/// Whether a text is no more than a currency's sign or code, be it a known one or not.
pub(super) fn may_be_currency(text: &str) -> bool {
    text.chars().filter(|mark| !mark.is_whitespace() && *mark != '.').count() <= 3
        && !text.contains(|mark: char| mark.is_lowercase() || mark.is_numeric())
}

pub(super) fn parts<'a>(text: &'a str, language: &str) -> Vec<Part<'a>> {
    let mut parts: Vec<Part> = Vec::new();
    for Figure { value, currency, mut span } in figures(text, language) {
        let percent = text[span.end..].trim_start_matches([' ', '\u{a0}', '\u{202f}']).strip_prefix('%');
        span.end = percent.map_or(span.end, |rest| text.len() - rest.len());
        let kind = match (currency, percent) {
            (Some(_), _) => Kind::Money,
            (_, Some(_)) => Kind::Percent,
            _ => Kind::Plain,
        };
        parts.push(Part { text, readings: value.map(|value| vec![value]), kind, span, before: "", after: "" });
        join_fraction(&mut parts, text);
    }
    let spans: Vec<_> = parts.iter().map(|part| part.span.clone()).collect();
    for (at, part) in parts.iter_mut().enumerate() {
        let from = at.checked_sub(1).map_or(0, |at| spans[at].end).min(part.span.start);
        let to = spans.get(at + 1).map_or(text.len(), |next| next.start).max(part.span.end);
        part.before = text[from..part.span.start].rsplit(['\n', '\t']).next().unwrap_or_default();
        part.after = text[part.span.end..to].split(['\n', '\t']).next().unwrap_or_default();
    }
    parts
}

/// Makes one part of the last two or three, if they are a fraction. "4/5" and "3/4 done" are a count and its whole.
fn join_fraction<'a>(parts: &mut Vec<Part<'a>>, text: &'a str) {
    let whole_number = |part: &Part| part.shown().parse::<i32>().ok().map(f64::from);
    let [.., above, below] = &parts[..] else { return };
    let (Some(count), Some(of)) = (whole_number(above), whole_number(below)) else { return };
    let Some(slash @ ("/" | "⁄")) = text.get(above.span.end..below.span.start) else { return };
    if count.abs() >= of {
        return;
    }
    let (mut span, after) =
        (above.span.start..below.span.end, text[below.span.end..].lines().next().unwrap_or_default());
    let whole = parts.len().checked_sub(3).map(|at| &parts[at]);
    let whole = whole.filter(|whole| matches!(text.get(whole.span.end..span.start), Some(" " | "-")));
    let whole = whole
        .and_then(|whole| Some((whole_number(whole)?, whole.span.start)))
        .filter(|_| DENOMINATORS.contains(&of) || slash == "⁄");
    let is_measured = after.starts_with(['"', '″', '”']) || list("measured in fractions").is_in(after);
    let readings = match whole {
        Some((whole, start)) => {
            span.start = start;
            parts.pop();
            vec![whole + (count / of).copysign(whole)]
        }
        None if is_measured || slash == "⁄" => vec![count / of],
        None if DENOMINATORS.contains(&of) && count != 0.0 && !after.contains(char::is_alphabetic) => {
            vec![count, count / of]
        }
        None => vec![count],
    };
    parts.truncate(parts.len() - 2);
    parts.push(Part { text, readings: Ok(readings), kind: Kind::Plain, span, before: "", after: "" });
}
