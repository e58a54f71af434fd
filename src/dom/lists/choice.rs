//! Which of a page's lists a step means, and which list of a later look is the same one.

use std::cmp::Reverse;

use super::fields::{SAMPLE, is_generic};
use super::find::{lists, lone_cards, repeated};
use super::model::{List, Row, common_ancestor, name_of};
use super::shape::{ALIKE, Shape};
use super::stated::Stated;
use crate::dom::lines::lines;
use crate::dom::markup::is_in_marked;
use crate::dom::scopes::is_peripheral;
use crate::dom::verdict::Verdict;
use crate::dom::{Handle, Node, Role, Snapshot};
use crate::prefer::prefer;
use crate::task::Target;
use crate::text::{self, ListPhrase};

/// The likeness at which a list's name is the step's words.
const NAMES_IT: f64 = 0.5;
/// Long rows count only so far, or a page's layout would outweigh its results.
const HEAVIEST_ROW: usize = 150;
/// A list that is this many times another is the page's subject.
const DOMINANCE: usize = 3;
/// A heading governs whatever follows it, so a list this many times lighter than another does not win by its name.
const SLIGHT: usize = 8;
/// A list with one in so many of the page's letters is what the page is about.
const BULK: usize = 4;

/// What a step asks of a list.
pub struct Wanted<'w, 'a> {
    /// Its name is the list's, its role that of a table or a list, and its `in` a heading or a label above it.
    pub target: &'w Target,
    /// Names that its header may have.
    pub fields: &'w [String],
    /// Only lists that lie in this, or hold it.
    pub scope: Option<Node<'a>>,
    /// How well a list serves the step. One that scores 0 is never taken.
    pub score: &'w (dyn Fn(&List<'a>) -> usize + Sync),
}

/// The list that the step means. Of several, the likeliest is first.
pub fn choose<'a>(snapshot: &'a Snapshot, wanted: &Wanted<'_, 'a>) -> Verdict<List<'a>> {
    let Target { name, role, within, nth, .. } = wanted.target;
    let words = name.as_deref().unwrap_or_default();
    let scored = |lists: Vec<List<'a>>| -> Vec<_> {
        let is_in_scope = |list: &List<'a>| {
            wanted.scope.is_none_or(|scope| scope.contains(list.anchor()) || list.container.contains(scope))
        };
        let has_role = |list: &List| match role.as_deref().and_then(Role::named) {
            Some(Role::Table | Role::Grid | Role::TreeGrid) => !list.columns.is_empty(),
            Some(role) => list.anchor().lineage().any(|outer| outer.role == role),
            None => true,
        };
        let lists = lists
            .into_iter()
            .filter(is_in_scope)
            .filter(has_role)
            .filter(|list| is_in_marked(list.anchor(), wanted.target));
        let lists =
            lists.filter_map(|list| within.as_deref().map_or(Some(list.clone()), |within| part_in(&list, within)));
        let parts = lists.flat_map(|list| parts(list, words, wanted.scope));
        parts.map(|list| ((wanted.score)(&list), list)).filter(|(score, _)| *score > 0).collect()
    };
    let mut found = scored(lists(snapshot, wanted.fields));
    let is_placed = wanted.scope.is_some() || within.is_some() || wanted.target.uses_markup();
    // Any list has titles and links, so they do not show that it is the one.
    let is_vague = !wanted.fields.is_empty() && wanted.fields.iter().all(|name| is_generic(name)) && nth.is_none();
    let is_slight = |list: &List| is_vague && !is_bulk_of_page(list);
    let is_called = |list: &List| is_named(list, words) && !is_selection(list, words);
    found.retain(|(_, list)| is_placed || !is_aside(list) && !is_slight(list) || is_called(list));
    if found.is_empty() {
        found = scored(lone_cards(snapshot, wanted.fields));
        found.retain(|(_, list)| is_placed || !is_slight(list) || is_called(list));
        let best = found.iter().map(|(score, _)| *score).max();
        found.retain(|(score, _)| Some(*score) == best);
        let cards: Vec<_> = found.iter().map(|(_, list)| list.anchor()).collect();
        found.retain(|(_, list)| !cards.iter().any(|card| *card != list.anchor() && list.anchor().contains(*card)));
        // Cards that differ are the parts of a page.
        found.truncate(usize::from(found.len() == 1));
    }
    if let Some(nth) = nth {
        prefer(&mut found, |(_, list)| !list.nested);
        return Verdict::of(found.into_iter().nth(nth.saturating_sub(1)).map(|(_, list)| list), "it is at that place");
    }
    found.sort_by_cached_key(|(score, list)| Reverse((*score, weight(list))));
    let Some((best, most)) = found.first().map(|(score, list)| (*score, weight(list))) else { return Verdict::None };
    // A table that is called what the step says stays in the running, though another has more of the fields.
    found.retain(|(score, list)| {
        *score == best || list.has_header() && !is_aside(list) && is_named(list, words) && score * 2 >= best
    });
    let mut lists: Vec<_> = found.into_iter().map(|(_, list)| list).collect();
    let heaviest = lists[0].anchor();
    // A row around a list only lays it out, and so do the days that part one.
    let inner: Vec<_> =
        lists.iter().filter_map(|list| Some((list.anchor(), list.rows.last()?.node(), list.nested))).collect();
    let wraps = |list: &List| {
        let holder = |node: Node| list.rows.iter().position(|row| row.contains(node) && row.node() != node);
        inner.iter().filter(|(first, last, _)| first != last).any(|(first, last, nested)| {
            holder(*first)
                .zip(holder(*last))
                .is_some_and(|(one, other)| list.rows.len() == 1 || one != other && !nested)
        })
    };
    prefer(&mut lists, |list| !wraps(list));
    if lists.len() == 1 {
        return Verdict::of(lists, "no other list has what the step needs");
    }
    let is_sound =
        |list: &List| weight(list) * SLIGHT >= most || !list.columns.is_empty() || !list.container.label.is_empty();
    let names: Vec<_> = lists.iter().map(|list| list.names().into_iter().next()).collect();
    // What every card calls its lines is not what the step calls the cards.
    let is_own = |at: usize| !lists[at].nested || names.iter().filter(|name| **name == names[at]).count() == 1;
    let namings: Vec<_> = (0..lists.len())
        .map(|at| if is_sound(&lists[at]) && is_own(at) { naming(&lists[at], words) } else { 0.0 })
        .collect();
    let closest = namings.iter().copied().fold(NAMES_IT, f64::max);
    let mut lists: Vec<_> = lists.into_iter().zip(namings).collect();
    prefer(&mut lists, |(_, naming)| *naming >= closest);
    // The lines inside each card are a list only to a step that can use nothing else.
    prefer(&mut lists, |(list, _)| !list.nested || list.anchor() == heaviest);
    Verdict::of(lists.into_iter().map(|(list, _)| list), "the page calls it that, or the others are parts of it")
}

