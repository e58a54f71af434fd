//! The controls that lead through a list's pages. A wizard's Next and a calendar's arrow are not among them.

use url::Url;

use super::addresses::{adds_a_page, counts_on};
use super::model::List;
use super::stated::Stated;
use crate::dom::risk::risk_of;
use crate::dom::tables::is_table;
use crate::dom::{Control, Node, Role};
use crate::text::{self, ListPhrase};

/// How many elements may lie between a list and its pager.
const REACH: usize = 400;
/// How many characters of other text may lie between a list and a control that only its place shows to be its pager.
const NEXT_TO: usize = 120;
/// Higher numbers in a row are years.
const HIGHEST_PAGE: usize = 1899;
/// The most elements that a pager is drawn with.
const LARGEST_PAGER: usize = 80;

/// A control that brings more of the list.
#[derive(Clone, Copy)]
pub struct Forward<'a> {
    pub control: Node<'a>,
    /// It shows another page, and not more rows under these.
    pub turns: bool,
    /// The pager itself shows that there is more.
    pub promises: bool,
}

pub struct Pager<'l, 'a> {
    list: &'l List<'a>,
    stated: &'l Stated,
    /// The enabled controls beside the list, those after it first, nearest first.
    controls: Vec<(Node<'a>, &'a Control)>,
    /// The row of page numbers, with the place in it of the current one if that is marked.
    numbers: Vec<(usize, Node<'a>)>,
    current: Option<usize>,
}

impl<'l, 'a> Pager<'l, 'a> {
    pub fn of(list: &'l List<'a>, stated: &'l Stated) -> Self {
        let (snapshot, span) = (list.container.snapshot, list.span());
        // Beyond a heading or another table, a pager is another list's.
        let is_near = |node: &Node| {
            let is_other_row = node.role == Role::Row
                && !node.contains(list.anchor())
                && !list.container.contains(*node)
                && node.subtree().any(|cell| cell.role == Role::ColumnHeader);
            (node.role != Role::Heading || text::is_in_series(node.text())) && !is_other_row
        };
        let after = snapshot.nodes().skip(span.end).take(REACH).take_while(is_near);
        let before = (0..span.start).rev().take(REACH).map(|index| snapshot.node(index)).take_while(is_near);
        let is_usable = |(node, control): &(Node, &Control)| {
            let is_off = |outer: Node| {
                outer.class.split_whitespace().any(|class| class.ends_with("disabled") && !class.contains(':'))
            };
            !node.behind
                && node.frame == list.container.frame
                && !control.disabled
                && !control.only_sets_value()
                && !node.contains(list.anchor())
                && !node.lineage().take(2).any(is_off)
        };
        let controls: Vec<_> = after.chain(before).filter_map(Node::with_control).filter(is_usable).collect();
        let numbers = controls
            .iter()
            .filter(|(node, _)| number(*node).is_some() || is_ellipsis(*node))
            .find_map(|(node, _)| strip(*node, list));
        let numbers = numbers.unwrap_or_default();
        Self { list, stated, controls, current: current(&numbers), numbers }
    }

    /// The number of this page, if the page shows it.
    pub fn page(&self) -> Option<usize> {
        self.current.map(|at| self.numbers[at].0).or(self.stated.page.map(|(page, _)| page))
    }

    /// The control for this page number.
    pub fn to_page(&self, page: usize) -> Option<Node<'a>> {
        let (_, shown) = self.numbers.iter().find(|(number, _)| *number == page)?;
        // Links to places in the page, with none of them current, are an index.
        let is_anchor =
            |control: &Control| control.href.as_ref().is_some_and(|href| href.ends_with(&format!("#{page}")));
        let own = self.controls.iter().filter(|(node, _)| node.contains(*shown) && number(*node) == Some(page));
        own.filter(|(_, control)| self.page().is_some() || !is_anchor(control))
            .map(|(node, _)| *node)
            .max_by_key(|node| node.index)
    }

