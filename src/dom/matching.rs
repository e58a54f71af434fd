//! Which nodes a target names. This is the ladder's first rung: no judge, no waiting and no input.

use super::control::{Control, NameSource};
pub use super::grades::Grade;
use super::grades::{conflicts, grade, named};
use super::markup::{controls_of, is_in_marked, is_marked};
use super::mentions::{Mention, mentions, only_informs};
use super::role::Role;
use super::scopes::{groups, is_item, is_peripheral};
use super::segments::groups_from;
use super::snapshot::{Node, Snapshot};
use super::surroundings::is_dialog;
use super::within::within;
use crate::prefer::prefer;
use crate::task::Target;
use crate::text::{self, Fit, Named, Phrase, Wanted};

/// What a step will do with its target, which decides what can be one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Use {
    Press,
    /// Hovering, dragging or scrolling.
    Point,
    Fill,
    Choose,
    Toggle,
    Upload,
}

impl Use {
    pub fn suits(self, control: &Control) -> bool {
        match self {
            Self::Fill => control.field.is_some() && control.kind() != "file",
            Self::Choose => {
                let leads_away =
                    control.href.as_deref().is_some_and(|href| href.starts_with("http") && !href.ends_with('#'));
                !control.is_toggle() && !leads_away && control.kind() != "file"
            }
            Self::Toggle | Self::Upload => control.field.is_none() || control.kind() == "file",
            Self::Press | Self::Point => true,
        }
    }

    /// What sort of name a control has for this step: a button is a field to choose in, or an option to be chosen.
    fn named(self, node: Node, control: &Control) -> Named {
        match (self, named(node, control)) {
            (Self::Choose | Self::Upload, Named::Action) => Named::Field,
            (Self::Toggle, Named::Action | Named::Link) => Named::Option,
            (_, own) => own,
        }
    }

    /// Whether this is the sort of control that the step is made for.
    fn favours(self, control: &Control) -> bool {
        match self {
            Self::Press | Self::Point => control.field.is_none(),
            Self::Fill => control.field.as_ref().is_some_and(|field| !field.read_only),
            Self::Choose => control.field.is_some() || control.expanded.is_some(),
            Self::Toggle => control.is_toggle(),
            Self::Upload => control.kind() == "file",
        }
    }
}

/// Equally good nodes, in page order.
pub struct Matches<'a> {
    pub nodes: Vec<Node<'a>>,
    pub grade: Grade,
}