/// With no judge to ask: the first of several, if it dwarfs the others and none of them is of its kind.
pub fn dominant<'a>(lists: &[List<'a>]) -> Option<List<'a>> {
    let (first, others) = lists.split_first()?;
    let kind = Identity::of(first);
    let is_minor = |other: &List| {
        let is_inside = first.rows.iter().any(|row| row.contains(other.anchor()));
        let is_lesser = first.has_header() && !other.has_header() || weight(other) * DOMINANCE <= weight(first);
        // A part of it under a heading of its own may be just what the step means.
        let is_part = first.rows.iter().any(|row| row.node() == other.anchor());
        is_inside && !is_part || is_lesser && !kind.is_kind_of(other)
    };
    others.iter().all(is_minor).then(|| first.clone())
}

fn weight(list: &List) -> usize {
    list.rows.iter().take(SAMPLE).map(|row| row.text().len().min(HEAVIEST_ROW)).sum()
}

fn is_bulk_of_page(list: &List) -> bool {
    let main = lines(list.container.snapshot).filter(|line| !line.node().behind && !is_peripheral(line.node()));
    let own: usize = list.rows.iter().map(|row| row.text().len()).sum();
    list.has_header() || own * BULK >= main.map(|line| line.text.len()).sum()
}

fn is_aside(list: &List) -> bool {
    let is_controls = matches!(list.anchor().shown_role(), Role::Tab | Role::MenuItem);
    is_peripheral(list.container)
        || is_controls
        || list.names().first().is_some_and(|name| ListPhrase::SideList.is_in(name))
}