    /// What leads on from here, after `turned` pages. `expected` is whether the caller or a count says there is more.
    pub fn forward(&self, turned: usize, expected: bool) -> Option<Forward<'a>> {
        let page = self.page().unwrap_or(turned + 1);
        let promises =
            self.stated.goes_on() || self.current.is_some() && self.numbers.iter().any(|(number, _)| *number > page);
        let turn = |control| Forward { control, turns: true, promises };
        let dots = || {
            let last = self.numbers.last().filter(|(number, _)| *number == page)?.1;
            self.controls
                .iter()
                .map(|(node, _)| *node)
                .find(|node| node.index > last.index && is_ellipsis(*node) && self.is_by_numbers(*node))
        };
        let more = || {
            let says_more = |(node, control): &&(Node, &Control)| {
                node.index >= self.list.span().end
                    && control.expanded != Some(true)
                    && (control.expanded.is_none() || control.name.split_whitespace().count() > 1)
                    && control.names().any(|name| ListPhrase::MoreRows.is(name))
                    && !self.leads_elsewhere(control)
                    && self.is_next_to(*node)
                    && risk_of(*node).is_none()
            };
            self.controls.iter().find(says_more).map(|(control, _)| Forward {
                control: *control,
                turns: false,
                promises,
            })
        };
        if self.stated.ends() {
            return None;
        }
        let next = || self.stepper(ListPhrase::NextRows, "next", expected);
        // Beside numbers, "»" may lead to the last page.
        let numbered = || self.to_page(page + 1);
        let first = if self.page().is_some() { numbered().or_else(next) } else { next().or_else(numbered) };
        // After the last of several pages, "Show all" has only the same rows.
        first
            .or_else(dots)
            .or_else(|| self.onward_link(expected))
            .map(turn)
            .or_else(|| more().filter(|_| turned == 0 || expected))
    }

    /// What leads to the page before this one.
    pub fn back(&self) -> Option<Node<'a>> {
        let dots = || {
            let first = self.numbers.first()?.1;
            self.controls
                .iter()
                .map(|(node, _)| *node)
                .find(|node| node.index < first.index && is_ellipsis(*node) && self.is_by_numbers(*node))
        };
        let numbered = self.page().and_then(|page| self.to_page(page.checked_sub(1)?));
        numbered.or_else(|| self.stepper(ListPhrase::PreviousRows, "prev", false)).or_else(dots)
    }

    /// What leads towards the first page, if this is a later one.
    pub fn rewind(&self) -> Option<Node<'a>> {
        let is_later = self.page().map(|page| page > 1).or(self.stated.is_past_the_first());
        let first =
            self.controls.iter().find(|(_, control)| control.names().any(|name| ListPhrase::FirstPage.is(name)));
        match is_later {
            Some(true) => self.to_page(1).or(first.map(|(node, _)| *node)).or_else(|| self.back()),
            Some(false) => None,
            None => self.back().filter(|back| self.is_marked(*back) || self.forward(0, false).is_none()),
        }
    }

    /// A control right after the list that may lead to more of it, but is not surely its pager.
    pub fn doubtful(&self) -> Option<Node<'a>> {
        let next = self.steppers(ListPhrase::NextRows, "next").map(|(node, _)| *node).find(|node| self.may_turn(*node));
        let snapshot = self.list.container.snapshot;
        let mut after = snapshot.nodes().skip(self.list.span().end).take(REACH).filter(|node| !node.behind);
        let chooser = || after.find(|node| node.control().is_some_and(offers_later_pages) && self.is_next_to(*node));
        next.or_else(|| self.onward_link(true)).or_else(chooser)
    }

    /// A link right after the list whose address counts one on from this page's, by a page's number or by `any_key`.
    fn onward_link(&self, any_key: bool) -> Option<Node<'a>> {
        let here = &self.list.container.snapshot.url;
        let leads_on = |href: &str| counts_on(href, here, self.list.rows.len()) && (any_key || adds_a_page(href, here));
        let links = self.controls.iter().filter(|(_, control)| control.href.as_deref().is_some_and(leads_on));
        links.map(|(node, _)| *node).find(|node| self.may_turn(*node))
    }

    /// Whether it stands right after the list, and nothing shows that it does something other than turn a page.
    fn may_turn(&self, node: Node) -> bool {
        self.is_next_to(node) && !self.is_a_wizards(node) && !moves_something_else(node) && risk_of(node).is_none()
    }

    /// The controls that say Next, or Previous.
    fn steppers(&self, phrase: ListPhrase, rel: &str) -> impl Iterator<Item = &(Node<'a>, &'a Control)> {
        let says_so = move |(node, control): &&(Node, &Control)| {
            let is_end = control.names().any(|name| ListPhrase::LastPage.is(name) || ListPhrase::FirstPage.is(name));
            // A name that says more than the arrow, such as "Next month", is believed.
            let is_arrow = control.name.is_empty() || !control.name.contains(' ') || phrase.is(&control.name);
            let is_classed = || {
                let is_class = |class: &str| text::words(class).last().is_some_and(|word| word.starts_with(rel));
                node.text().len() < 4
                    && self.is_marked(*node)
                    && node.lineage().take(2).any(|outer| outer.class.split_whitespace().any(is_class))
            };
            let uncounted = || control.name.replace(|mark: char| !mark.is_alphabetic() && mark != ' ', "");
            let is_worded = is_arrow && control.names().any(|name| phrase.is(name))
                || control.name.contains(char::is_numeric)
                    && control.name.contains(char::is_alphabetic)
                    && phrase.is(&uncounted());
            !is_end && control.expanded.is_none() && (control.rel.as_deref() == Some(rel) || is_worded || is_classed())
        };
        self.controls.iter().filter(says_so)
    }

    /// The Next or the Previous that is this list's.
    fn stepper(&self, phrase: ListPhrase, rel: &str, expected: bool) -> Option<Node<'a>> {
        let is_ours = |(node, control): &&(Node, &Control)| {
            let is_stated = self.stated.page.is_some() || self.stated.range.is_some();
            let leaves = self.leads_elsewhere(control) || control.submits && control.form.is_some();
            let counts_rows = text::words(&control.name).contains(&self.list.rows.len().to_string());
            let is_likely = expected
                || counts_rows
                || is_stated
                || self.is_next_to(*node) && self.is_beside_its_end(*node, phrase)
                || self.is_next_to(*node) && !leaves && !self.is_a_wizards(*node);
            (self.is_marked(*node) || is_likely && !moves_something_else(*node)) && risk_of(*node).is_none()
        };
        let found = self.steppers(phrase, rel).filter(is_ours);
        // A word is surer than an arrow, and a single arrow than a double one.
        found
            .min_by_key(|(node, control)| (!self.is_marked(*node), matches!(control.name.as_str(), "»" | "«" | ">>")))
            .map(|(node, _)| *node)
    }

    /// Whether its name, its address, its classes, its place in the table or the numbers beside it say that it turns pages.
    fn is_marked(&self, node: Node) -> bool {
        let is_pager = |outer: Node| {
            let class = outer.class.to_lowercase();
            ["pagin", "pager", "paging", "page-link", "page-item"].iter().any(|word| class.contains(word))
                || ListPhrase::Paging.is_in(&outer.label)
        };
        let says_page = asks_for_page(node)
            || node.control().is_some_and(|control| control.names().any(|name| ListPhrase::Paging.is_in(name)));
        let small = || node.lineage().take(5).take_while(|outer| outer.subtree().len() <= LARGEST_PAGER);
        let is_carousel = small().any(|outer| ListPhrase::NotPaging.is_in(&outer.class));
        let is_in_table = is_table(self.list.container) && self.list.container.contains(node);
        !is_carousel && (says_page || is_in_table || small().any(is_pager) || self.is_by_numbers(node))
    }

    /// Whether a control that goes all the way is next to it, as no form's Next has.
    fn is_beside_its_end(&self, node: Node, way: ListPhrase) -> bool {
        let is_end = |name: &str| match way {
            ListPhrase::NextRows => ListPhrase::LastPage.is(name) || matches!(name, "»" | ">>"),
            _ => ListPhrase::FirstPage.is(name) || matches!(name, "«" | "<<"),
        };
        let pairs = self.controls.windows(2).filter(|pair| pair.iter().any(|(member, _)| *member == node));
        pairs.flatten().any(|(other, control)| *other != node && control.names().any(is_end))
    }

    fn is_by_numbers(&self, node: Node) -> bool {
        self.numbers.first().is_some_and(|(_, first)| {
            node.ancestors().take(3).any(|outer| outer.contains(*first) && !outer.contains(self.list.anchor()))
        })
    }

    fn is_next_to(&self, node: Node) -> bool {
        let (snapshot, end) = (node.snapshot, self.list.span().end);
        let between = snapshot
            .runs()
            .filter(|(holder, _)| (end..node.index).contains(&holder.index) && !self.list.container.contains(*holder));
        node.index >= end && between.map(|(_, run)| run.len()).sum::<usize>() <= NEXT_TO
    }

    /// Whether it is a link to another page of the site, and not to more of this one.
    fn leads_elsewhere(&self, control: &Control) -> bool {
        let here = &self.list.container.snapshot.url;
        let path = |url: &str| Url::parse(url).ok().filter(|url| url.has_host()).map(|url| url.path().to_owned());
        control
            .href
            .as_deref()
            .is_some_and(|href| path(href).is_some_and(|there| Some(there) != path(here)) && !adds_a_page(href, here))
    }

    /// Whether it follows a choice in the rows or a count of steps, or has a Back or Cancel beside it.
    fn is_a_wizards(&self, node: Node) -> bool {
        let is_choice = self
            .list
            .rows
            .iter()
            .take(1)
            .flat_map(|row| row.controls())
            .any(|(_, control)| control.role == Role::Radio || control.field.is_some() && !control.is_toggle());
        let leaves = |(other, control): &(Node, &Control)| {
            node.parent().is_some_and(|bar| bar.contains(*other))
                && ["back", "cancel"].contains(&control.name.to_lowercase().as_str())
        };
        let counts_steps = node.snapshot.text().lines().any(|line| {
            let words = text::words(line);
            line.len() < NEXT_TO
                && words.len() > 1
                && ListPhrase::NotPaging.is(&words[0])
                && words[1].starts_with(char::is_numeric)
        });
        is_choice || counts_steps || self.controls.iter().any(leaves)
    }
}

