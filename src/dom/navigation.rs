//! Controls that only lead somewhere or show something, whatever they are called.

use url::Url;

use super::control::Control;
use super::role::Role;
use super::scopes::{is_item, is_peripheral};
use super::snapshot::Node;
use super::tables::column;
use crate::text::{self, Action, Phrase};

/// A link with more words than this is a title or a sentence, not an order.
const MAX_ORDER_WORDS: usize = 6;
/// Where sites keep what is only to be read.
const READING_PATHS: [&str; 8] = ["help", "docs", "faq", "kb", "support", "blog", "wiki", "guides"];
/// How far above a link its row or card may be.
const MAX_ROW_DEPTH: usize = 5;

/// Whether a press on it only opens a page, a tab, a menu, a dialog or a record.
pub fn only_leads(node: Node) -> bool {
    let Some(control) = node.control() else { return names_record(node) };
    if control.has_method || address(node).is_some_and(|address| address_deletes(&address)) {
        return false;
    }
    // By custom, a label that ends in an ellipsis asks for more before it acts.
    let trails_off = control.name.ends_with('…') || control.name.ends_with("...");
    let discloses = control.expanded.is_some() || control.opens || trails_off;
    control.role == Role::Tab || !control.submits && (discloses || is_in_site_menu(node, control) || names_record(node))
}

/// Where a link goes, if that is another page.
pub fn address(node: Node) -> Option<Url> {
    let address = Url::parse(node.control()?.href.as_deref()?).ok().filter(|url| url.scheme() != "javascript")?;
    let without_fragment = |url: &str| url.split('#').next().map(str::to_owned);
    let is_here = without_fragment(address.as_str()) == without_fragment(&node.snapshot.url);
    // "#/orders" is a page of an application that routes by fragment.
    (!is_here || address.fragment().is_some_and(|route| route.starts_with(['/', '!']))).then_some(address)
}

/// Whether it goes to another page, with nothing to say that it does more.
pub fn leaves(node: Node) -> bool {
    address(node).is_some_and(|url| !address_deletes(&url)) && node.control().is_some_and(|link| !link.has_method)
}

/// A link that goes to another page, and is not drawn as a button.
pub fn is_plain_link(node: Node) -> bool {
    leaves(node) && node.shown_role() == Role::Link && !node.has_class(&["btn", "button"])
}

/// Whether an address itself orders a deletion, as `/items/7/delete` and `?action=delete&id=7` do.
pub fn address_deletes(address: &Url) -> bool {
    let deletes = |part: &str| {
        let verb = part.split('.').next().unwrap_or_default();
        verb == "remove" || verb.chars().all(char::is_alphabetic) && Action::of(verb) == Action::Deletes
    };
    let is_order = |key: &str| ["action", "act", "do", "op", "cmd", "mode", "task", "method", "_method"].contains(&key);
    let path: Vec<&str> = address.path().split('/').filter(|part| !part.is_empty()).collect();
    // With nothing to say which record, it is a page about deleting.
    let names_one = address.query().is_some() || path.iter().any(|part| part.contains(|c: char| c.is_ascii_digit()));
    let is_basket = Phrase::Basket.is_in(address.path());
    !is_basket
        && (address.query_pairs().any(|(key, value)| deletes(if is_order(&key) { &value } else { &key }))
            || names_one && path.iter().rev().take(2).any(|part| deletes(part)))
}

fn is_in_site_menu(node: Node, control: &Control) -> bool {
    let in_menu = |role: Role| node.ancestors().any(|outer| outer.role == role);
    let is_dropped_down = node.ancestors().take(3).any(|outer| outer.role == Role::Menu) && address(node).is_none();
    if control.is_link() || control.href.is_some() {
        let is_framing = is_peripheral(node) && address(node).is_some() && !in_menu(Role::Complementary);
        return is_framing || (in_menu(Role::Navigation) || in_menu(Role::TabList)) && !is_dropped_down;
    }
    // Wizards and toolbars keep real buttons in a `nav`. A menu of buttons is a list, or marks where one is.
    let menu = node.ancestors().find(|outer| outer.role == Role::Navigation).filter(|_| !is_dropped_down);
    menu.is_some_and(|menu| {
        node.parent().is_some_and(|parent| parent.role == Role::ListItem)
            || menu.controls().any(|(other, control)| other.selected || control.current)
    })
}

/// Whether its words are what a row, a card or an article is called.
fn names_record(node: Node) -> bool {
    let name = node.name();
    let is_button = node.control().is_some_and(|control| control.role == Role::Button && !control.implicit);
    let is_identifier =
        !name.contains(' ') && name.trim_matches('.').contains(['_', '.', '/']) && text::amounts(&name, "").is_empty()
            || !name.contains(' ') && name.matches('-').count() > 1;
    if is_identifier && !node.text().is_empty() || node.lineage().take(3).any(|outer| outer.role == Role::Heading) {
        return true;
    }
    if is_button || node.shown_role() == Role::MenuItem || node.text().is_empty() {
        return false;
    }
    let is_card =
        node.text().contains('\n') && (is_item(node) || node.subtree().any(|part| part.role == Role::Heading));
    let is_title = name.split_whitespace().count() > MAX_ORDER_WORDS || name.contains([':', '?']);
    let is_article = |url: Url| url.path().split('/').any(|part| READING_PATHS.contains(&part));
    if is_card || address(node).is_some_and(|url| is_title || is_article(url)) {
        return true;
    }
    let Some(row) = node.ancestors().take(MAX_ROW_DEPTH).find(|outer| is_item(*outer)) else { return false };
    // An action is the same in every row, and comes after what it acts on.
    let mut neighbours = [row.previous_sibling(), row.next_sibling()].into_iter().flatten();
    if neighbours.any(|other| other.controls().any(|(_, control)| control.name == name)) {
        return false;
    }
    let before = &node.snapshot.text[row.range.start..node.range.start];
    let says_more = !row.text_without(|part| part == node || part.control.is_some()).is_empty();
    let is_headed = column(node).is_some_and(|header| !Phrase::ActionMenu.is_in(header.text()));
    let words = name.split_whitespace().count();
    words > 1 && (is_headed || says_more && !before.contains(char::is_alphabetic))
}
