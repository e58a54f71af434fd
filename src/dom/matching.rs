//! Which nodes a target names. This is the ladder's first rung: no judge, no waiting and no input.

use super::control::{Control, NameSource};
use super::role::Role;
use super::scopes::{groups, is_peripheral, mentions, within};
use super::snapshot::{Node, Snapshot};
use crate::task::Target;
use crate::text::{self, Fit, Phrase};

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

/// How well a node answers to a name, worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Plain text that holds the words.
    InText,
    /// Plain text that is the words.
    Text,
    /// The words beside a field hold them.
    NearPart,
    Part,
    /// A control with a longer name, one piece of whose text is the words.
    Piece,
    /// The words name its kind, or stand beside or above it.
    Near,
    /// One of its other names, such as a placeholder or an icon.
    Alias,
    Loose,
    Exact,
}

impl Grade {
    /// Whether the caller named the control word for word.
    pub fn is_literal(self) -> bool {
        self >= Self::Alias
    }

    pub fn evidence(self) -> &'static str {
        match self {
            Self::InText => "only its text holds those words",
            Self::Text => "only its text is those words",
            Self::NearPart => "the words beside it alone hold those words",
            Self::Part | Self::Piece => "its name alone holds those words",
            Self::Near => "it alone is of that kind, or stands by those words",
            Self::Alias => "it alone has that placeholder, title or icon",
            Self::Loose | Self::Exact => "it alone has that name",
        }
    }
}

/// Equally good nodes, in page order.
pub struct Matches<'a> {
    pub nodes: Vec<Node<'a>>,
    pub grade: Grade,
}

/// The nodes among `pool` that fit a target best. `pool` is in page order.
pub fn find<'a>(
    snapshot: &'a Snapshot,
    target: &Target,
    usage: Use,
    pool: impl Fn(Node) -> bool,
) -> Option<Matches<'a>> {
    let role = target.role.as_deref().map(str::to_lowercase);
    let admits = |node: &Node| pool(*node) && role.as_deref().is_none_or(|role| has_role(*node, role));
    let controls = snapshot.controls().filter(|(node, control)| usage.suits(control) && admits(node));
    let best = |mut graded: Vec<(Node<'a>, Grade)>| {
        graded.sort_by_key(|(node, grade)| (std::cmp::Reverse(*grade), node.index));
        graded.dedup_by_key(|(node, _)| node.index);
        graded.chunk_by(|one, next| one.1 == next.1).find_map(|tier| {
            let nodes = narrowed(snapshot, target, usage, tier.iter().map(|(node, _)| *node).collect());
            (!nodes.is_empty()).then_some(Matches { nodes, grade: tier[0].1 })
        })
    };
    let Some(name) = target.name.as_deref() else {
        let regions = || snapshot.nodes().filter(|node| role.is_some() && node.control.is_none() && admits(node));
        return best(controls.map(|(node, _)| (node, Grade::Near)).collect())
            .or_else(|| best(regions().map(|node| (node, Grade::Text)).collect()));
    };
    let wanted = Wanted { name, words: text::normalize(name), kind: kind_named(name) };
    best(controls.filter_map(|(node, control)| Some((node, wanted.grade(node, control)?))).collect()).or_else(|| {
        let texts = mentions(snapshot, name).into_iter().filter_map(|(node, exact)| {
            let node = match (usage, &role) {
                (Use::Fill | Use::Choose, _) => labelled_by(node, usage).filter(|_| exact)?,
                (Use::Upload, None) if node.lineage().all(|outer| outer.control.is_none()) => {
                    labelled_by(node, usage).unwrap_or(node)
                }
                (_, Some(role)) => node.lineage().take(4).find(|outer| has_role(*outer, role))?,
                _ => node,
            };
            admits(&node).then_some((node, if exact { Grade::Text } else { Grade::InText }))
        });
        best(texts.collect())
    })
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
    prefer(&mut nodes, is(|control| !control.disabled));
    prefer(&mut nodes, is(|control| !control.faint));
    let destination = |node: &Node<'a>| node.control()?.href.as_deref().filter(|href| is_address(href, &snapshot.url));
    let first = nodes.first().copied();
    if first.is_some_and(|first| {
        destination(&first).is_some() && nodes.iter().all(|node| destination(node) == destination(&first))
    }) {
        prefer(&mut nodes, |node| !is_peripheral(*node));
        nodes.truncate(1);
    }
    if usage == Use::Fill && first.is_some_and(|first| nodes.iter().all(|node| split_boxes(first).contains(node))) {
        nodes.truncate(1);
    }
    nodes
}

/// Links that scripts handle all point at the page itself, however much they differ.
fn is_address(href: &str, page: &str) -> bool {
    href.starts_with("http") && href.split('#').next() != page.split('#').next()
}

/// Keeps the nodes that pass, unless none does.
pub fn prefer<T>(nodes: &mut Vec<T>, passes: impl Fn(&T) -> bool) {
    if nodes.iter().any(&passes) {
        nodes.retain(passes);
    }
}

struct Wanted<'t> {
    name: &'t str,
    words: String,
    kind: Option<fn(&Control) -> bool>,
}

impl Wanted<'_> {
    fn grade(&self, node: Node, control: &Control) -> Option<Grade> {
        let fit = |name: &str| text::fit(self.name, name);
        let is_whole = |name: &str| fit(name) > Some(Fit::Part);
        let own = match fit(&control.name) {
            Some(Fit::Exact) => Some(Grade::Exact),
            Some(Fit::Loose) => Some(Grade::Loose),
            Some(Fit::Part) if node.runs().take(60).any(|(_, run)| is_whole(run)) => Some(Grade::Piece),
            Some(Fit::Part) => Some(Grade::Part),
            None => None,
        };
        let alias = control.aliases.iter().filter_map(|alias| fit(alias)).max();
        let alias = alias.map(|fit| if fit > Fit::Part { Grade::Alias } else { Grade::Part });
        let near = control
            .nearby
            .as_deref()
            .and_then(fit)
            .map(|fit| if fit > Fit::Part { Grade::Near } else { Grade::NearPart });
        let of_kind = self.kind.is_some_and(|is_kind| is_kind(control)).then_some(Grade::Near);
        let keyed = control.field.as_ref().is_some_and(|field| field.key == self.words).then_some(Grade::NearPart);
        // A row of code boxes, or a slider, is known by the title of its group.
        let is_part = control.field.is_some()
            && (control.name.is_empty() || control.role == Role::Slider || is_one_character_box(control));
        let grouped = (is_part && groups(node).first().is_some_and(|group| is_whole(group))).then_some(Grade::Near);
        [own, alias, near, of_kind, keyed, grouped].into_iter().flatten().max()
    }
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