/// The nodes among `pool` that surely fit a target, and fit it best. A disabled one is not passed over for a worse.
pub fn find<'a>(
    snapshot: &'a Snapshot,
    target: &Target,
    usage: Use,
    pool: impl Fn(Node) -> bool,
) -> Option<Matches<'a>> {
    let role = target.role.as_deref().map(str::to_lowercase);
    let admits = |node: &Node| {
        pool(*node) && role.as_deref().is_none_or(|role| has_role(*node, role)) && is_in_marked(*node, target)
    };
    let controls = snapshot.controls().filter(|(node, control)| usage.suits(control) && admits(node));
    let best = |mut graded: Vec<(Node<'a>, Grade)>| {
        graded.sort_by_key(|(node, grade)| (std::cmp::Reverse(*grade), node.index));
        graded.dedup_by_key(|(node, _)| node.index);
        graded.chunk_by(|one, next| one.1 == next.1).find_map(|tier| {
            let nodes = narrowed(snapshot, target, usage, tier.iter().map(|(node, _)| *node).collect());
            (!nodes.is_empty()).then_some(Matches { nodes, grade: tier[0].1 })
        })
    };
    if target.uses_markup() && target.name.is_none() && role.is_none() {
        let meant = |node: Node<'a>| match controls_of(node, |other| {
            other.control().is_some_and(|control| usage.suits(control))
        }) {
            controls if usage == Use::Point || controls.is_empty() && usage != Use::Fill => vec![node],
            controls => controls,
        };
        let marked = snapshot.nodes().filter(|node| is_marked(*node, target)).flat_map(meant);
        return best(marked.filter(|node| pool(*node)).map(|node| (node, Grade::Exact)).collect());
    }
    let Some(name) = target.name.as_deref() else {
        let regions = || snapshot.nodes().filter(|node| role.is_some() && node.control.is_none() && admits(node));
        return best(controls.map(|(node, _)| (node, Grade::Near)).collect())
            .or_else(|| best(regions().map(|node| (node, Grade::Text)).collect()));
    };
    let (wanted, kind) = (Wanted::new(name), kind_named(name));
    let graded = |(node, control): (Node<'a>, &Control)| {
        let own =
            grade(node, control, &wanted, usage.named(node, control), target.within.as_deref().unwrap_or_default());
        // A dropdown with no label is known by the prompt that it shows.
        let shows_it = usage == Use::Choose
            && control.role == Role::ComboBox
            && control.value().is_some_and(|shown| wanted.is_same(shown));
        let is_near = kind.is_some_and(|is_kind| is_kind(control)) || is_titled(node, control, &wanted) || shows_it;
        // A click on a row's words is for the row, and not for the box that is only named after them.
        let is_borrowed = usage == Use::Press
            && control.is_toggle()
            && (control.from == NameSource::Nearby || is_alone_in_cell(node));
        let own = own.map(|grade| if is_borrowed { grade.min(Grade::NearPart) } else { grade });
        Some((node, own.max(is_near.then_some(Grade::Near))?))
    };
    let graded: Vec<_> = controls.clone().filter_map(graded).collect();
    // Where it is in doubt anyway, a tab with a count is as likely as the rows' buttons of its name.
    let is_counted = |(node, grade): &&(Node, Grade)| {
        *grade == Grade::Piece && node.text().ends_with(char::is_numeric) && !node.text().contains('\n')
    };
    let counted = Vec::from_iter(graded.iter().filter(is_counted).map(|(node, _)| *node));
    let with_counted = |mut found: Matches<'a>| {
        if found.nodes.len() > 1 && found.grade.is_literal() && target.within.is_none() {
            found.nodes.extend(counted);
            found.nodes.sort_by_key(|node| node.index);
        }
        found
    };
    let on_its_row = |found: Matches<'a>| match found.grade {
        Grade::Piece if usage != Use::Fill => {
            Matches { nodes: found.nodes.into_iter().flat_map(|node| rows_named(node, name)).collect(), ..found }
        }
        _ => found,
    };
    best(graded).map(with_counted).map(on_its_row).or_else(|| {
        // Beside "Save as draft", a heading "Save" is not what is to be pressed: the button is a question for a judge.
        let is_rivalled = controls
            .clone()
            .any(|(_, control)| !control.is_link() && !control.implicit && text::fit(name, &control.name).is_some());
        let texts = mentions(snapshot, name).into_iter().filter_map(|Mention { node, exact }| {
            let is_free = node
                .lineage()
                .all(|outer| outer.control().is_none_or(|control| control.implicit && !conflicts(outer, &wanted)));
            let node = match (usage, &role) {
                (Use::Fill | Use::Choose, _) => labelled_by(node, usage)
                    .or_else(|| headed_by(node).filter(|_| usage == Use::Fill))
                    .filter(|_| exact || wanted.difference(node.text(), Named::Field).is_sure())?,
                (Use::Upload, None) if node.lineage().all(|outer| outer.control.is_none()) => {
                    labelled_by(node, usage).unwrap_or(node)
                }
                (_, Some(role)) => node
                    .lineage()
                    .take(4)
                    .find(|outer| has_role(*outer, role))
                    .filter(|outer| outer.control.is_none() || exact && is_free)?,
                (Use::Point | Use::Upload, None) => node,
                (Use::Press | Use::Toggle, None) => {
                    let is_name = exact
                        || node.block && wanted.difference(node.text(), Named::Action) == text::Difference::Harmless;
                    // The label of a box for text has nothing to tick.
                    let is_label = usage == Use::Toggle && is_label_of_box(node);
                    (is_name && is_free && !is_rivalled && !is_label && !only_informs(node)).then_some(node)?
                }
            };
            let is_all = exact || !matches!(usage, Use::Point | Use::Upload) && role.is_none();
            admits(&node).then_some((node, if is_all { Grade::Text } else { Grade::InText }))
        });
        best(texts.collect())
    })
}

/// A box that takes the presses for a whole list acts on the row under the pointer, so it is pressed on that row's words.
fn rows_named<'a>(holder: Node<'a>, name: &str) -> Vec<Node<'a>> {
    if holder.control().is_none_or(|control| !control.implicit) {
        return vec![holder];
    }
    let is_in_row = |node: Node| node.lineage().take_while(|outer| *outer != holder).any(is_item);
    let inside = mentions(holder.snapshot, name).into_iter().filter(|found| found.exact && holder.contains(found.node));
    let rows = Vec::from_iter(inside.map(|found| found.node).filter(|node| is_in_row(*node)));
    if rows.is_empty() { vec![holder] } else { rows }
}