fn asks_for_page(node: Node) -> bool {
    node.control().and_then(|control| control.href.as_deref()).is_some_and(|href| adds_a_page(href, &node.snapshot.url))
}

/// Whether it is the arrow of a carousel, a wizard or a month.
fn moves_something_else(node: Node) -> bool {
    let is_dated = |beside: Node| beside.text().len() > 1 && text::is_in_series(beside.text());
    let beside = node.lineage().take(2).flat_map(|node| [node.previous_sibling(), node.next_sibling()]).flatten();
    // An address that asks for a page says more than a class does.
    let is_classed = |outer: Node| ListPhrase::NotPaging.is_in(&format!("{} {}", outer.class, outer.label));
    node.lineage().take(3).any(is_classed) && !asks_for_page(node) || beside.into_iter().any(is_dated)
}

/// Whether it is a dropdown that counts from 1, as one of pages does, and is not at its last.
fn offers_later_pages(control: &Control) -> bool {
    let options = control.field.as_ref().map_or(&[][..], |field| &field.options);
    options.last().is_some_and(|last| !last.selected)
        && options.iter().zip(1..).all(|(option, page)| text::words(&option.label).contains(&page.to_string()))
        && !control.names().chain(control.nearby.as_deref()).any(|name| ListPhrase::Quantity.is_in(name))
}