/// How like the step's words the list's own name is. A count of just those rows names it too.
fn naming(list: &List, words: &str) -> f64 {
    let own = [&list.container.label, &list.container.class, &list.anchor().class].map(String::clone);
    let names = list.names().into_iter().take(1).chain(own);
    let is_counted = Stated::of(list, words).is_named;
    // "Filer" is like "the files", and is not them.
    let said = text::content_words(words);
    let shares_word = |name: &String| text::content_words(name).iter().any(|word| said.contains(word));
    let names = names.map(|name| name.replace(['-', '_'], " ")).filter(shares_word);
    names.map(|name| text::likeness(words, &name)).fold(f64::from(is_counted), f64::max)
}

fn is_named(list: &List, words: &str) -> bool {
    naming(list, words) >= NAMES_IT
}

/// Whether it shows only some of what the step names, as "Recent posts" does of the posts.
fn is_selection(list: &List, words: &str) -> bool {
    !ListPhrase::Selection.is_in(words) && list.names().first().is_some_and(|name| ListPhrase::Selection.is_in(name))
}

fn heading_of(row: &Row) -> String {
    row.heading.map(name_of).unwrap_or_default()
}

/// The list without the rows that fail the test.
fn narrowed<'a>(list: &List<'a>, keep: impl Fn(&Row<'a>) -> bool) -> List<'a> {
    let (rows, others): (Vec<_>, Vec<_>) = list.rows.iter().cloned().partition(keep);
    let container = match (rows.first(), rows.last()) {
        (Some(first), Some(last)) if !others.is_empty() => common_ancestor(first.node(), last.node()),
        _ => list.container,
    };
    let mut skipped = [list.skipped.clone(), others].concat();
    skipped.retain(|row| container == list.container || container.contains(row.node()));
    List { container, rows, skipped, ..list.clone() }
}

/// The list, or the part of it, that comes under these words.
fn part_in<'a>(list: &List<'a>, within: &str) -> Option<List<'a>> {
    let is_under = |row: &Row| text::contains_words(&heading_of(row), within);
    if list.rows.iter().any(is_under) {
        return Some(narrowed(list, is_under));
    }
    list.names().iter().any(|name| text::contains_words(name, within)).then(|| list.clone())
}

/// What the step may mean of a list whose rows come under several headings: one part, the whole, or either.
fn parts<'a>(list: List<'a>, words: &str, scope: Option<Node<'a>>) -> Vec<List<'a>> {
    if let Some(scope) = scope.filter(|scope| list.rows.iter().any(|row| scope.contains(row.node()))) {
        return vec![narrowed(&list, |row| scope.contains(row.node()))];
    }
    let mut headings: Vec<_> = list.rows.iter().map(heading_of).collect();
    headings.dedup();
    if headings.len() < 2 {
        return vec![list];
    }
    let under = |headings: &[&String]| narrowed(&list, |row| headings.contains(&&heading_of(row)));
    // "Open invoices" is one part, and "Invoices" above it is all of them.
    let outer = list.names().first().map_or(0.0, |name| text::likeness(words, name));
    let is_said = |heading: &String| text::is_in_series(heading) && text::contains_words(words, heading);
    let naming = |heading: &String| if is_said(heading) { 2.0 } else { text::likeness(words, heading) };
    let closest = headings.iter().map(naming).fold(NAMES_IT.max(outer), f64::max);
    let named: Vec<_> = headings.iter().filter(|heading| naming(heading) >= closest).collect();
    if !named.is_empty() {
        return vec![under(&named)];
    }
    let main: Vec<_> = headings.iter().filter(|heading| !ListPhrase::SideList.is_in(heading)).collect();
    let is_one_table = list.rows.iter().all(|row| {
        row.heading.is_none_or(|heading| {
            heading.lineage().take(2).any(|outer| matches!(outer.role, Role::Row | Role::ListItem))
        })
    });
    let is_series = main.iter().all(|heading| heading.is_empty() || text::is_in_series(heading));
    if main.len() < 2 || is_one_table || is_series || outer >= NAMES_IT {
        return vec![if main.is_empty() { list.clone() } else { under(&main) }];
    }
    main.iter().map(|heading| under(&[heading])).chain([under(&main)]).collect()
}

/// What knows a list again after a scroll, a redraw or a turn of the page.
#[derive(Clone)]
pub struct Identity {
    container: Handle,
    columns: Vec<String>,
    /// The tag and first class of a row, and of what holds it.
    makes: [(String, String); 2],
    shape: Shape,
    name: String,
    /// The headings of the rows that were taken, if those under others were left.
    only: Option<Vec<String>>,
    /// Those of the rows that were left.
    left: Vec<String>,
}

