//! Writing a date or time the way a field wants it.
//!
//! A `hint` is the field's placeholder, label and present value, joined.

use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use regex::{Captures, Regex};

use super::names::fold;
use super::{caught, locale, pattern};

static DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let part = "(?:yyyy|jjjj|aaaa|mmmm|mmm|yy|aa|jj|dd|tt|gg|mm|d|m|t|j)";
    pattern(&format!(r"\b{part}(?:(?: ?[-/.] ?|,? ){part}){{1,2}}\b|\b(?:ddmm|mmdd)(?:yy){{1,2}}\b|\byyyymmdd\b"))
});
static PART: LazyLock<Regex> = LazyLock::new(|| pattern("y+|j+|a+|m+|d+|t+|g+"));
static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:\d{4}(?<iso>[-/.])\d\d?[-/.]\d\d?|(?<one>\d\d?)(?<mark>[-/.])(?<other>\d\d?)[-/.](?<year>\d{4}|\d\d))\b",
    )
});
static NAMED_EXAMPLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:(?<day>\d\d?)(?<mark>[ -]))?(?<name>[a-z]{3,9})(?: \d\d?,)?[ -]\d{4}\b"));
static TWELVE_HOURS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:\d|mm|ss|--)(?<gap> ?)(?:[ap]\.?m|aa?|tt)\b|\bam ?/ ?pm\b"));
static TIME_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(?<hour>hh?|\d\d?)(?<mark>[:h])(?:mm|\d\d)(?<seconds>:ss|:\d\d)?|\bhh(?<dot>\.?)mm\b")
});

/// Whether the hint spells out a date's format, as "DD/MM/YYYY" does.
pub fn has_date_pattern(hint: &str) -> bool {
    spelt_format(&fold(hint)).is_some()
}

/// The date in the format that the hint spells out or shows by example, else the language's, else ISO.
pub fn format_date(date: Date, hint: &str, language: &str) -> String {
    let hint = fold(hint);
    let usual = || Some(in_order(locale::day_comes_first(language)?, &locale::date_mark(language).to_string(), "%Y"));
    let year_first = locale::year_comes_first(language);
    let format =
        spelt_format(&hint).or_else(|| example_format(&hint, language)).or_else(|| usual().filter(|_| !year_first));
    date.strftime(format.as_deref().unwrap_or("%Y-%m-%d")).to_string()
}

fn in_order(day_first: bool, mark: &str, year: &str) -> String {
    if day_first { ["%d", "%m", year] } else { ["%m", "%d", year] }.join(mark)
}

fn spelt_format(hint: &str) -> Option<String> {
    DATE_PATTERN.find_iter(hint).find_map(|found| {
        // "JJ" is the day in French and the year in German.
        let german = found.as_str().contains('t') || !found.as_str().contains('a');
        let format = PART.replace_all(found.as_str(), |part: &Captures| match &part[0] {
            "yyyy" | "jjjj" | "aaaa" => "%Y",
            "jj" if german && !found.as_str().starts_with('j') => "%y",
            "yy" | "aa" => "%y",
            "mmmm" => "%B",
            "mmm" => "%b",
            "mm" => "%m",
            "m" => "%-m",
            "d" | "t" | "j" => "%-d",
            _ => "%d",
        });
        let count = |letters: &[char]| format.matches(letters).count();
        let (days, years) = (count(&['d']), count(&['y', 'Y']));
        (count(&['m', 'b', 'B']) == 1 && days <= 1 && years <= 1 && found.len() > 4).then(|| format.to_string())
    })
}

fn example_format(hint: &str, language: &str) -> Option<String> {
    let Some(found) = EXAMPLE.captures(hint) else {
        let found = NAMED_EXAMPLE.captures_iter(hint).find(|found| super::month_number(&found["name"]).is_some())?;
        let month = if found["name"].len() == 3 { "%b" } else { "%B" };
        let format =
            found.name("mark").map_or(format!("{month} %-d, %Y"), |mark| ["%-d", month, "%Y"].join(mark.as_str()));
        return Some(format).filter(|_| ["", "en"].contains(&locale::parts(language).0.as_str()));
    };
    if let Some(mark) = found.name("iso") {
        return Some(["%Y", "%m", "%d"].join(mark.as_str()));
    }
    let day_first = match (caught::<u8>(&found, "one")?, caught::<u8>(&found, "other")?) {
        (13.., _) => true,
        (_, 13..) => false,
        _ => locale::day_comes_first(language).or((&found["mark"] == ".").then_some(true))?,
    };
    Some(in_order(day_first, &found["mark"], if found["year"].len() == 2 { "%y" } else { "%Y" }))
}

/// The time in the format that the hint shows. With none, it has 24 hours except in American English.
pub fn format_time(time: Time, hint: &str, language: &str) -> String {
    let hint = fold(hint);
    let (shown, half) = (TIME_PATTERN.captures(&hint), TWELVE_HOURS.captures(&hint));
    let group = |name: &str| shown.as_ref().and_then(|shown| shown.name(name)).map(|group| group.as_str());
    let twelve = half.is_some() || shown.is_none() && locale::parts(language) == ("en".into(), "us".into());
    let hour = match group("hour") {
        Some(hour) if twelve && (hour == "hh" || hour.starts_with('0')) => "%I",
        _ if twelve => "%-I",
        _ => "%H",
    };
    let mark = group("mark").or(group("dot")).unwrap_or(":");
    let seconds = if group("seconds").is_some() || time.second() > 0 { ":%S" } else { "" };
    let gap = half.as_ref().and_then(|half| half.name("gap")).map_or(" ", |gap| gap.as_str());
    let ending = if twelve { format!("{gap}%p") } else { String::new() };
    time.strftime(&format!("{hour}{mark}%M{seconds}{ending}")).to_string()
}
