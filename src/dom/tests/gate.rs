use super::presses::{Scene, scenes};
use crate::dom::amounts::{Doubt, price_of};
use crate::dom::approval::approval_for;
use crate::dom::forms::risk_of_key;
use crate::dom::risk::{could_commit, risk_of_opening};
use crate::task::{Consequence, ControlRef, Key};
use crate::text::Risk;

fn named<'a>(scenes: &'a [Scene], name: &str) -> &'a Scene {
    scenes.iter().find(|scene| scene.name == name).unwrap_or_else(|| panic!("no scene {name}"))
}

#[test]
fn a_price_is_the_most_that_may_be_charged_or_is_in_doubt() {
    let scenes = scenes("tuning");
    for (name, expected) in [
        ("plain", Ok((45.0, "USD"))),
        ("discount", Ok((45.0, "USD"))),
        ("item-total", Ok((127.0, "USD"))),
        ("no-total", Ok((60.0, "USD"))),
        ("cells", Ok((310.0, "EUR"))),
        ("stated-currency", Ok((45.0, "CAD"))),
        ("grouped", Ok((1299.0, "EUR"))),
        ("dinar", Ok((12.5, "KWD"))),
        ("two-currencies", Err(Doubt::SeveralCurrencies)),
        ("stroke", Err(Doubt::Recurs)),
        ("renews", Err(Doubt::Recurs)),
        ("plus-tax", Err(Doubt::NotFinal)),
        ("picture", Err(Doubt::Unreadable)),
        ("quantity", Err(Doubt::Unreadable)),
    ] {
        let price = price_of(named(&scenes, &format!("price-{name}")).node(), "Place order");
        assert_eq!(
            price.as_ref().map(|price| (price.value, &*price.currency)).map_err(|doubt| *doubt),
            expected,
            "{name}"
        );
    }
}

#[test]
fn an_approval_says_what_it_acts_on() {
    let scenes = scenes("tuning");
    for (name, subject) in [
        ("bin-emoji", "Backups · nightly-0312 · 5 GB"),
        ("transfer-confirm", "Review transfer · To · Harbour Lettings Ltd · Amount · £1,450.00"),
        ("void-dialog", "Void invoice 2041 · This action cannot be undone."),
    ] {
        let control = ControlRef { role: "button".into(), name: String::new() };
        let approval =
            approval_for(named(&scenes, name).node(), control, Consequence::Irreversible, &Default::default());
        assert_eq!(approval.subject, subject);
    }
}

#[test]
fn what_only_leads_or_looks_is_not_worth_a_models_opinion() {
    let scenes = scenes("tuning");
    for name in
        ["tab", "footer-link", "record-link", "opens-a-dialog", "cancel-in-dialog", "shipping-radio", "label-next-page"]
    {
        assert!(!could_commit(named(&scenes, name).node()), "{name}");
    }
    for name in ["bare-book", "flat-submit", "flat-save", "red-brand-button", "switch-buys", "cancel-booking-row"] {
        assert!(could_commit(named(&scenes, name).node()), "{name}");
    }
}

#[test]
fn keys_and_addresses_carry_the_risk_of_what_they_do() {
    let scenes = scenes("tuning");
    let risk = |key: &str, name: &str| risk_of_key(&Key::parse(key).unwrap(), Some(named(&scenes, name).node()));
    assert_eq!(risk("Delete", "record-link"), Some(Risk::Irreversible));
    assert_eq!(risk("ArrowDown", "select-buys"), Some(Risk::Payment));
    assert_eq!(
        [risk("Tab", "select-buys"), risk("ArrowDown", "audit-filter"), risk("Delete", "audit-filter")],
        [None; 3]
    );

    let page = &named(&scenes, "pay-now-link").snapshot;
    let opening = |path: &str| {
        risk_of_opening(page, &format!("https://fixture.test{path}").parse().unwrap()).map(|(risk, _)| risk)
    };
    assert_eq!(opening("/paid?id=4"), Some(Risk::Payment));
    assert_eq!(["/users/7/delete", "/a?do=delete&id=7"].map(opening), [Some(Risk::Irreversible); 2]);
    assert_eq!(["/help/delete", "/search?q=delete", "/jobs/7/delete-drafts", "/cart/7/remove"].map(opening), [None; 4]);
}
