//! Where connections may go.

/// The rule for non-public destinations.
#[derive(Clone, Default)]
pub struct Guard {}
