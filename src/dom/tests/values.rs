use super::fixture;
use crate::dom::labels::{labelled, strongest};
use crate::dom::values::{Reader, Shown};
use crate::task::ValueKind::{self, Date, Number, Text};
use crate::text::Unreadable;

/// Checks what each label gives in one section of the page. Several candidates are parted by " / ".
#[track_caller]
fn check(section: &str, rows: &[(&str, ValueKind, &str)]) {
    let snapshot = fixture("values");
    let scope = snapshot.nodes().find(|node| node.label == section).unwrap();
    let reader = Reader::at(&snapshot, "2026-09-28T09:00Z[UTC]".parse().unwrap(), None);
    let wrong = rows.iter().filter_map(|&(label, kind, expected)| {
        let value = |shown: &Shown| reader.value(shown, kind, label);
        let found = strongest(labelled(scope, label, kind), |shown| value(shown) != Err(Unreadable::Missing));
        let given = found.iter().map(|found| match value(&found.value) {
            _ if found.value.text.is_empty() => "blank".into(),
            Ok(value) => value.as_str().map_or(value.to_string(), String::from),
            Err(Unreadable::Missing) => "unreadable".into(),
            Err(Unreadable::Ambiguous(_)) => "two readings".into(),
        });
        let given = given.collect::<Vec<_>>().join(" / ");
        (given != expected).then(|| format!("{label} gave {given:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_value_in_its_labels_line_ends_at_the_next_label() {
    let rows = [
        ("Carrier", Text, "Swift Vans"),
        ("Colour", Text, "teal"),
        ("Size", Text, "blank"),
        ("Weight", Number, "14"),
        ("Room", Text, "12"),
        ("Floor", Number, "3"),
        ("Wing", Text, "East"),
        ("Note", Text, "Warning: fragile"),
        ("Arrives", Date, "2027-03-05"),
        ("Tea", Number, "3"),
        ("Refund", Number, "-3"),
        ("Link", Text, "https://example.org/a"),
        ("Comments", Number, "3"),
        ("Net income", Number, "1200 / -1200"),
        ("Subtotal", Number, "58.2"),
        ("Balance", Number, "1204"),
    ];
    check("inline", &rows);
}

#[test]
fn a_qualified_neighbour_gives_nothing() {
    check(
        "qualified",
        &[("Balance", Number, ""), ("Total", Number, ""), ("Total", Text, ""), ("Total savings", Number, "4.2")],
    );
}

#[test]
fn the_plainest_label_wins_even_if_its_value_cannot_be_read() {
    check("tiers", &[("Balance", Text, "$842.15"), ("Total", Number, "47.8"), ("Limit", Number, "unreadable")]);
}

#[test]
fn blank_is_blank() {
    let blanks = ["Signed by", "Owner", "Phone", "Fax", "Region", "Checked by", "Remarks", "Duty", "Surcharge"];
    check("blanks", &blanks.map(|label| (label, Text, "blank")));
    let rows = [
        ("Team", Text, "Blue"),
        ("Tags", Text, "red round"),
        ("Zone", Text, "B"),
        ("Boxes", Number, "7"),
        ("Credit limit", Number, "blank / 310"),
        ("Fare", Number, "9.6"),
    ];
    check("blanks", &rows);
}

#[test]
fn a_label_on_its_own_line_has_the_value_that_its_box_gives_it() {
    let rows = [
        ("Visitors", Number, "1204"),
        ("Orders", Number, "87"),
        ("Open", Number, "12"),
        ("Closed", Number, "30"),
        ("Ship to", Text, "Ann Lee 12 High St"),
        ("Income", Text, "$900"),
        ("Outgoings", Number, "650"),
        ("Overdraft", Number, "500"),
        ("Fee", Text, "$2.50"),
    ];
    check("boxes", &rows);
}

#[test]
fn a_row_with_several_values_offers_them_all() {
    let rows = [
        ("Rent", Number, "900 / 950"),
        ("Sum", Number, "950"),
        ("rmse", Number, "0.253"),
        ("Carrier", Text, "Swift"),
        ("Depot", Text, "Leeds"),
        ("Colour", Text, "teal"),
    ];
    check("tables", &rows);
}

#[test]
fn a_sentence_gives_the_value_that_it_states_and_a_message_itself() {
    let rows = [
        ("booking reference", Text, "QX7-22P"),
        ("Open tickets", Number, "12"),
        ("Tickets", Number, ""),
        ("Fare", Number, "9.6"),
        ("is missing", Text, "Guest name is missing"),
        ("Guest name", Text, "Guest name is missing"),
        ("Details saved", Text, "Details saved"),
        ("saved", Text, "Details saved"),
    ];
    check("prose", &rows);
}

#[test]
fn digits_join_only_where_they_are_drawn_as_one_number() {
    let rows = [
        ("Allowance", Number, "500"),
        ("Bonus", Number, "75"),
        ("Kettle", Text, "$19.99"),
        ("Toaster", Number, "24.5"),
        ("Mixer", Number, "129.95"),
        ("Iron", Number, "15"),
        ("Area", Text, "40 m²"),
        ("Stock", Number, "two readings"),
        ("Serial", Number, "12345"),
        ("Charge", Number, "347.97"),
        ("Price", Number, "60"),
    ];
    check("seams", &rows);
}

#[test]
fn a_date_is_completed_by_its_heading_its_markup_and_the_pages_other_dates() {
    let rows = [
        ("Payment", Date, "2024-11-12"),
        ("Opened", Date, "2025-03-05"),
        ("Updated", Date, "2026-08-17"),
        ("Closed", Date, "unreadable"),
        ("Due date", Date, "2026-10-04"),
    ];
    check("dates", &rows);
}
