//! Orders through a fleet that is being broken at seeded moments. `scripts/chaos` runs the long version.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{count, kinds};
use crate::support::client::{Reply, answer_path, path};
use crate::support::link::Link;
use crate::support::postgres::Postgres;
use crate::support::process::Process;
use crate::support::shop::{Hold, Shop};
use crate::support::{TestApp, until};

const WORKERS: usize = 3;
const LEASE: Duration = Duration::from_secs(4);
const TASK_PATIENCE: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    KillWorker,
    FreezeWorker,
    StopWorker,
    KillChrome,
    CutDatabase,
    RestartDatabase,
}

struct Fleet {
    app: TestApp,
    postgres: &'static Postgres,
    links: Vec<Link>,
    shop: Shop,
}

#[apply(test!)]
#[threaded]
async fn a_few_orders_survive_every_kind_of_fault() {
    survive(12, 1).await;
}

#[apply(test!)]
#[threaded]
#[ignore = "it takes minutes; scripts/chaos runs it"]
async fn hundreds_of_orders_survive_every_kind_of_fault() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    survive(number("CHAOS_TASKS", 300) as usize, number("CHAOS_SEED", rand::random::<u32>().into())).await;
}

async fn survive(tasks: usize, seed: u64) {
    println!("{tasks} tasks, seed {seed}");
    let postgres: &Postgres = Box::leak(Box::new(Postgres::start()));
    let builder = TestApp::builder().api_only().database(postgres.database().await);
    let app = builder.env("ERRAND_LEASE_SECONDS", LEASE.as_secs()).env("ERRAND_SLOTS", 2).start().await;
    let links = stream::iter(0..WORKERS).then(|_| Link::to(&app.database)).collect().await;
    let fleet = Fleet { app, postgres, links, shop: Shop::open(Hold::ReplyFor(Duration::from_millis(400))).await };
    let mut workers: Vec<Process> = stream::iter(0..WORKERS).then(|index| fleet.worker(index)).collect().await;

    let (mut faults, finished) = (BTreeMap::new(), std::cell::Cell::new(false));
    let customers = async {
        let orders = stream::iter(0..tasks).map(|number| fleet.order(number)).buffer_unordered(WORKERS * 4);
        let endings: Vec<_> = orders.collect().await;
        finished.set(true);
        endings
    };
    let vandal = async {
        use Fault::*;
        let mut random = StdRng::seed_from_u64(seed);
        while !finished.get() {
            let mut round = [KillWorker, FreezeWorker, StopWorker, KillChrome, CutDatabase, RestartDatabase];
            round.shuffle(&mut random);
            for fault in round.into_iter().take_while(|_| !finished.get()) {
                sleep(Duration::from_millis(random.random_range(300..2500))).await;
                let (index, time) = (random.random_range(0..WORKERS), LEASE.mul_f64(random.random_range(0.3..1.8)));
                fleet.inflict(fault, index, &mut workers[index], time).await;
                *faults.entry(fault).or_insert(0) += 1;
            }
        }
    };
    let (endings, ()) = tokio::join!(customers, vandal);

    until("the database", async || fleet.app.get("/readyz").await.status == 200).await;
    let mut tally = BTreeMap::<String, usize>::new();
    for (customer, task) in &endings {
        let kinds = fleet.audit(customer, task).await;
        *tally.entry(task["stop"]["reason"].as_str().unwrap().into()).or_default() += 1;
        *tally.entry("restores".into()).or_default() += count(&kinds, "resume");
        for entry in fleet.app.journal(task).await {
            if let Some(action) = entry["action"].as_str() {
                *tally.entry(format!("answered {action}")).or_default() += 1;
            }
        }
    }
    assert_eq!(fleet.app.database.count("SELECT count(*) FROM tasks").await, tasks as i64);
    println!("faults: {faults:?}\noutcomes: {tally:?}");
}

impl Fleet {
    async fn worker(&self, index: usize) -> Process {
        self.app.beside(&[("ERRAND_ROLES", "worker"), ("DATABASE_URL", &self.links[index].url)]).await
    }

