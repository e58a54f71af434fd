mod dates;
mod measures;
mod numbers;
mod wording;

use jiff::civil::Date;
use rand::prelude::*;

use super::*;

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

#[test]
fn any_text_gives_finite_values_and_spans_inside_it() {
    let pieces = "0 1 7 12 31 99 000 299 2027 9999 99999999999999999999 . , : / - − – + ' ( ) $ € ₹ R$ kr USD k million h m min pm am \
        mar May de of out ago vor today wed between and under rated stars first choose ★ é ß İ 日 年 月 ½ ٣ \u{a0} \u{202f} \u{301} \n \0 \
        dd mm yyyy jj hh % years « \"";
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..3000 {
        let text: String = (0..rng.random_range(0..9))
            .flat_map(|_| [*pieces.choose(&mut rng).unwrap(), ["", " "][rng.random_range(0..2)]])
            .collect();
        let language = *["", "en", "en-US", "de", "é-"].choose(&mut rng).unwrap();
        let today = *[TODAY, Date::MAX, Date::MIN].choose(&mut rng).unwrap();
        for money in amounts(&text, language) {
            assert!(text[money.span].contains(&money.currency), "{text:?}");
        }
        let measures = Measure::ALL.map(|measure| measure.of(&text, language, today));
        assert!(measures.into_iter().chain([number(&text, language)]).flatten().all(f64::is_finite), "{text:?}");
        assert!((0.0..=1.0).contains(&likeness(&text, "first of May")), "{text:?}");
        assert!(!format_date(TODAY, &text, language).contains('%'), "{text:?}");
        assert!(!format_time(jiff::civil::time(18, 5, 0, 0), &text, language).contains('%'), "{text:?}");
        let _ =
            (date_matches(&text, TODAY, language, today), month_caption(&text), Ranking::parse(&text), quoted(&text));
        let _ = (counts_several(&text), risk_of_control(&text), risk_of_question(&text), is_divider(&text));
        let _ = Filter::parse(&text).map(|filter| filter.holds(&text, language, today));
    }
}
