//! Where an element is drawn, and what ARIA says of its place. Only rows, cells and what scrolls are measured.

use std::ops::Range;

use serde::Deserialize;

#[derive(Debug, Default)]
pub struct Layout {
    pub bounds: Option<Bounds>,
    pub pane: Option<Pane>,
    /// A row's place among all rows, drawn or not, or a cell's among all columns. It counts from 1.
    pub position: Option<u32>,
    /// How many rows a table has, or how many items an item's list has.
    pub count: Option<u32>,
    /// How many columns a table has.
    pub columns: Option<u32>,
    /// It says that it is loading, or stands in for something that is.
    pub busy: bool,
    /// It is marked as the current one, as a pager's page is.
    pub current: bool,
}

/// A box, in pixels from the corner of its frame's window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(from = "[f64; 4]")]
pub struct Bounds {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

/// How far something has scrolled, and how far it still can. A frame's root element stands for its window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub struct Pane {
    /// Negative where the page reads from right to left.
    pub x: i64,
    pub y: i64,
    pub across: i64,
    pub below: i64,
}

/// Borders and rounding move edges that a person sees as one by this many pixels.
pub const SLACK: i64 = 3;

impl From<[f64; 4]> for Bounds {
    fn from(rect: [f64; 4]) -> Self {
        let [left, top, width, height] = rect.map(|pixels| i64::from(pixels as i32));
        Self { left, top, right: left + width, bottom: top + height }
    }
}

impl Bounds {
    pub fn across(self) -> Range<i64> {
        self.left..self.right
    }

    pub fn width(self) -> i64 {
        self.right - self.left
    }

    pub fn height(self) -> i64 {
        self.bottom - self.top
    }

    /// Whether the two are on one line.
    pub fn is_level_with(self, other: Self) -> bool {
        (self.bottom.min(other.bottom) - self.top.max(other.top)) * 2 > self.height().min(other.height())
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}