    /// `time` is how long a freeze or a cut lasts, which may be more or less than a lease.
    async fn inflict(&self, fault: Fault, index: usize, worker: &mut Process, time: Duration) {
        match fault {
            Fault::KillWorker => {
                worker.kill();
                *worker = self.worker(index).await;
            }
            Fault::StopWorker => {
                assert!(worker.stop().await.success());
                *worker = self.worker(index).await;
            }
            Fault::FreezeWorker => {
                worker.signal(Signal::SIGSTOP);
                sleep(time).await;
                worker.signal(Signal::SIGCONT);
            }
            Fault::KillChrome => worker.kill_chrome(),
            Fault::CutDatabase => {
                self.links[index].cut();
                sleep(time).await;
                self.links[index].mend();
            }
            Fault::RestartDatabase => {
                let postgres = self.postgres;
                tokio::task::spawn_blocking(|| postgres.control("restart")).await.unwrap();
            }
        }
    }

    /// Calls the API as a careful client does: again, for as long as the database is away.
    async fn call(&self, method: Method, path: &str, customer: &str, body: &Value) -> Reply {
        let mut reply = None;
        until("the API answer", async || {
            let request = self.app.request(method.clone(), path).header("idempotency-key", customer).json(body);
            reply.insert(Reply::to(request).await).status != 503
        })
        .await;
        reply.unwrap()
    }

    /// Sees one order to its end. A doubt is settled as a person would, by looking at what the shop has.
    async fn order(&self, number: usize) -> (String, Value) {
        let customer = format!("customer{number}");
        let spec = self.shop.task(&customer, ["allow", "ask"][number % 2]);
        let mut task = self.call(Method::POST, "/v1/tasks", &customer, &spec).await.ok();
        let deadline = Instant::now() + TASK_PATIENCE;
        while task["stop"].is_null() {
            assert!(Instant::now() < deadline, "a task is lost: {task:#}");
            let answer = match task["pause"]["kind"].as_str() {
                None => None,
                // A second approval of a payment that was made would be the service inviting a second order.
                Some("approval") if self.shop.orders(&customer) == 0 => Some(json!({"action": "approve"})),
                Some("outcome_unknown") => Some(self.settle_doubt(&customer, &task).await),
                Some(_) => panic!("a pause with no true reason: {task:#}"),
            };
            if let Some(answer) = answer {
                let reply = self.call(Method::POST, &answer_path(&task), &customer, &answer).await;
                assert!(matches!(reply.status, 200 | 409), "{}", reply.text());
            }
            task = self.call(Method::GET, &path(&task, "?wait=10"), &customer, &Value::Null).await.ok();
        }
        (customer, task)
    }

    async fn settle_doubt(&self, customer: &str, task: &Value) -> Value {
        // A frozen worker may have been stopped between its last check and its press, which lands when it wakes.
        sleep(LEASE * 2).await;
        if task["pause"]["control"]["name"] == "Place your order" && self.shop.orders(customer) > 0 {
            return json!({"action": "continue", "url": self.shop.url(customer, "thanks")});
        }
        json!({"action": "retry"})
    }

    /// Holds what the service says of a task against the shop's ledger.
    async fn audit(&self, customer: &str, task: &Value) -> Vec<String> {
        let (orders, kinds) = (self.shop.orders(customer), kinds(&self.app, task).await);
        let story = format!("{orders} orders for {task:#}\n{}", json!(self.app.journal(task).await));
        assert!(orders <= 1, "{story}");
        assert!(count(&kinds, "end") == 1 && kinds.last().unwrap() == "end", "{story}");
        match task["stop"]["reason"].as_str().unwrap() {
            "completed" => assert!(orders == 1, "{story}"),
            "worker_lost" | "browser_failed" => assert!(orders == 0 || task["stop"]["in_doubt"].is_object(), "{story}"),
            _ => panic!("{story}"),
        }
        kinds
    }
}