fn make(node: Option<Node>) -> (String, String) {
    node.map(Node::make).map(|(tag, class)| (tag.into(), class.into())).unwrap_or_default()
}

/// Its name without the counts and page numbers that change as it is read.
fn bare_name(list: &List) -> String {
    let name = list.names().into_iter().next().unwrap_or_default();
    text::words(&name)
        .into_iter()
        .take_while(|word| !word.contains(char::is_numeric) && word != "page")
        .collect::<Vec<_>>()
        .join(" ")
}

impl Identity {
    pub fn of(list: &List) -> Self {
        let model = list.rows.get(list.rows.len() / 2).map_or(list.anchor(), Row::node);
        Self {
            container: list.container.handle(),
            columns: list.column_names().into_iter().filter(|name| !name.is_empty()).collect(),
            makes: [make(Some(model)), make(model.parent())],
            shape: Shape::of(model),
            name: bare_name(list),
            only: None,
            left: Vec::new(),
        }
    }

    /// As `of`, for a list that `choose` gave, which may be a part of one.
    pub fn of_chosen(list: &List) -> Self {
        let fields = list.column_names();
        let is_whole = |whole: &List| whole.rows.iter().any(|row| row.node() == list.anchor());
        let whole = lists(list.container.snapshot, &fields).into_iter().find(is_whole);
        let Some(whole) = whole.filter(|whole| whole.rows.len() > list.rows.len()) else { return Self::of(list) };
        let headings = |list: &List| {
            let mut headings: Vec<_> = list.rows.iter().map(heading_of).collect();
            headings.dedup();
            headings
        };
        let (taken, mut left) = (headings(list), headings(&whole));
        left.retain(|heading| !taken.contains(heading));
        let only = left.iter().any(|heading| !ListPhrase::SideList.is_in(heading)).then_some(taken);
        Self { only, left, ..Self::of(list) }
    }

    /// Whether it is some rows of a list, of which the page's counts say nothing.
    pub fn is_part(&self) -> bool {
        self.only.is_some()
    }

    fn is_kind_of(&self, list: &List) -> bool {
        let model = list.rows.get(list.rows.len() / 2).map_or(list.anchor(), Row::node);
        let names = list.column_names();
        match self.columns.is_empty() {
            true => {
                !list.has_header() && model.tag == self.makes[0].0 && self.shape.likeness(&Shape::of(model)) >= ALIKE
            }
            false => self.columns.iter().filter(|name| names.contains(name)).count() * 2 > self.columns.len(),
        }
    }

    /// The same list in another look.
    pub fn find<'a>(&self, snapshot: &'a Snapshot) -> Option<List<'a>> {
        let is_kept = |row: &Row| {
            let heading = heading_of(row);
            !self.left.contains(&heading) && self.only.as_ref().is_none_or(|only| only.contains(&heading))
        };
        let pick = |lists: Vec<List<'a>>| {
            let lists =
                lists.into_iter().map(|list| if self.left.is_empty() { list } else { narrowed(&list, is_kept) });
            let mut lists: Vec<_> = lists.filter(|list| !list.rows.is_empty() || list.has_header()).collect();
            let is_in_place = |list: &List| list.container.handle() == self.container;
            lists.retain(|list| match is_in_place(list) {
                true => list.has_header() || self.is_kind_of(list) || make(Some(list.anchor())) == self.makes[0],
                false => {
                    self.is_kind_of(list) && (bare_name(list) == self.name || self.name.is_empty() && !is_aside(list))
                }
            });
            lists.into_iter().rev().max_by_key(|list| (is_in_place(list), !list.nested, weight(list)))
        };
        // A last page may have too few cards to be known as a list by itself.
        let few = || {
            let holders = snapshot.nodes().filter(|node| !node.behind && make(Some(*node)) == self.makes[1]);
            let list = |holder: Node<'a>| {
                let is_row = |child: &Node| make(Some(*child)) == self.makes[0] && !child.text().is_empty();
                let items: Vec<_> = holder.children().filter(is_row).collect();
                (!items.is_empty()).then(|| repeated(holder, &items, &self.columns))
            };
            pick(holders.filter_map(list).collect())
        };
        pick(lists(snapshot, &self.columns)).or_else(few)
    }
}
