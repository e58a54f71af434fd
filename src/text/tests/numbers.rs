use super::*;

#[test]
fn numbers_are_read_as_their_writers_meant() {
    let rows = [
        ("1.299,00 €", 1299.0),
        ("₹1,29,999", 129_999.0),
        ("1 299", 1299.0),
        ("−5", -5.0),
        ("$1,299", 1299.0),
        ("1\u{202f}299,50\u{a0}€", 1299.5),
        ("CHF 1'299.50", 1299.5),
        ("R$ 1.299", 1299.0),
        ("1.299 €", 1299.0),
        ("€1,299", 1299.0),
        ("Rs. 1,250", 1250.0),
        ("1.299,- €", 1299.0),
        ("12,5", 12.5),
        ("0.125", 0.125),
        ("$.99", 0.99),
        ("1,234,567", 1_234_567.0),
        ("1234.567", 1234.567),
        ("-$5.20", -5.2),
        ("$-5", -5.0),
        ("Balance: -12", -12.0),
        ("INV-0042", 42.0),
        ("10-20", 10.0),
        ("Tea - £3", 3.0),
        ("3 items, total £12.40.", 12.4),
        ("No.5", 5.0),
        ("Qty 2 $5.00", 5.0),
        ("2 € 5,00", 5.0),
        ("12,99 € 3 left", 12.99),
        ("$5 100 sold", 5.0),
        ("1.2k views", 1200.0),
        ("$3.5M", 3_500_000.0),
        ("2 for 1,5 Mio. €", 1_500_000.0),
        ("5m", 5.0),
        ("4K", 4.0),
        ("45%", 45.0),
        ("1,200円", 1200.0),
        ("on 14.03.2027: 7", 7.0),
        ("1 299kr", 1299.0),
        ("12 500km", 12_500.0),
        ("12 2027", 12.0),
        ("EUR1 299,00", 1299.0),
    ];
    table(rows.map(|(text, value)| (text, Ok(value))), |text| number(text, ""));
    table(all("none | 1.2.3 | 12345678901234567890 | ", Err(Unreadable::Missing)), |text| number(text, ""));
}

#[test]
fn an_ambiguous_number_is_settled_by_language_or_reported() {
    let rows = [
        (("1,299", "en"), Some(1299.0)),
        (("1,299", "de-DE"), Some(1.299)),
        (("1.299", "pt_BR"), Some(1299.0)),
        (("1.299", "de-CH"), Some(1.299)),
        (("1,299", "es-MX"), Some(1299.0)),
        (("1,799 €", "de"), Some(1.799)),
        (("$3.499", "en-US"), Some(3.499)),
        (("$3.499", "es-AR"), Some(3499.0)),
        (("1,299", ""), None),
        (("1.299", "xx"), None),
        (("1.299 €", "en"), None),
        (("$1.299", ""), None),
    ];
    table(rows, |(text, language)| number(text, language).ok());
    assert_eq!(number("1,299", ""), Err(Unreadable::Ambiguous("\"1,299\" could be 1299 or 1.299".into())));
}

#[test]
fn every_amount_is_found_with_its_currency() {
    let shown = |text: &&str| {
        let each =
            |money: crate::text::numbers::Money| format!("{}={:?} {}", &text[money.span], money.value, money.currency);
        amounts(text, "").into_iter().map(each).collect::<Vec<_>>().join("; ")
    };
    let rows = [
        ("5 € 10 €", "5 €=Some(5.0) €; 10 €=Some(10.0) €"),
        ("$10-$20", "$10=Some(10.0) $; $20=Some(20.0) $"),
        ("US$ 4 or 3 euros", "US$ 4=Some(4.0) US$; 3 euros=Some(3.0) euros"),
        ("$1.299", "$1.299=None $"),
        ("$5 USD 2 nights", "$5=Some(5.0) $"),
        ("5 krill, ARMS 4, 3 Europeans, 7\n€", ""),
    ];
    table(rows.map(|(text, amounts)| (text, amounts.to_owned())), shown);
}

/// A language, and how it writes money: before, between groups, before the cents and after.
const STYLES: &[(&str, &str, &str, &str, &str)] = &[
    ("en-US", "$", ",", ".", ""),
    ("de", "", ".", ",", " €"),
    ("fr", "", "\u{202f}", ",", "\u{a0}€"),
    ("sv", "", " ", ",", " kr"),
    ("de-CH", "CHF ", "’", ".", ""),
    ("pt-BR", "R$ ", ".", ",", ""),
    ("en-IN", "₹", ",", ".", ""),
    ("nl", "€ ", ".", ",", ""),
];

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn money_in_any_style_is_read_back_and_no_language_misreads_it(
        (language, before, group, point, after) in select(STYLES),
        other in select(STYLES),
        whole in (1..10u32).prop_flat_map(|digits| 0..10u64.pow(digits)),
        cents in proptest::option::of(0..100),
    ) {
        let mut shown = whole.to_string();
        (1..shown.len().saturating_sub(2))
            .rev()
            .step_by(if language == "en-IN" { 2 } else { 3 })
            .for_each(|at| shown.insert_str(at, group));
        let text = format!(
            "2 items: {before}{shown}{}{after}.",
            cents.map_or(String::new(), |cents| format!("{point}{cents:02}"))
        );
        let value: f64 = format!("{whole}.{:02}", cents.unwrap_or(0)).parse().unwrap();
        prop_assert_eq!([number(&text, language), number(&text, "")], [Ok(value), Ok(value)], "{}", text);
        let foreign = number(&text, other.0);
        prop_assert!(foreign == Ok(value) || matches!(foreign, Err(Unreadable::Ambiguous(_))), "{text} gave {foreign:?}");
    }
}

#[test]
fn a_page_with_no_language_is_read_by_its_words_but_never_into_three_decimals() {
    let (english, german) = (guess_language("Your meter"), guess_language("Ihr Zähler und die Werte"));
    assert_eq!(number("8,214 kWh", &english), Ok(8214.0));
    assert_eq!(number("1.299 €", &english), Ok(1299.0));
    assert_eq!(number("8.214 kWh", &german), Ok(8214.0));
    for (text, language) in [("8.214 kWh", &english), ("8,214 kWh", &german)] {
        assert!(matches!(number(text, language), Err(Unreadable::Ambiguous(_))), "{text}");
    }
}
