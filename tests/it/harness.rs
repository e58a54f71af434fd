//! Runs the test functions and the page cases as one list. libtest cannot, as the cases are found only at run time.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use libtest_mimic::{Arguments, Trial};

/// Most of a test's time goes on waiting for Chrome, and the page cases' service has this many slots.
const AT_ONCE: usize = 4;

pub struct Test {
    pub module: &'static str,
    pub name: &'static str,
    /// Why it runs only on request.
    pub ignored: &'static [&'static str],
    pub run: fn(),
}

inventory::collect!(Test);

/// Registers a function as a test. `#[threaded]` gives an async one a runtime of several threads, and
/// `#[ignore = "why"]` follows that.
macro_rules! test {
    (#[threaded] $(#[ignore = $why:literal])? async fn $name:ident() $body:block) => {
        test!(@async new_multi_thread $name [$($why)?] $body);
    };
    ($(#[doc = $doc:literal])* $(#[ignore = $why:literal])? async fn $name:ident() $body:block) => {
        test!(@async new_current_thread $name [$($why)?] $body);
    };
    ($(#[doc = $doc:literal])* $(#[ignore = $why:literal])? fn $name:ident() $body:block) => {
        fn $name() $body
        test!(@register $name [$($why)?] $name);
    };
    (@async $runtime:ident $name:ident $ignored:tt $body:block) => {
        async fn $name() $body
        test!(@register $name $ignored || {
            tokio::runtime::Builder::$runtime().enable_all().build().unwrap().block_on($name())
        });
    };
    (@register $name:ident $ignored:tt $run:expr) => {
        inventory::submit!(crate::harness::Test {
            module: module_path!(),
            name: stringify!($name),
            ignored: &$ignored,
            run: $run,
        });
    };
}

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    arguments: Arguments,
    /// More filters. A test runs if its name holds any of them
    more: Vec<String>,
}

/// Runs the registered tests and then `cases`, or those of them that the command line names.
pub fn run(cases: Vec<Trial>) -> ExitCode {
    let mut trials: Vec<Trial> = inventory::iter::<Test>.into_iter().map(trial).collect();
    trials.sort_by(|one, other| one.name().cmp(other.name()));
    trials.extend(cases);

    // The library takes one filter where libtest takes several, so it is told which tests to skip.
    let Options { arguments, more } = Options::parse();
    let filters = [arguments.filter.clone()].into_iter().chain(more.into_iter().map(Some));
    let filtered: Vec<_> = filters.map(|filter| Arguments { filter, ..arguments.clone() }).collect();
    let unwanted = trials.iter().filter(|trial| filtered.iter().all(|arguments| arguments.is_filtered_out(trial)));
    let skip = unwanted.map(|trial| trial.name().to_owned()).collect();
    let test_threads = arguments.test_threads.or(Some(AT_ONCE));
    libtest_mimic::run(&Arguments { filter: None, exact: true, skip, test_threads, ..arguments }, trials).exit_code()
}

fn trial(test: &'static Test) -> Trial {
    let (_crate, module) = test.module.split_once("::").unwrap();
    let run = || {
        (test.run)();
        Ok(())
    };
    Trial::test(format!("{module}::{}", test.name), run).with_ignored_flag(!test.ignored.is_empty())
}

/// Without libtest, the compiler drops a function that has one of its attributes, and says nothing.
#[apply(test!)]
fn no_test_is_marked_for_libtest() {
    let mut pending = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it")];
    while let Some(path) = pending.pop() {
        pending.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let source = fs::read_to_string(&path).unwrap_or_default();
        let is_marked = |line: &str| ["#[test]", "#[tokio::test"].iter().any(|mark| line.trim().starts_with(mark));
        assert!(!source.lines().any(is_marked), "a test in {} never runs: use #[apply(test!)]", path.display());
    }
}
