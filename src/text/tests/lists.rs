use super::*;

#[test]
fn a_header_is_a_fields_own_only_if_what_differs_is_harmless() {
    use Content::{Date, Number, Text};
    use HeaderFit::*;
    for (field, header, content, expected) in [
        ("on_hand", "On hand", Number, Some(Exact)),
        ("unitPrice", "Unit price", Number, Some(Same)),
        ("qty", "Quantity", Number, Some(Same)),
        ("invoice_number", "Invoice #", Text, Some(Same)),
        ("amount", "Invoice amount", Number, Some(Harmless)),
        ("amount", "Amount (EUR)", Number, Some(Harmless)),
        ("issued", "Issue date", Date, Some(Harmless)),
        ("customer", "Customer name", Text, Some(Harmless)),
        ("invoice", "Invoice no.", Text, Some(Coded)),
        ("price", "Cost", Number, Some(Kindred)),
        ("date", "Posting date", Date, Some(Narrower)),
        ("change", "Cost / Change", Number, Some(Narrower)),
        ("amount", "Tax amount", Number, Some(Qualified)),
        ("total", "Total savings", Number, Some(Qualified)),
        ("net amount", "Amount", Number, Some(Qualified)),
        ("order", "Order type", Text, Some(Qualified)),
        ("name", "Last name", Text, Some(Qualified)),
        ("net_amount", "Gross amount", Number, None),
        ("valid from", "Valid to", Date, None),
        ("customer name", "Customer ID", Text, None),
        ("sales 2026", "Sales 2025", Number, None),
    ] {
        assert_eq!(header_fit(field, header, content, &["invoices".into()]), expected, "{field} / {header}");
    }
}

#[test]
fn counts_are_told_from_other_numbers() {
    let total = |total, named| Some(Count::Total { total, named });
    for (line, expected) in [
        ("Showing 1 to 5 of 1,500 entries", Some(Count::Range { first: 1, last: 5, total: Some(1500) })),
        ("(26-50/60)", Some(Count::Range { first: 26, last: 50, total: Some(60) })),
        ("1–10 of about 300", Some(Count::Range { first: 1, last: 10, total: None })),
        ("Showing 10 of 57 runs", Some(Count::Part { shown: 10, total: 57 })),
        ("Seite 2 von 6", Some(Count::Page { page: 2, pages: 6 })),
        ("60 matching runs", total(60, true)),
        ("Runs (12)", total(12, true)),
        ("5 results (120 total)", total(5, false)),
        ("Total 85 items", total(85, false)),
        ("0 of 100 selected", None),
        ("25 results per page", None),
        ("12 failed runs", None),
        ("Run 12", None),
        ("Total: 85", None),
        ("2027-01-05/12", None),
    ] {
        assert_eq!(counts(line, "the runs").first().copied(), expected, "{line}");
    }
}

#[test]
fn prices_are_compared_on_one_footing_or_not_at_all() {
    let cheapest = |texts: &[&str]| {
        let quantities: Vec<_> = texts.iter().map(|text| Measure::Price.quantity(text, "en", TODAY).unwrap()).collect();
        let values = comparable(&quantities).ok()?;
        (0..values.len()).min_by(|one, other| values[*one].total_cmp(&values[*other]))
    };
    for (texts, expected) in [
        (&["$12.00 / month", "$96.00 / year", "$30 per quarter"][..], Some(1)),
        (&["$12\n/mo", "$100 a year"], Some(1)),
        (&["£1.20 per 100g", "£9.00/kg"], Some(1)),
        (&["$120", "4 payments of $50.00\n$200.00", "3 x $45"], Some(0)),
        (&["$5", "USD 4", "Free"], Some(2)),
        (&["£95", "$99"], None),
        (&["$5 CAD", "$6 USD"], None),
        (&["$9 / month", "$200"], None),
        (&["$2/kg", "$3/l"], None),
    ] {
        assert_eq!(cheapest(texts), expected, "{texts:?}");
    }
}

#[test]
fn units_of_one_kind_convert() {
    let unit = |text| unit_of(text, "en").unwrap();
    assert_eq!(unit("1.2 GB").convert(1.2, &unit("900 MB")), Ok(1200.0));
    assert!(unit("3 kg").convert(3.0, &unit("2 l")).is_err());
    assert_eq!(unit_of("3 boxes", "en"), None);
}

#[test]
fn a_pager_is_known_by_its_whole_name() {
    for (phrase, names, others) in [
        (
            ListPhrase::NextRows,
            "Next | Next › | › | Next page | Página siguiente",
            "Next day delivery | ‹ | Next month",
        ),
        (
            ListPhrase::MoreRows,
            "Load more | Show 20 more | Show 2 more comments | Mehr laden",
            "Learn more | Show less",
        ),
    ] {
        assert!(names.split(" | ").all(|name| phrase.is(name)), "{names}");
        assert!(!others.split(" | ").any(|name| phrase.is(name)), "{others}");
    }
}