fn number(node: Node) -> Option<usize> {
    node.text().trim_matches(['[', ']']).parse().ok().filter(|number| (1..=HIGHEST_PAGE).contains(number))
}

fn is_ellipsis(node: Node) -> bool {
    matches!(node.text(), "..." | "…" | "•••")
}

/// The row of page numbers that this is in, each with the node that holds it.
fn strip<'a>(member: Node<'a>, list: &List) -> Option<Vec<(usize, Node<'a>)>> {
    let holders = member.ancestors().take(4).take_while(|outer| outer.subtree().len() <= LARGEST_PAGER * 4);
    holders.into_iter().find_map(|holder| {
        let outside = holder.runs().filter(|(node, _)| !list.span().contains(&node.index));
        let parsed = |(node, run): (Node<'a>, &str)| Some((run.trim_matches(['[', ']', '|', ' ']).parse().ok()?, node));
        let mut numbers: Vec<(usize, Node)> =
            outside.filter_map(parsed).filter(|(number, _)| (1..=HIGHEST_PAGE).contains(number)).collect();
        // Sizes of page may follow.
        let rising = numbers.windows(2).take_while(|pair| pair[0].0 < pair[1].0).count();
        numbers.truncate(rising + 1);
        let counts =
            numbers.windows(2).any(|pair| pair[0].0 + 1 == pair[1].0) || is_ellipsis(member) && numbers.len() == 1;
        let is_other = holder.lineage().take(3).any(|outer| {
            ListPhrase::NotPaging.is_in(&format!("{} {}", outer.class, outer.label))
                || outer.role == Role::Grid && !outer.contains(list.anchor())
        });
        (counts && !is_other).then_some(numbers)
    })
}

/// The place of the number that is marked as the current page, or is the only one that cannot be pressed.
fn current(numbers: &[(usize, Node)]) -> Option<usize> {
    let only = |test: &dyn Fn(Node) -> bool| {
        let own = |node: Node| node.lineage().take(3).take_while(|outer| outer.text() == node.text()).any(test);
        let mut passing = (0..numbers.len()).filter(|at| own(numbers[*at].1));
        passing.next().filter(|_| passing.next().is_none())
    };
    let is_classed =
        |node: Node| text::words(&node.class).iter().any(|word| ["active", "current", "this"].contains(&word.as_str()));
    let is_dead = |at: &usize| {
        let node = numbers[*at].1;
        !node
            .lineage()
            .take(3)
            .take_while(|outer| outer.text() == node.text())
            .any(|outer| outer.control().is_some_and(|control| !control.disabled))
    };
    let dead: Vec<_> = (0..numbers.len()).filter(is_dead).collect();
    only(&|node| node.layout.current || node.selected)
        .or_else(|| only(&is_classed))
        .or(dead.first().copied().filter(|_| dead.len() == 1))
}
