//! What every property test shares.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

/// The same `cases` on every run, and no files left behind. For `#![proptest_config(…)]`.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A text made of `count` of `pieces`, most of them followed by a space.
pub fn text_of(pieces: Vec<&'static str>, count: Range<usize>) -> impl Strategy<Value = String> {
    let spaced = vec((select(pieces), select(vec![" ", " ", ""])), count);
    spaced.prop_map(|parts| parts.into_iter().flat_map(<[&str; 2]>::from).collect())
}
