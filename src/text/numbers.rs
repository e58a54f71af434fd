//! Numbers and amounts of money, as people write them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::digits::Plain;
use super::vocabulary::list;
use super::{Unreadable, locale, pattern};

/// Currencies whose amounts have a decimal point, and those whose amounts have a decimal comma.
const POINT_CURRENCIES: &str = "USD GBP INR JPY CNY RMB AUD CAD NZD SGD HKD CHF MXN KRW THB PHP MYR ILS AED SAR QAR KWD BHD \
    OMR EGP NGN KES PKR BDT LKR TWD ZAR Rs RM";
const COMMA_CURRENCIES: &str = "EUR BRL SEK NOK DKK ISK PLN CZK HUF RON BGN TRY RUB UAH ARS CLP COP IDR VND kr Kr zł Kč Ft \
    lei Rp TL руб";
const CURRENCY_NAMES: &str = "(?i:euros?|dollars?|d[oó]lares|rupees?|reais|pesos|francs|franken|yen)";
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\u{2009}'];
/// More digits than this are an identifier, which a float would round.
const MOST_DIGITS: usize = 15;

/// The letters that multiply in Chinese, Japanese and Korean. Those of 10,000 and more close a group: 2千万 is 2000万.
const MULTIPLIERS: [(&str, f64); 5] = [("百백", 1e2), ("千천", 1e3), ("万萬만", 1e4), ("億亿억", 1e8), ("兆", 1e12)];
/// Sizes of video, which look like pence.
const RESOLUTIONS: [&str; 5] = ["144", "240", "360", "480", "720"];

static NUMERAL: LazyLock<Regex> = LazyLock::new(|| {
    let group = format!(r"\d+(?:[.,]\d+)*[{}]+", MULTIPLIERS.map(|(letters, _)| letters).concat());
    let forms = [
        &format!(r"{group}(?: ?{group})*(?:\d+(?:,\d+)?| \d+(?:,\d+)?원)?"),
        r"\b\d(?:\.\d+)?[eE][-+]?\d\d?\b",
        r"[1-9]\d{0,2}(?:[ \u{a0}\u{202f}\u{2009}'’]\d{3})+(?:[.,]\d+)?",
        r"\d+(?:[.,]\d+)*|\.\d+",
    ];
    pattern(&forms.join("|"))
});
static PENCE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(p)(?:$|[\s/,;)]|\.(?:$|\s))| ?(pence|cents?)\b)"));
static CURRENCY: LazyLock<Regex> = LazyLock::new(|| {
    let codes = format!("{POINT_CURRENCIES} {COMMA_CURRENCIES}").replace(' ', "|");
    pattern(&format!(
        r"(?:\b(?:US|AU|CA|NZ|HK|MX|NT|AR|[ACRS]))?\$|\p{{Sc}}|[円元원]|{CURRENCY_NAMES}|Rs\.|kr\.|Fr\.|{codes}"
    ))
});

#[derive(Debug, Clone, PartialEq)]
pub struct Money {
    /// None if it can be read in two ways.
    pub value: Option<f64>,
    /// As shown, but pence are pounds and cents are dollars.
    pub currency: String,
    /// The bytes of the text that hold the number and its currency.
    pub span: Range<usize>,
}

/// A number in a text, with its sign and currency.
pub(super) struct Figure {
    pub value: Result<f64, Unreadable>,
    pub currency: Option<Range<usize>>,
    pub span: Range<usize>,
}

/// The first amount of money in a text, or else its first number.
pub fn number(text: &str, language: &str) -> Result<f64, Unreadable> {
    let first = figures(text, language).into_iter().min_by_key(|figure| figure.currency.is_none());
    first.ok_or(Unreadable::Missing)?.value
}

/// Every amount of money in a text.
pub fn amounts(text: &str, language: &str) -> Vec<Money> {
    let money = |Figure { value, currency, span }| {
        Some(Money { value: value.ok(), currency: main_unit(&text[currency?]).into(), span })
    };
    figures(text, language).into_iter().filter_map(money).collect()
}

