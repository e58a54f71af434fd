use serde_json::{Value, json};

use super::{control, fixture};
use crate::dom::Fingerprint;
use crate::dom::matching::{Use, find};
use crate::dom::scopes::context;

/// The name and the surroundings of each node that fits.
fn found(page: &str, usage: Use, target: Value) -> Vec<(String, String)> {
    let snapshot = fixture(page);
    let matches = find(&snapshot, &serde_json::from_value(target).unwrap(), usage, |_| true);
    matches.into_iter().flat_map(|matches| matches.nodes).map(|node| (node.name(), context(node))).collect()
}

#[test]
fn a_name_on_every_row_fits_several_until_a_row_is_named() {
    assert_eq!(found("invoices", Use::Press, json!("Edit")).len(), 3);
    for target in [json!({"name": "Edit", "in": "Birch Ltd"}), json!({"name": "edit", "nth": 2})] {
        let [(_, row)] = &found("invoices", Use::Press, target)[..] else { panic!("one row has it") };
        assert!(row.contains("INV-102"), "{row}");
    }
}

#[test]
fn a_field_is_known_by_its_label_or_the_words_beside_it() {
    for name in ["Card number", "Delivery note"] {
        assert_eq!(found("checkout", Use::Fill, json!(name))[0].0, name);
    }
    assert_eq!(found("checkout", Use::Fill, json!("Date of birth")), []);
}

#[test]
fn a_fingerprint_finds_every_control_again() {
    for page in ["invoices", "checkout", "sign-in"] {
        let (one, other) = (fixture(page), fixture(page));
        for (node, _) in one.controls() {
            assert_eq!(Fingerprint::of(node).find(&other).map(|found| found.index), Some(node.index));
        }
    }
    assert!(Fingerprint::of(control(&fixture("invoices"), "Edit")).find(&fixture("checkout")).is_none());
}
