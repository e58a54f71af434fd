use serde_json::{Value, json};

use super::{control, fixture};
use crate::dom::matching::{Use, find};
use crate::dom::suggestions::{BoxKind, completion, meant};
use crate::dom::{Role, conditions, options};

fn names(page: &str, usage: Use, target: Value) -> Vec<String> {
    let snapshot = fixture(page);
    let matches = find(&snapshot, &serde_json::from_value(target).unwrap(), usage, |_| true);
    matches.into_iter().flat_map(|matches| matches.nodes).map(|node| node.name()).collect()
}

#[test]
fn a_name_that_says_something_else_is_no_match_however_it_is_marked_up() {
    for name in ["Save", "Approve", "Send", "Delete", "Reject", "Guinea", "sales@example.test", "Send me offers"] {
        assert_eq!(names("lookalikes", Use::Press, json!(name)), [""; 0], "{name}");
    }
    assert_eq!(names("lookalikes", Use::Toggle, json!("send me offers")), [""; 0]);
    assert_eq!(names("lookalikes", Use::Fill, json!("Email")), [""; 0]);
}

#[test]
fn prose_and_titles_are_not_the_control_that_they_mention() {
    for name in ["Export to CSV", "Merge", "Cancel order", "Archive"] {
        assert_eq!(names("lookalikes", Use::Press, json!(name)), [""; 0], "{name}");
    }
    assert_eq!(names("lookalikes", Use::Press, json!("People")), ["People"]);
}

#[test]
fn a_badge_a_subtitle_and_a_hint_are_harmless() {
    for (usage, name) in
        [(Use::Press, "Drafts"), (Use::Press, "Oat milk"), (Use::Fill, "Phone"), (Use::Toggle, "Leeds")]
    {
        let found = names("lookalikes", usage, json!(name));
        assert!(matches!(&found[..], [only] if only.starts_with(name)), "{name}: {found:?}");
    }
}

#[test]
fn a_disabled_exact_match_blocks_any_looser_one() {
    assert_eq!(names("lookalikes", Use::Press, json!("Update")), ["Update"]);
    let page = fixture("lookalikes");
    let field = control(&page, "Size").control().unwrap().field.as_deref().unwrap();
    let option = |words| {
        let found = options::option_among(field, words, "en", jiff::civil::date(2026, 1, 1)).sure();
        found.map(|option| (option.label.as_str(), option.disabled))
    };
    assert_eq!(option("Small"), Some(("Small (fits most)", false)));
    assert_eq!(option("Medium"), Some(("Medium – sold out", true)));
    assert_eq!(option("Large"), Some(("Large", true)));
    assert_eq!(options::offered(field, "not small").len(), 3);
}

#[test]
fn a_suggestion_is_taken_only_if_it_is_what_was_typed() {
    let page = fixture("lookalikes");
    let rows: Vec<_> = page.nodes().filter(|node| node.shown_role() == Role::Option).collect();
    let taken =
        |kind, typed| meant(&rows, kind, typed).or_else(|| completion(&rows, kind, typed)).sure().map(|row| row.name());
    assert_eq!(taken(BoxKind::Place, "Leeds").as_deref(), Some("Leeds, West Yorkshire"));
    assert_eq!(taken(BoxKind::Plain, "Pap").as_deref(), Some("Papua New Guinea"));
    for (kind, typed) in
        [(BoxKind::Search, "Leeds"), (BoxKind::Plain, "Guinea"), (BoxKind::Plain, "sales@example.test")]
    {
        assert_eq!(taken(kind, typed), None, "{typed}");
    }
}

#[test]
fn in_names_the_candidates_own_row() {
    let held = |row: &str| names("orders", Use::Press, json!({"name": "Hold", "in": row}));
    for (row, order) in [("1007", "1007"), ("Acme Holdings", "1007"), ("1009-B", "1009-B"), ("Holdings", "1007")] {
        assert_eq!(held(row), [format!("Hold order {order}")]);
    }
    let elsewhere = ["Dunlin", "Elder Ltd", "Fell Timber", "Gannet"];
    for row in elsewhere.into_iter().chain(["1001", "1002", "1009", "Acme", "Paid", "sales@example.test", "Birch Ltd"])
    {
        assert_eq!(held(row), [""; 0], "{row}");
    }
    assert_eq!(names("orders", Use::Press, json!({"name": "Print", "in": "1001"})), [""; 0]);
}

#[test]
fn in_names_a_section_or_a_card_with_rows_of_its_own() {
    for (name, scope, count) in [
        ("Chase", "Late returns", 2),
        ("Chase", "returns", 2),
        ("Chase", "Lamp", 1),
        ("Book", "Ibis", 1),
        ("Remove", "Elder Ltd", 1),
    ] {
        assert_eq!(names("orders", Use::Press, json!({"name": name, "in": scope})).len(), count, "{scope}");
    }
}

fn holds(page: &str, condition: Value) -> Option<bool> {
    conditions::evaluate(&serde_json::from_value(condition).unwrap(), &fixture(page), &Default::default(), 1.0)
}

#[test]
fn a_text_condition_has_three_values() {
    for (expected, texts) in [
        (Some(true), &["Not paid", "Total: $5.50", "Payment", "Packed", "Keep it"][..]),
        (Some(false), &["Paid", "$5", "Order confirmed", "Shipped", "Check"]),
        (None, &["Refunded", "sent"]),
    ] {
        for text in texts {
            assert_eq!(holds("progress", json!({"text": text})), expected, "{text}");
            assert_eq!(holds("progress", json!({"not": {"text": text}})), expected.map(|holds| !holds), "{text}");
        }
    }
}

#[test]
fn a_control_condition_has_three_values() {
    let has = |name| holds("progress", json!({"control": name}));
    assert_eq!(["Keep", "Approve", "Order confirmed", "Delete"].map(has), [Some(true), Some(false), Some(false), None]);
}

#[test]
fn nothing_is_proved_absent_by_an_error_page() {
    assert_eq!(holds("broken", json!({"not": {"text": "is stuck"}})), None);
    assert_eq!(holds("broken", json!({"not": {"control": "Retry"}})), None);
    assert_eq!(holds("broken", json!({"text": "went wrong"})), Some(true));
}
