//! What the words around a list say: how long it is, and what its controls do.

use std::sync::LazyLock;

use regex::Regex;

use super::meaning::singular;
use super::names::fold;
use super::vocabulary::list;
use super::{pattern, words};

/// A longer line is prose, whose numbers are about something else.
const LONGEST_COUNT: usize = 100;

/// A kind of wording in or beside a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListPhrase {
    TotalRow,
    PartTotalRow,
    LoadingRow,
    NoRows,
    LoadFailed,
    MoreRows,
    NextRows,
    PreviousRows,
    FirstPage,
    LastPage,
    Page,
    Paging,
    NotPaging,
    SideList,
    /// The title of a list that shows only some of its kind.
    Selection,
    Quantity,
}

impl ListPhrase {
    pub fn is_in(self, text: &str) -> bool {
        list(&format!("{self:?}")).is_in(text)
    }

    /// Whether the whole text is such a phrase.
    pub fn is(self, text: &str) -> bool {
        text.len() <= LONGEST_COUNT && list(&format!("{self:?}")).whole(text).is_some()
    }
}

/// What a line states of a list's length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// "11–20 of 57". The total is absent if it is an estimate.
    Range { first: usize, last: usize, total: Option<usize> },
    /// "Showing 10 of 57".
    Part { shown: usize, total: usize },
    /// "Page 2 of 6".
    Page { page: usize, pages: usize },
    /// "57 results". It is `named` if it calls the rows what the step does.
    Total { total: usize, named: bool },
}

const WHOLE: &str = r"(\d{1,3}(?:[,. ]\d{3})+|\d+)";
const OF: &str = r"(?:of|out of|von|sur|de|van|di|av|z|из|/)";
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:^|[^\d.,/:-]){WHOLE} ?(?:-|\.{{2,3}}|to|bis|a|al) ?{WHOLE} ?(?:[a-z]+ )??{OF} ?([a-z ]*){WHOLE}(\+?)"
    ))
});
/// "0 - 24 (58 total)", or "1 - 10 in total 14".
static RANGE_AND_TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?:^|[^\d.,/:-]){WHOLE} ?(?:-|to) ?{WHOLE}[a-z ,(]+?(?:{WHOLE} (?:in )?total\b|total:? {WHOLE})"
    ))
});
static PAGE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"\b(?:page|seite|pagina|strona|sida|sayfa|страница):? {WHOLE} ?{OF} ?{WHOLE}")));
static PART: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"^([a-z ]*){WHOLE} {OF} {WHOLE}([a-z .]*)$")));
static TOTAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^([a-z :]*\(?){WHOLE}\)?([a-z .]*?)(?: for .*| \(.*\))?$")));

/// What a line says of the length of a list of `what`.
pub fn counts(line: &str, what: &str) -> Vec<Count> {
    if line.len() > LONGEST_COUNT || !line.contains(|mark: char| mark.is_ascii_digit()) {
        return Vec::new();
    }
    let line = fold(line);
    let whole = |digits: &str| digits.replace([',', '.', ' '], "").parse::<usize>().ok();
    let range = RANGE.captures(&line).and_then(|found| {
        let (first, last, total) = (whole(&found[1])?, whole(&found[2])?, whole(&found[4])?);
        let is_exact = !list("estimates").is_in(&found[3]) && found[5].is_empty();
        (first <= last && last <= total).then_some(Count::Range { first, last, total: is_exact.then_some(total) })
    });
    let page =
        PAGE.captures(&line).and_then(|found| Some(Count::Page { page: whole(&found[1])?, pages: whole(&found[2])? }));
    let part = PART.captures(&line).and_then(|found| {
        let around = format!("{} {}", &found[1], &found[4]);
        let is_count = noun(&around, what).is_some() || list("around a count").whole(&around).is_some();
        Some(Count::Part { shown: whole(&found[2])?, total: whole(&found[3])? }).filter(|_| is_count)
    });
    let total = TOTAL.captures(&line).and_then(|found| {
        // "Invoice 12" is one of them, and "Invoices (12)" or "Invoices: 12" counts them.
        let is_after = found[3].contains(char::is_alphabetic) || found[1].contains(['(', ':']);
        let named = noun(&format!("{} {}", &found[1], &found[3]), what).filter(|_| is_after)?;
        Some(Count::Total { total: whole(&found[2])?, named })
    });
    // Such a range may count from 0, so only its length is sure.
    let stretch = RANGE_AND_TOTAL.captures(&line).and_then(|found| {
        let (first, last, total) =
            (whole(&found[1])?, whole(&found[2])?, whole(found.get(3).or(found.get(4))?.as_str())?);
        (first <= last && last <= total).then_some(Count::Part { shown: last - first + 1, total })
    });
    [range, page, part, stretch, total].into_iter().flatten().collect()
}

/// Some if the words only name rows, and then whether they do so in the words of `what`.
fn noun(around: &str, what: &str) -> Option<bool> {
    let mut rest = words(around);
    list("around a count").take(&mut rest);
    let is_generic = !list("rows").take(&mut rest).is_empty();
    let what: Vec<_> = words(what).iter().map(|word| singular(word)).collect();
    let is_named = rest.iter().any(|word| what.last() == Some(&singular(word)));
    (rest.iter().all(|word| what.contains(&singular(word))) && (is_named || is_generic)).then_some(is_named)
}

/// Whether a heading is one of a series that parts a single list: a day, a month, a year or a letter.
pub fn is_in_series(heading: &str) -> bool {
    let mut rest = words(heading.lines().next().unwrap_or_default());
    let is_single = |word: &String| word.chars().count() == 1 && word.starts_with(char::is_alphabetic);
    if rest.len() == 1 && is_single(&rest[0]) {
        return true;
    }
    let named: usize =
        ["months", "weekdays", "near days", "spans of time"].map(|name| list(name).take(&mut rest).len()).iter().sum();
    list("header filler").take(&mut rest);
    let has_year = rest.iter().any(|word| word.len() >= 4 && (word.starts_with("20") || word.contains(".20")));
    (named > 0 || has_year) && rest.iter().all(|word| word.starts_with(|mark: char| mark.is_ascii_digit()))
}

/// Whether a text draws nothing.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|mark| mark.is_whitespace() || matches!(mark, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'))
}
