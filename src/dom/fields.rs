//! What a field holds, and the format that it asks for.

use jiff::civil::{Date, Time};

use super::control::{Control, Field};
use super::snapshot::Node;
use crate::text;

pub fn iso_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|_| text.len() == 10)
}

pub fn iso_time(text: &str) -> Option<Time> {
    text.parse().ok().filter(|_| text.len() == 5)
}

/// Whether a field that shows `shown` has taken `typed`, allowing for what a mask adds or a widget reformats.
pub fn has_taken(shown: &str, typed: &str, field: &Field, language: &str) -> bool {
    let bare =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    let same_words = shown.split_whitespace().eq(typed.split_whitespace());
    if same_words || field.kind == "password" || bare(typed).is_empty() {
        return shown == typed || same_words && field.kind != "password";
    }
    if field.kind == "code" {
        // It draws line numbers, and only the lines near its caret.
        return bare(shown).contains(&bare(typed.trim_end().lines().last().unwrap_or_default()));
    }
    if let Ok(number) = typed.parse::<f64>() {
        let is_equal = shown.parse() == Ok(number) || text::number(shown, language) == Ok(number);
        // Without its point or sign it is another number.
        // So is one that a mask gave decimals, as when 250 becomes 2.50.
        let decimals = shown
            .trim_end_matches(|c: char| !c.is_ascii_digit())
            .rsplit_once(['.', ','])
            .map_or(0, |(_, decimals)| decimals.len());
        let gained_decimals =
            (1..=2).contains(&decimals) && text::number(shown, language).is_ok() && field.kind != "tel";
        if is_equal || typed.contains(['.', '-']) || gained_decimals {
            return is_equal;
        }
    }
    let (shown, typed) = (bare(shown), bare(typed));
    let has_dialling_code = field.kind == "tel" && shown.ends_with(&typed) && shown.len() <= typed.len() + 3;
    shown == typed || has_dialling_code || field.suggests && shown.starts_with(&typed)
}

/// What the field's own words say about the format that it wants.
pub fn format_hint(control: &Control, field: &Field) -> String {
    let hints = [field.placeholder.as_str(), field.value.as_str()]
        .into_iter()
        .chain(control.names())
        .chain(control.nearby.as_deref());
    let (patterns, others): (Vec<_>, Vec<_>) = hints.partition(|hint| text::has_date_pattern(hint));
    let examples = others.into_iter().filter(|hint| hint.contains(|c: char| c.is_ascii_digit()));
    patterns.into_iter().chain(examples).next().unwrap_or_default().into()
}

/// What the slider says of itself, or else the numbers that stand alone nearest to it.
pub fn readings(slider: Node) -> Vec<f64> {
    let number = |words: &str| text::number(words, slider.language()).ok().filter(|_| words.chars().count() <= 12);
    let own = slider.control().and_then(|control| control.value());
    let own = own.and_then(|value| value.parse().ok().or_else(|| number(value))).map(|value| vec![value]);
    let around =
        slider.lineage().take(4).map(|outer| outer.runs().filter_map(|(_, run)| number(run)).take(50).collect());
    own.into_iter().chain(around).find(|numbers: &Vec<f64>| !numbers.is_empty()).unwrap_or_default()
}

/// What a field holds, or whether a toggle is on.
pub fn value_of(node: Node) -> Option<String> {
    let control = node.control()?;
    control.value().map(String::from).or(control.checked.map(|checked| checked.to_string()))
}
