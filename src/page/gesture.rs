//! The inputs that a page can be given.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::browser::Click;
use crate::dom::Fingerprint;
use crate::task::Point;

/// Checkpoints hold these, so their names stay.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Click,
    DoubleClick,
    /// Only the second half of a double click, for a control that must not be pressed twice.
    SecondClick,
    RightClick,
    Hover,
    /// Replaces a box's text in one edit, with the last character as a key for pages that listen to keys.
    Fill(String),
    /// Replaces a box's text one key at a time.
    Type(String),
    /// Replaces a box's text in one edit, with no key.
    Insert(String),
    /// Sets a native date, time, colour or range.
    Set(String),
    Select(Vec<String>),
    /// A chord, so many times, with the focus on the node if there is one.
    Key(String, u32),
    /// Puts text in at the caret.
    Paste(String),
    Scroll(ScrollTo),
    /// Turns the wheel by this many pixels.
    Wheel(Point),
    /// Drags the node onto this one.
    Drag(Fingerprint),
    /// Drags the node by this many pixels.
    DragBy(Point),
    /// Takes the focus and the pointer away from whatever may have opened a panel over the node.
    Blur,
    /// Gives staged files to a file input, or to the chooser that a press opened.
    Upload(Vec<String>),
    /// Drops staged files on the node.
    DropFiles(Vec<String>),
    Open(Url),
    Back,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ScrollTo {
    Top,
    Bottom,
    /// So many pixels from the top. The node must be what scrolls.
    Y(i64),
    /// So many pixels from where its lines begin.
    X(i64),
}

impl Gesture {
    /// What the journal calls it.
    pub fn operation(&self) -> &'static str {
        match self {
            Self::Click => "click",
            Self::DoubleClick | Self::SecondClick => "double_click",
            Self::RightClick => "right_click",
            Self::Hover => "hover",
            Self::Fill(_) | Self::Type(_) | Self::Insert(_) | Self::Set(_) | Self::Paste(_) => "enter",
            Self::Select(_) => "choose",
            Self::Key(..) => "press",
            Self::Scroll(_) | Self::Wheel(_) => "scroll",
            Self::Drag(_) | Self::DragBy(_) => "drag",
            Self::Blur => "blur",
            Self::Upload(_) | Self::DropFiles(_) => "upload",
            Self::Open(_) => "open",
            Self::Back => "back",
        }
    }

    /// Which click it is, if it is one.
    pub fn click(&self) -> Option<Click> {
        let clicks = [
            (Self::Click, Click::Single),
            (Self::DoubleClick, Click::Double),
            (Self::SecondClick, Click::Second),
            (Self::RightClick, Click::Right),
        ];
        clicks.into_iter().find(|(gesture, _)| gesture == self).map(|(_, click)| click)
    }

    pub fn needs_pointer(&self) -> bool {
        self.click().is_some()
            || matches!(self, Self::Hover | Self::Fill(_) | Self::Drag(_) | Self::DragBy(_) | Self::DropFiles(_))
    }

    pub fn sets_value(&self) -> bool {
        matches!(self.operation(), "enter" | "choose")
    }

    pub fn navigates(&self) -> bool {
        matches!(self, Self::Open(_) | Self::Back)
    }
}
