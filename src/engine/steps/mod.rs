//! The steps, a file for each family. Each is a function that makes one attempt on the page as it is now.

mod arrival;
mod calendar;
pub mod choose;
pub mod compute;
pub mod conditions;
mod emptiness;
pub mod enter;
pub mod extract;
pub mod files;
pub mod flow;
pub mod keys;
mod list_requests;
pub mod navigate;
pub mod pick;
pub mod pointer;
mod popup;
pub mod read;
mod select;
mod slider;
mod suggestions;
pub mod typing;
mod walk;
mod widget;