/// Applies `in` and `nth`, and drops what is only another way to the same thing.
fn narrowed<'a>(snapshot: &'a Snapshot, target: &Target, usage: Use, mut nodes: Vec<Node<'a>>) -> Vec<Node<'a>> {
    let inner: Vec<bool> = nodes.windows(2).map(|pair| pair[0].contains(pair[1])).collect();
    let mut holds_next = inner.into_iter();
    nodes.retain(|_| !holds_next.next().unwrap_or(false));
    if let Some(words) = &target.within {
        nodes = within(snapshot, words, &nodes);
    }
    if let Some(nth) = target.nth {
        return nodes.into_iter().skip(nth.saturating_sub(1)).take(1).collect();
    }
    let is = |test: fn(&Control) -> bool| move |node: &Node| node.control().is_some_and(test);
    prefer(&mut nodes, |node| node.control().is_some_and(|control| usage.favours(control)));
    if target.name.is_none() && target.within.is_some() && nodes.iter().all(|node| node.shown_role() == Role::Checkbox)
    {
        prefer(&mut nodes, is(|control| Phrase::SelectsRow.is_in(&control.name)));
    }
    // Of two search fields, "the search field" is the one that is called so.
    if let Some(kind) = target.name.as_deref().filter(|name| kind_named(name).is_some()) {
        prefer(&mut nodes, |node| !node.name().is_empty() && text::contains_words(kind, &node.name()));
    }
    prefer(&mut nodes, is(|control| !control.disabled));
    prefer(&mut nodes, is(|control| !control.faint));
    // A dialog's cross and its "Close" are one thing.
    let dialog = |node: &Node<'a>| node.ancestors().find(|outer| is_dialog(*outer));
    if nodes
        .iter()
        .all(|node| Phrase::Close.is(&node.name()) && dialog(node).is_some() && dialog(node) == dialog(&nodes[0]))
    {
        prefer(&mut nodes, |node| node.text().contains(char::is_alphabetic));
    }
    // A menu or a breadcrumb links to the page that it is on, and means it.
    let is_in_menu = nodes.iter().any(|node| node.ancestors().any(|outer| outer.role == Role::Navigation));
    let destination = |node: &Node<'a>| {
        let is_here = |href: &str| is_in_menu && href == snapshot.url && !href.contains('#');
        node.control()?.href.as_deref().filter(|href| is_address(href, &snapshot.url) || is_here(href))
    };
    let first = nodes.first().copied();
    if first.is_some_and(|first| {
        destination(&first).is_some() && nodes.iter().all(|node| destination(node) == destination(&first))
    }) {
        prefer(&mut nodes, |node| !is_peripheral(*node));
        nodes.truncate(1);
    }
    let is_part = |first: Node, node: &Node| {
        split_boxes(first).contains(node)
            || target.name.is_some() && groups_from(first).iter().any(|(part, _)| part == node)
    };
    if usage == Use::Fill && first.is_some_and(|first| nodes.iter().all(|node| is_part(first, node))) {
        nodes.truncate(1);
    }
    nodes
}

fn is_alone_in_cell(node: Node) -> bool {
    node.ancestors().take(3).any(|outer| matches!(outer.role, Role::Cell | Role::GridCell) && outer.text().is_empty())
}

/// Links that scripts handle all point at the page itself, however much they differ.
fn is_address(href: &str, page: &str) -> bool {
    href.starts_with("http") && href.split('#').next() != page.split('#').next()
}

/// A row of code boxes, or a slider, is known by the title of its group.
fn is_titled(node: Node, control: &Control, wanted: &Wanted) -> bool {
    control.field.is_some()
        && (control.name.is_empty()
            || control.role == Role::Slider
            || is_one_character_box(control)
            || !groups_from(node).is_empty())
        && groups(node).first().is_some_and(|group| wanted.is_same(group))
}

/// The test for a control of the kind that these words name, such as "date field".
fn kind_named(name: &str) -> Option<fn(&Control) -> bool> {
    let words = text::words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).skip_while(|word| matches!(*word, "the" | "a")).collect();
    Some(match words[..] {
        ["text", "field" | "box" | "input"] | ["textbox" | "field" | "input"] => Control::is_text_box,
        ["text", "area"] | ["textarea"] => |control| matches!(control.kind(), "textarea" | "editor" | "code"),
        ["date", "field" | "box" | "input" | "picker"] => |control| {
            let hints = control.field.iter().flat_map(|field| [&field.placeholder, &field.key]);
            control.kind().starts_with("date")
                || hints.into_iter().any(|hint| text::has_date_pattern(hint) || hint.contains("date"))
        },
        ["time", "field" | "box" | "input" | "picker"] => |control| control.kind() == "time",
        ["password", "field" | "box" | "input"] => |control| control.kind() == "password",
        ["search", "field" | "box" | "input" | "bar"] => is_search_box,
        ["slider"] => |control| control.role == Role::Slider,
        ["checkbox"] | ["check", "box"] => |control| control.role == Role::Checkbox,
        ["dropdown" | "select" | "combobox" | "list"] | ["drop", "down"] => {
            |control| control.role == Role::ComboBox || control.name.ends_with(['▾', '▼', '⌄', '⏷'])
        }
        ["file", "field" | "input"] => |control| control.kind() == "file",
        ["button"] => |control| control.role == Role::Button,
        ["link"] => Control::is_link,
        _ => return None,
    })
}