/// The currency in which a figure's value is counted, given the sign that it shows.
pub(super) fn main_unit(sign: &str) -> &str {
    match sign {
        "p" | "pence" => "£",
        "¢" => "$",
        sign => sign,
    }
}

pub(super) fn figures(text: &str, language: &str) -> Vec<Figure> {
    let plain = Plain::of(text);
    let numerals = numerals(&plain.text);
    let currencies = currencies(&plain.text, &numerals);
    let figures = numerals.into_iter().zip(currencies).map(|(digits, currency)| {
        let Figure { value, currency, span } = figure(&plain.text, digits, currency, language);
        Figure { value, currency: currency.map(|sign| plain.source(sign)), span: plain.source(span) }
    });
    figures.filter(|figure| figure.value != Err(Unreadable::Missing)).collect()
}

fn numerals(text: &str) -> Vec<Range<usize>> {
    let (mut numerals, mut at) = (Vec::new(), 0);
    while let Some(found) = NUMERAL.find_at(text, at) {
        let (mut span, before) = (found.range(), &text[..found.start()]);
        if found.as_str().starts_with('.') && before.ends_with(|mark: char| mark.is_alphanumeric() || mark == '.') {
            span.start += 1;
        }
        // A currency is no part of the numeral, and 千克 is a kilogram.
        let is_unit = found.as_str().ends_with('千') && text[span.end..].starts_with(['克', '米', '瓦', '卡']);
        if is_unit || found.as_str().ends_with('원') {
            span.end -= '千'.len_utf8();
        }
        // "$5 100 sold", "A4 100 sheets", "K-12 100", "10:30 250 seats" and "12 2027" hold two numbers each.
        let letters = before.chars().rev().take(2).take_while(char::is_ascii_alphabetic).count();
        let ungrouped = letters == 1
            || before.ends_with(['$', '£', '₹', ':', '/', '#']) && !before.ends_with("R$")
            || before.strip_suffix('-').is_some_and(|before| before.ends_with(char::is_alphabetic));
        if let Some(space) = found.as_str().find(' ').filter(|_| ungrouped) {
            span.end = found.start() + space;
        } else if text[span.end..].starts_with(|mark: char| mark.is_ascii_digit()) {
            span.end = found.start() + found.as_str().rfind(|mark: char| !mark.is_ascii_digit()).unwrap_or(found.len());
        }
        at = span.end;
        numerals.push(span);
    }
    numerals
}

/// The currency of each numeral. One that stands between two goes to the likelier.
fn currencies(text: &str, numerals: &[Range<usize>]) -> Vec<Option<Range<usize>>> {
    let is_word = |sign: &Range<usize>| {
        let (shown, letter) = (&text[sign.clone()], |mark: char| mark.is_lowercase() || mark.is_uppercase());
        !(shown.starts_with(letter) && text[..sign.start].ends_with(letter)
            || shown.ends_with(letter) && text[sign.end..].starts_with(letter))
    };
    let signs: Vec<_> = CURRENCY.find_iter(text).map(|sign| sign.range()).filter(is_word).collect();
    // Some if what lies between a number and a currency lets them belong together, and then whether it has a space.
    let gap = |from: usize, to: usize, allowed: fn(&str) -> bool| {
        let between = text.get(from..to).filter(|between| between.len() < 16)?;
        let mark = between.trim_matches(SPACES);
        (mark.is_empty() || allowed(mark)).then(|| between.contains(SPACES))
    };
    let suffixed = |index: usize, sign: &Range<usize>| {
        gap(numerals.get(index)?.end, sign.start, |mark| {
            [",-", ".-", ",–", ".–"].contains(&mark) || scale(mark).is_some()
        })
    };
    let mut owned: Vec<Option<Range<usize>>> = vec![None; numerals.len()];
    for (place, sign) in signs.iter().enumerate() {
        let next = numerals.partition_point(|numeral| numeral.start < sign.end);
        // In "$5 USD" the code only says which dollars.
        let earlier =
            next.checked_sub(1).filter(|&left| suffixed(left, sign).is_some()).and_then(|left| owned[left].clone());
        if sign.len() == 3
            && text[sign.clone()].is_ascii()
            && earlier.is_some_and(|earlier| !text[earlier].ends_with(char::is_alphabetic))
        {
            continue;
        }
        let left = next.checked_sub(1).filter(|&left| owned[left].is_none()).and_then(|left| suffixed(left, sign));
        let right =
            numerals.get(next).and_then(|numeral| gap(sign.end, numeral.start, |mark| mark == "-" || mark == "−"));
        let has_cents = |index: usize| text[numerals[index].clone()].contains(['.', ',']);
        let leads = match (left, right) {
            (None, None) => continue,
            (Some(left), Some(right)) if left != right => left,
            (Some(_), Some(_)) if signs.get(place + 1).is_some_and(|sign| suffixed(next, sign).is_some()) => false,
            (Some(_), Some(_)) if has_cents(next - 1) != has_cents(next) => has_cents(next),
            (Some(_), Some(_)) => !writes_comma(&text[sign.clone()]),
            (_, right) => right.is_some(),
        };
        owned[if leads { next } else { next - 1 }] = Some(sign.clone());
    }
    owned
}

