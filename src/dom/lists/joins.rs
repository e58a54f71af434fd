//! Joins what a page draws as several lists and a person reads as one: the rows of a grid of cards, or days.

use super::grid::is_heading;
use super::model::Row;
use super::shape::share_a_class;
use crate::dom::{Node, Role};
use crate::text;

/// How many wrappers may lie between the parts of one list.
const DEEPEST: usize = 4;

/// Rows from several containers.
pub(super) struct Joined<'a> {
    pub container: Node<'a>,
    pub rows: Vec<Row<'a>>,
}

/// Gathers the rows of every container that stands where this one does in a sibling of one of its ancestors.
/// `rows_in` gives a container's rows, if they are of the list's kind.
pub(super) fn join<'a>(container: Node<'a>, rows_in: impl Fn(Node<'a>) -> Vec<Row<'a>>) -> Option<Joined<'a>> {
    let mut path = Vec::<Node>::new();
    let mut joined = None;
    for wrapper in container.lineage().take(DEEPEST) {
        let outer = wrapper.parent()?;
        let is_akin = |model: Node, other: Node| {
            model.tag == other.tag && (model.looks_like(other) || share_a_class(model, other)) && !other.behind
        };
        let mut parts = Vec::new();
        for sibling in outer.children().filter(|sibling| is_akin(wrapper, *sibling)) {
            let holders = path.iter().rev().fold(vec![sibling], |holders, step| {
                holders.iter().flat_map(|holder| holder.children()).filter(|child| is_akin(*step, *child)).collect()
            });
            let rows: Vec<_> = holders.into_iter().flat_map(&rows_in).collect();
            if !rows.is_empty() {
                parts.push((sibling, rows));
            }
        }
        if parts.len() > 1 {
            let mut rows = Vec::<Row>::new();
            // A heading that stands before one part is over those that follow too.
            let mut over = None;
            for (part, own) in parts {
                over = heading_before(part).or(over);
                let Some(own) = headed(part, own, over) else { return joined };
                rows.extend(own);
            }
            if rows.iter().all(|row| row.heading == rows[0].heading) {
                rows.iter_mut().for_each(|row| row.heading = None);
            }
            joined = Some(Joined { container: outer, rows });
        }
        path.push(wrapper);
        if matches!(outer.role, Role::Main) || outer.tag == "body" {
            break;
        }
    }
    joined
}

/// The rows with their part's heading. None if the part shows more than that, for then it is a card and they its lines.
fn headed<'a>(part: Node<'a>, mut rows: Vec<Row<'a>>, over: Option<Node<'a>>) -> Option<Vec<Row<'a>>> {
    let is_inside = |node: Node| {
        let is_header = node.role == Role::Row;
        is_header || rows.iter().any(|row| row.parts.contains(&node) || row.heading == Some(node))
    };
    let first = rows[0].node();
    let rest = part.text_without(is_inside);
    let lines = rest.lines().filter(|line| !line.trim().is_empty()).count();
    let own = part.runs().next().map(|(holder, _)| holder).filter(|holder| {
        holder.index < first.index
            && !holder.contains(first)
            && !holder.lineage().take(4).any(|node| node.role == Role::Row)
    });
    let has_button = part.controls().any(|(node, control)| {
        !control.is_link() && control.expanded.is_none() && !node.lineage().any(is_inside) && !node.contains(first)
    });
    if lines > 2 || lines > 0 && (own.is_none() || has_button) {
        return None;
    }
    let labelled = Some(part).filter(|part| !part.label.is_empty());
    let heading = own.filter(|heading| is_heading(*heading)).or(labelled).or(over);
    rows.iter_mut().for_each(|row| row.heading = row.heading.or(heading));
    Some(rows)
}

fn heading_before(part: Node) -> Option<Node> {
    let is_title = |node: &Node| {
        node.subtree().take(4).any(|inner| inner.role == Role::Heading) || text::is_in_series(node.text())
    };
    part.previous_sibling().filter(|node| !node.looks_like(part) && is_heading(*node)).filter(is_title)
}
