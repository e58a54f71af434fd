mod dates;
mod differences;
mod lists;
mod measures;
mod numbers;
mod values;
mod wording;

use jiff::civil::Date;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::property::{seeded, text_of};

/// A Monday.
const TODAY: Date = jiff::civil::date(2026, 9, 28);

/// Checks every row of a table, and reports all that are wrong.
#[track_caller]
fn table<Row: std::fmt::Debug, Value: PartialEq + std::fmt::Debug>(
    rows: impl IntoIterator<Item = (Row, Value)>,
    answer: impl Fn(&Row) -> Value,
) {
    let wrong = rows.into_iter().filter_map(|(row, expected)| {
        let given = answer(&row);
        (given != expected).then(|| format!("{row:?} gave {given:?}, not {expected:?}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Rows for texts, parted by " | ", that all have one answer.
fn all<Value: Clone>(texts: &'static str, value: Value) -> Vec<(&'static str, Value)> {
    texts.split(" | ").map(|text| (text, value.clone())).collect()
}

const PIECES: &str = "0 1 7 12 31 99 000 299 2027 9999 99999999999999999999 . , : / - − – + ' ( ) $ € ₹ R$ kr USD k million h m min pm am \
    mar May de of out ago vor today wed between and under rated stars first choose ★ é ß İ 日 年 月 ½ ٣ \u{a0} \u{202f} \u{301} \n \0 \
    dd mm yyyy jj hh % years ² ٫ ٬ ， ５ 万 千 원 p CR e ⁄ \u{200f} \t « \"";

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_gives_finite_values_and_spans_inside_it(
        text in text_of(PIECES.split(' ').collect(), 0..9),
        language in select(vec!["", "en", "en-US", "de", "é-"]),
        today in select(vec![TODAY, Date::MAX, Date::MIN]),
    ) {
        for money in amounts(&text, language) {
            prop_assert!(text[money.span].contains(&money.currency) || ["£", "$"].contains(&&*money.currency));
        }
        let measures = Measure::ALL.map(|measure| measure.of(&text, language, today));
        prop_assert!(measures.into_iter().chain([number(&text, language)]).flatten().all(f64::is_finite));
        prop_assert!((0.0..=1.0).contains(&likeness(&text, "first of May")));
        prop_assert!(!format_date(TODAY, &text, language).contains('%'));
        prop_assert!(!format_time(jiff::civil::time(18, 5, 0, 0), &text, language).contains('%'));
        let _ =
            (date_matches(&text, TODAY, language, today), month_caption(&text), Ranking::parse(&text), quoted(&text));
        let _ = (counts_several(&text), risk_of_control(&text), risk_of_question(&text), is_divider(&text));
        let (habits, period) = (&Habits::of([text.as_str()], language), Period::named_by(&text, language));
        let (label, locale, now) = (text.as_str(), language, today.into());
        let hints = Hints { label, language, locale, now, column: habits, page: habits, period, marked: None };
        prop_assert!(read_number(&text, &hints).into_iter().all(f64::is_finite));
        let label = Label::new("de", false);
        let _ = (read_date(&text, &hints), label.fits(&text), label.stated_in(&text), label.counted_in(&text));
        let _ = Filter::parse(&text).map(|filter| filter.holds(&text, language, today));
    }
}
