use serde_json::{Value, json};

use super::{control, fixture};
use crate::dom::Fingerprint;
use crate::dom::matching::{Use, find};
use crate::dom::scopes::context;
use crate::dom::targets::{target_for, targets_for, usage_of};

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

#[test]
fn every_control_of_every_fixture_has_a_target_that_finds_it_alone() {
    let files = std::fs::read_dir(super::FOLDER).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    for page in files.filter_map(|name| name.strip_suffix(".json").map(String::from)) {
        let snapshot = fixture(&page);
        for ((node, _), target) in
            snapshot.controls().zip(targets_for(&snapshot, &Default::default(), usize::MAX, 800.0))
        {
            let target = target.unwrap_or_else(|| panic!("{page}: no target for {}", node.name()));
            let found = find(&snapshot, &target, usage_of(node), |other| other.behind == node.behind);
            assert!(found.is_some_and(|found| found.nodes == [node]), "{page}: {target}");
        }
    }
}

#[test]
fn a_target_names_its_row_and_not_its_place() {
    let snapshot = fixture("invoices");
    let (edit, _) = snapshot.controls().filter(|(_, control)| control.name == "Edit").nth(1).unwrap();
    assert_eq!(json!(target_for(edit, Use::Press, &Default::default())), json!({"name": "Edit", "in": "INV-102"}));
}
