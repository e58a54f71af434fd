//! Lists that draw only the rows in view, so that a row which is not on the page may still be in them.

use super::model::bounds_of;
use super::window::Scroller;
use crate::dom::layout::{Bounds, SLACK};
use crate::dom::{Node, Role};

/// Fewer rows than this fill no window.
const FEWEST_ROWS: usize = 3;

/// A pane that holds such a list, and how much of it is drawn.
#[derive(Clone, Copy)]
pub struct Virtualised<'a> {
    pub scroller: Scroller<'a>,
    /// The last row that is drawn, from the top of what the pane scrolls.
    last_row: i64,
}

impl Virtualised<'_> {
    /// Where to scroll for the rows after those that are drawn, or None at the end.
    pub fn further(self) -> Option<i64> {
        let (pane, height) = (self.scroller.pane, self.scroller.height());
        // A row that is kept for its focus may be far below, so no stride is longer than a few windows.
        let to = (self.last_row - height / 4).clamp(pane.y + height / 2, pane.y + height * 3);
        (pane.below > SLACK).then_some(to)
    }
}

/// Those in `scope`, or that scroll it, innermost last.
pub fn virtualised(scope: Node) -> Vec<Virtualised> {
    let mut found = Vec::<Virtualised>::new();
    for holder in scope.subtree().filter(|holder| !holder.behind && holder.subtree().len() > FEWEST_ROWS) {
        let rows: Vec<_> = holder
            .children()
            .filter(|row| !row.text().is_empty())
            .filter_map(|row| Some((row, bounds_of(row)?)))
            .collect();
        let is_stacked = rows.windows(2).filter(|pair| !pair[0].1.is_level_with(pair[1].1)).count() + 1 >= FEWEST_ROWS;
        let Some(scroller) = Scroller::down(holder).filter(|_| is_stacked) else { continue };
        let Some(drawn) = rows.iter().map(|(_, bounds)| *bounds).reduce(Bounds::union) else { continue };
        let (first, window) = (rows[0].0, scroller.bounds());
        let table = || first.ancestors().find_map(|outer| outer.layout.count).filter(|_| first.role == Role::Row);
        let is_counted =
            first.layout.count.or_else(table).is_some_and(|count| count as usize > rows.len() + FEWEST_ROWS);
        let hidden = scroller.height() + scroller.pane.y + scroller.pane.below - drawn.height();
        // Where nothing says so, the sign is a pane that scrolls much further than all that is in it.
        let fills = holder.text().len() * 2 > scroller.node.text().len() && drawn.height() * 2 > scroller.height();
        // A page has a header and a footer of its own.
        let is_placed = scroller.node.parent().is_some() || hidden > scroller.height() * 2;
        if hidden > scroller.height() / 2
            && (is_counted || fills && is_placed)
            && !found.iter().any(|other| other.scroller.node == scroller.node)
        {
            found.push(Virtualised { scroller, last_row: drawn.bottom - window.top + scroller.pane.y });
        }
    }
    found
}