fn writes_comma(currency: &str) -> bool {
    let code = currency.trim_end_matches('.');
    ["€", "R$", "₺", "₽", "₫", "reais"].contains(&code)
        || code.to_lowercase().starts_with("euro")
        || COMMA_CURRENCIES.split(' ').any(|one| one == code)
}

/// What a word such as "million" multiplies by.
fn scale(word: &str) -> Option<f64> {
    let entry = list("scales").whole(word).filter(|_| word.chars().all(|mark| mark.is_alphabetic() || mark == '.'))?;
    [1e3, 1e5, 1e6, 1e7, 1e9].get(entry.line).copied()
}

/// The "p" or "cents" after a numeral.
fn pence(text: &str, digits: &Range<usize>) -> Option<Range<usize>> {
    let found = PENCE.captures(&text[digits.end..])?;
    let (unit, shown) = (found.get(1).or(found.get(2))?, &text[digits.clone()]);
    let is_size = RESOLUTIONS.contains(&shown) || shown.bytes().take_while(u8::is_ascii_digit).count() > 3;
    let is_joined = text[..digits.start].ends_with(|mark: char| mark.is_alphabetic() || mark == ':');
    (!is_size && !is_joined).then(|| digits.end + unit.start()..digits.end + unit.end())
}

fn figure(text: &str, digits: Range<usize>, currency: Option<Range<usize>>, language: &str) -> Figure {
    let pence = currency.is_none().then(|| pence(text, &digits)).flatten();
    let in_hundredths = pence.is_some() || currency.clone().is_some_and(|sign| &text[sign] == "¢");
    let currency = currency.or(pence);
    let mut span =
        currency.as_ref().map_or(digits.clone(), |sign| sign.start.min(digits.start)..sign.end.max(digits.end));
    let (shown, leads) = (&text[digits.clone()], span.start < digits.start);
    // Money seldom has three decimals, so a currency's usual grouping mark is a hint. The euro is written both ways.
    let grouping = currency.clone().and_then(|sign| match &text[sign] {
        "€" | "EUR" if leads && shown.contains(',') => Some(','),
        sign => Some(if writes_comma(sign) { '.' } else { ',' }).filter(|&mark| shown.contains(mark)),
    });
    let mut value = match locale::decimal_mark(language) {
        _ if shown.contains(['e', 'E']) => shown.parse().map_err(|_| Unreadable::Missing),
        _ if shown.contains(|letter| multiplier(letter).is_some()) => in_myriads(shown),
        // A guess is only a hint too: it can tell that a mark groups, never that three decimals follow.
        Some(decimal) if locale::is_guessed(language) => {
            value(shown, None, grouping.or(shown.chars().find(|mark| ".,".contains(*mark) && *mark != decimal)))
        }
        decimal => value(shown, decimal, grouping),
    };
    if in_hundredths {
        value = value.map(|value| (value * 1e4).round() / 1e6);
    }

    let after = text[digits.end..].trim_start_matches(SPACES);
    let word = after.split(|mark: char| !mark.is_alphabetic()).next().unwrap_or_default();
    let attached = text.len() - after.len() == digits.end;
    // "5m" may be metres and "4K" a screen, unless they are money.
    let scales =
        word.len() > 1 || attached && (currency.is_some() || word == "k" || word == "K" && shown.contains('.'));
    if let Some(scale) = scales.then(|| scale(word)).flatten() {
        value = value.map(|value| (value * scale * 100.0).round() / 100.0);
        span.end = span.end.max(text.len() - after.len() + word.len());
    }

    let signed = text[..span.start].strip_suffix(['-', '−', '–']);
    let signed =
        signed.filter(|rest| rest.chars().next_back().is_none_or(|mark| mark.is_whitespace() || "([:=".contains(mark)));
    if signed.is_some() || text[span.start..digits.start].contains(['-', '−']) {
        value = value.map(|value| -value);
        span.start = signed.map_or(span.start, str::len);
    }
    Figure { value, currency, span }
}

