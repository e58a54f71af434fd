use super::fixture;
use crate::dom::layers::{closers, is_consent};
use crate::dom::walls::login_wall;

#[test]
fn a_consent_banner_is_declined_before_it_is_accepted() {
    let snapshot = fixture("invoices");
    let banner = snapshot.nodes().find(|node| is_consent(*node)).unwrap();
    assert_eq!(closers(banner).iter().map(|node| node.name()).collect::<Vec<_>>(), ["Reject all", "Accept all"]);
}

#[test]
fn only_a_page_that_asks_for_a_sign_in_is_a_wall() {
    let snapshot = fixture("sign-in");
    let fields = login_wall(&snapshot).unwrap().fields;
    assert_eq!(fields.iter().map(|field| field.name()).collect::<Vec<_>>(), ["Email", "Password"]);
    assert!(login_wall(&fixture("checkout")).is_none());
}
