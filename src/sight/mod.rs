//! Turns a page into a `Screen`.