fn multiplier(letter: char) -> Option<f64> {
    MULTIPLIERS.iter().find(|(letters, _)| letters.contains(letter)).map(|(_, times)| *times)
}

/// What a numeral such as 1億2000万 is worth.
fn in_myriads(shown: &str) -> Result<f64, Unreadable> {
    let (mut total, mut group) = (0.0, 0.0);
    for piece in shown.split_inclusive(|letter| multiplier(letter).is_some()) {
        let digits = piece.trim_matches(|mark: char| !mark.is_ascii_digit());
        let count = if digits.is_empty() { 0.0 } else { value(digits, Some('.'), None)? };
        match piece.chars().next_back().and_then(multiplier) {
            Some(times) if times >= 1e4 => (total, group) = (total + (group + count) * times, 0.0),
            Some(times) => group += count * times,
            // In speech, 1万5 is fifteen thousand.
            None if digits.len() == 1 => return Err(Unreadable::Ambiguous(format!("\"{shown}\" may be cut short"))),
            None => group += count,
        }
    }
    Ok(((total + group) * 100.0).round() / 100.0)
}

/// What a numeral is worth. Only a lone mark before three digits needs the language's `decimal` or a currency's `grouping`.
fn value(shown: &str, decimal: Option<char>, grouping: Option<char>) -> Result<f64, Unreadable> {
    let read = |whole: &str, fraction: &str| {
        let groups: Vec<&str> = whole.split(|mark: char| !mark.is_ascii_digit()).collect();
        let grouped = match groups.as_slice() {
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && last.len() == 3
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
            }
            _ => true,
        };
        let whole = groups.concat();
        format!("0{whole}.{fraction}0")
            .parse()
            .ok()
            .filter(|_| grouped && whole.len() <= MOST_DIGITS)
            .ok_or(Unreadable::Missing)
    };
    let Some((whole, last)) = shown.rsplit_once(['.', ',']) else { return read(shown, "") };
    let mark = char::from(shown.as_bytes()[whole.len()]);
    if whole.contains(mark) {
        return read(shown, "");
    }
    if last.len() != 3 || !(1..=3).contains(&whole.len()) || whole.starts_with('0') {
        return read(whole, last);
    }
    match (decimal.map(|decimal| decimal == mark), grouping.is_some()) {
        (Some(true), false) => read(whole, last),
        (Some(false), _) | (None, true) => read(shown, ""),
        _ => Err(Unreadable::Ambiguous(format!("\"{shown}\" could be {whole}{last} or {whole}.{last}"))),
    }
}
