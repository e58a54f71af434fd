use super::{control, fixture};
use crate::dom::Role;

#[test]
fn a_field_is_named_by_its_title_and_not_by_a_hint_a_state_or_a_line_number() {
    let page = fixture("settings");
    assert_eq!(control(&page, "Frost heater").shown_role(), Role::Checkbox);
    assert_eq!(["Receipt", "Formula"].map(|name| control(&page, name).control().unwrap().kind()), ["file", "editor"]);
}

#[test]
fn a_state_may_be_kept_in_a_class() {
    let page = fixture("settings");
    let states = ["Seed swaps", "Work days"].map(|name| control(&page, name).control().unwrap().checked);
    assert_eq!(states, [Some(true), Some(false)]);
    assert_eq!(["Small", "Large"].map(|name| control(&page, name).control().unwrap().disabled), [false, true]);
}

#[test]
fn wordless_controls_are_named_as_a_person_would_name_them() {
    let page = fixture("settings");
    let quantities = page.controls().filter(|(_, control)| control.names().any(|name| name == "quantity"));
    assert_eq!(quantities.map(|(_, control)| control.value()).collect::<Vec<_>>(), [Some("2")]);
    assert_eq!(control(&page, "Download").tag, "button");
    assert_eq!(control(&page, "K-311").tag, "a");
}
