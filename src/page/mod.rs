//! A page that can be looked at and given input.

mod chrome;
mod gesture;
mod port;

pub use chrome::ChromePage;
pub use gesture::{Gesture, ScrollTo};
#[cfg(test)]
pub use port::Pointed;
pub use port::{EarlierPage, Mark, Miss, Page, Patience, ReadBack, Spot, WebStorage};