pub fn is_search_box(control: &Control) -> bool {
    let key = control.field.as_ref().map(|field| field.key.as_str());
    control.is_text_box()
        && (control.role == Role::SearchBox
            || control.names().chain(key).any(|name| Phrase::SearchBox.within(name).is_some()))
}

/// The widget that follows a line of text, when nothing else claims to be its label.
fn labelled_by(label: Node, usage: Use) -> Option<Node> {
    let after = label.subtree().last()?.index;
    let (node, control) =
        label.ancestors().take(3).find_map(|outer| outer.controls().find(|(node, _)| node.index > after))?;
    let between = (after + 1..node.index).map(|index| label.snapshot.node(index));
    let is_next = between.into_iter().all(|other| other.contains(node) || other.text().is_empty());
    (usage.suits(control) && is_next && label.control.is_none() && control.from != NameSource::Label).then_some(node)
}

fn is_label_of_box(words: Node) -> bool {
    let is_its = |control: &Control| {
        control.field.is_some() && !control.is_toggle() && text::fit(words.text(), &control.name) > Some(Fit::Part)
    };
    words.lineage().take(3).any(|outer| outer.tag == "label")
        && words.snapshot.controls().any(|(_, control)| is_its(control))
}

/// The one box for several lines under a heading such as "Add a comment", whose own label is often only a hint.
fn headed_by(words: Node) -> Option<Node> {
    let heading = words.lineage().take(3).find(|outer| outer.role == Role::Heading && outer.tag != "h1")?;
    let later = heading.parent()?.subtree().skip_while(|node| node.index < heading.end);
    let mut boxes = later
        .take_while(|node| node.role != Role::Heading)
        .filter(|node| node.control().is_some_and(|control| matches!(control.kind(), "textarea" | "editor")));
    boxes.next().filter(|_| boxes.next().is_none())
}

pub fn states_length(control: &Control) -> bool {
    control.field.as_ref().is_some_and(|field| field.max_length.is_some())
}

/// It says so, or it has no label and room for no more.
fn is_one_character_box(control: &Control) -> bool {
    let is_unlabelled = matches!(control.from, NameSource::None | NameSource::Nearby);
    let is_narrow = control.rect().width <= control.rect().height * 2.0;
    control.is_text_box()
        && control
            .field
            .as_ref()
            .is_some_and(|field| field.max_length.map_or(is_unlabelled && is_narrow, |most| most == 1))
}

/// The boxes that a code is spread over, from this one on. Empty for an ordinary field.
pub fn split_boxes(first: Node) -> Vec<Node> {
    let Some(top) = first.control().filter(|control| is_one_character_box(control)).map(|control| control.rect().y)
    else {
        return Vec::new();
    };
    let is_box = |control: &Control| {
        is_one_character_box(control) && (states_length(control) || (control.rect().y - top).abs() < 4.0)
    };
    let fewest = if first.control().is_some_and(states_length) { 3 } else { 4 };
    let is_row = |outer: &Node| outer.controls().filter(|(_, control)| is_box(control)).count() >= fewest;
    // A table's cells each hold a value of their own.
    let row = first.ancestors().take(4).take_while(|outer| outer.role != Role::Row).filter(is_row).last();
    let later = row.into_iter().flat_map(Node::controls).skip_while(|(node, _)| *node != first);
    later.take_while(|(_, control)| is_box(control)).map(|(node, _)| node).collect()
}

/// `name` is a role, or for what is no control a tag.
fn has_role(node: Node, name: &str) -> bool {
    let role = if matches!(name, "select" | "dropdown") { Some(Role::ComboBox) } else { Role::named(name) };
    let Some(control) = node.control() else { return Some(node.role) == role || node.tag == name };
    role.is_some_and(|role| {
        control.role == role
            || match role {
                Role::TextBox => control.is_text_box(),
                Role::ListBox => control.role == Role::ComboBox,
                Role::Checkbox | Role::Switch => {
                    matches!(control.role, Role::Checkbox | Role::Switch | Role::MenuItemCheckbox)
                }
                // Nothing says what a control found by its behaviour was meant to be, but its tag.
                _ => {
                    control.implicit
                        && (node.role == role || role == Role::Link && matches!(node.tag.as_str(), "a" | "span"))
                }
            }
    })
}
