//! A whole task, killed or drained at every point: no row is sent twice, and none is left out.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::URL;
use super::form::{Design, Form};
use super::world::{Fault, World};
use crate::browser::RequestKind;
use crate::engine::{Interrupt, Job, Remote, runner};
use crate::models::WordJudge;
use crate::property::seeded;
use crate::task::{StopReason, TaskSpec};

const ROWS: [&str; 3] = ["North", "East", "South"];
const POSTS: Design =
    Design { button: "Add", kind: RequestKind::Data, address: "https://club.test/add", writes: true, gathers: false };
const DESIGNS: [Design; 7] = [
    POSTS,
    Design { button: "Pay now", ..POSTS },
    Design { address: "https://elsewhere.test/add", ..POSTS },
    Design { kind: RequestKind::Message, address: "wss://club.test/", ..POSTS },
    Design { kind: RequestKind::Beacon, ..POSTS },
    Design { writes: false, ..POSTS },
    Design { gathers: true, ..POSTS },
];

fn spec(design: Design) -> TaskSpec {
    let round = json!([{"enter": {"Name": "${row}"}}, {"click": design.button}]);
    let mut steps = vec![json!({"for_each": {"in": "rows", "as": "row", "steps": round}})];
    steps.extend(design.gathers.then(|| json!({"click": "Save all"})));
    TaskSpec::parse(&json!({"url": URL, "inputs": {"rows": ROWS}, "policy": {"payment": "allow"}, "steps": steps}))
        .unwrap()
}

/// Gives the task to one worker after another, each with its fault, and checks the ledger once it has succeeded.
fn survive(design: Design, faults: &[Fault]) -> Arc<World> {
    let world = Arc::new(World::default());
    world.state().faults.extend(faults);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let stop = loop {
        let checkpoint = world.state().checkpoint.as_deref().map(|stored| serde_json::from_str(stored).unwrap());
        let (usage, records, answer, profile) = Default::default();
        let job = Job { spec: spec(design), usage, checkpoint, records, answer, profile };
        let (page, remote) = (Arc::new(Form::new(world.clone(), design)), Remote::new(Default::default()));
        let ended = runtime.block_on(async {
            tokio::select! {
                ended = runner::run(job, page, &WordJudge, None, &*world, &remote) => ended,
                () = world.crashed.notified() => Err(Interrupt::Yield),
            }
        });
        let mut state = world.state();
        match ended {
            Ok(ending) => break ending.stop,
            Err(Interrupt::Yield) => (state.calls, _) = (0, state.faults.pop_front()),
            Err(_) => panic!("{design:?} after {faults:?} asked {:?}", state.questions.last()),
        }
    };
    assert_eq!(stop.reason, StopReason::Completed, "{design:?} after {faults:?}: {}", stop.message);
    assert_eq!(world.state().ledger, ROWS, "{design:?} after {faults:?}");
    world
}

fn calls_of(design: Design) -> usize {
    survive(design, &[]).state().calls
}

#[test]
fn a_crash_at_any_point_sends_each_row_once() {
    for design in DESIGNS {
        let asked =
            (1..=calls_of(design)).filter(|at| !survive(design, &[Fault::Crash(*at)]).state().questions.is_empty());
        assert!(asked.count() > 0, "no crash fell during a press of {design:?}");
    }
}

#[test]
fn a_drain_at_any_point_sends_each_row_once_and_asks_nothing() {
    for design in DESIGNS {
        for at in 1..=calls_of(design) {
            assert_eq!(survive(design, &[Fault::Drain(at)]).state().questions, [], "{design:?} at {at}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn faults_during_restores_send_each_row_once(
        design in select(&DESIGNS[..]),
        faults in vec(prop_oneof![(1..25usize).prop_map(Fault::Crash), (1..25usize).prop_map(Fault::Drain)], 2..6),
    ) {
        survive(design, &faults);
    }
}
