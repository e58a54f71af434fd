//! Orders through a fleet that is being broken at seeded moments. `scripts/chaos` runs the long version.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::batches::batch_path;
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
    HangChrome,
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
    survive(8, 4, 1).await;
}

#[apply(test!)]
#[threaded]
#[ignore = "it takes minutes; scripts/chaos runs it"]
async fn hundreds_of_orders_survive_every_kind_of_fault() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    survive(
        number("CHAOS_TASKS", 300) as usize,
        number("CHAOS_ROWS", 100) as usize,
        number("CHAOS_SEED", rand::random::<u32>().into()),
    )
    .await;
}

/// The shop has three ways of taking an order, which it tells by the customer's name.
fn customer(number: usize) -> String {
    format!("{}{number}", ["near", "far", "live"][number % 3])
}

/// `rows` more orders go as one batch, beside the single tasks.
async fn survive(tasks: usize, rows: usize, seed: u64) {
    println!("{tasks} tasks and a batch of {rows} rows, seed {seed}");
    let postgres: &Postgres = Box::leak(Box::new(Postgres::start()));
    let builder = TestApp::builder().api_only().database(postgres.database().await);
    let app = builder.env("ERRAND_LEASE_SECONDS", LEASE.as_secs()).env("ERRAND_SLOTS", 3).start().await;
    let links = stream::iter(0..WORKERS).then(|_| Link::to(&app.database)).collect().await;
    let fleet = Fleet { app, postgres, links, shop: Shop::open(Hold::ReplyFor(Duration::from_millis(400))).await };
    let mut workers: Vec<Process> = stream::iter(0..WORKERS).then(|index| fleet.worker(index)).collect().await;

    let (mut faults, finished) = (BTreeMap::new(), std::cell::Cell::new(false));
    let customers = async {
        let orders = stream::iter(0..tasks).map(|number| fleet.order(number)).buffer_unordered(WORKERS * 4);
        let (endings, ()) = tokio::join!(orders.collect::<Vec<_>>(), fleet.batch(tasks..tasks + rows));
        finished.set(true);
        endings
    };
    let vandal = async {
        use Fault::*;
        let mut random = StdRng::seed_from_u64(seed);
        while !finished.get() {
            let mut round =
                [KillWorker, FreezeWorker, StopWorker, KillChrome, HangChrome, CutDatabase, RestartDatabase];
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
    // A run is long, so it tells of every untrue task and not just the first.
    let (mut tally, mut untrue) = (BTreeMap::<String, usize>::new(), Vec::new());
    for (customers, task) in &endings {
        let kinds = kinds(&fleet.app, task).await;
        untrue.extend(fleet.audit(customers, task, &kinds).await);
        *tally.entry(task["stop"]["reason"].as_str().unwrap().into()).or_default() += 1;
        *tally.entry("restores".into()).or_default() += count(&kinds, "resume");
        for entry in fleet.app.journal(task).await {
            if let Some(action) = entry["action"].as_str() {
                *tally.entry(format!("answered {action}")).or_default() += 1;
            }
        }
    }
    assert_eq!(fleet.app.database.count("SELECT count(*) FROM tasks").await, (tasks + rows) as i64);
    println!("faults: {faults:?}\noutcomes: {tally:?}");
    assert!(untrue.is_empty(), "{}", untrue.join("\n\n"));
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
            Fault::HangChrome => worker.signal_chrome(Signal::SIGSTOP),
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

    /// Sees one task to its end, and gives it with its customers. Every fifth orders for two, in a loop.
    async fn order(&self, number: usize) -> (Vec<String>, Value) {
        let (first, payment) = (customer(number), ["allow", "ask"][number % 2]);
        let (mut customers, mut spec) = (vec![first.clone()], self.shop.task(&first, payment));
        if number.is_multiple_of(5) {
            customers.push(format!("{first}-again"));
            let mut round = self.shop.task("${one}", payment);
            let steps =
                [vec![json!({"open": round["url"]})], serde_json::from_value(round["steps"].take()).unwrap()].concat();
            (spec["steps"], spec["inputs"]) =
                (json!([{"for_each": {"in": "all", "as": "one", "steps": steps}}]), json!({"all": customers}));
        }
        let mut task = self.call(Method::POST, "/v1/tasks", &first, &spec).await.ok();
        let deadline = Instant::now() + TASK_PATIENCE;
        while task["stop"].is_null() {
            assert!(Instant::now() < deadline, "a task is lost: {task:#}");
            self.attend(&task).await;
            task = self.call(Method::GET, &path(&task, "?wait=10"), &first, &Value::Null).await.ok();
        }
        (customers, task)
    }

    /// Answers the task's pause, if it has one. A doubt is settled as a person would, by looking at what the shop has.
    async fn attend(&self, task: &Value) {
        let Some(kind) = task["pause"]["kind"].as_str() else { return };
        let address = if kind == "approval" { &task["page"]["url"] } else { &task["pause"]["url"] };
        let customer = address.as_str().unwrap().split('/').nth(3).unwrap();
        let answer = match kind {
            // A second approval of a payment that was made would be the service inviting a second order.
            "approval" if self.shop.orders(customer) == 0 => json!({"action": "approve"}),
            "outcome_unknown" => self.settle_doubt(customer, task).await,
            _ => panic!("a pause with no true reason: {task:#}"),
        };
        let reply = self.call(Method::POST, &answer_path(task), customer, &answer).await;
        assert!(matches!(reply.status, 200 | 409), "{}", reply.text());
    }

    async fn settle_doubt(&self, customer: &str, task: &Value) -> Value {
        // A frozen worker may have been stopped between its last check and its press, which lands when it wakes.
        sleep(LEASE * 2).await;
        if task["pause"]["control"]["name"] == "Place your order" && self.shop.orders(customer) > 0 {
            return json!({"action": "continue", "url": self.shop.url(customer, "thanks")});
        }
        json!({"action": "retry"})
    }

    /// Runs a batch to its end, and holds each row's result against the shop's ledger. Every doubt is left open.
    async fn batch(&self, numbers: Range<usize>) {
        let get = async |path: &str| self.call(Method::GET, path, "batch", &Value::Null).await.ok();
        self.call(Method::PUT, "/v1/workflows/order", "batch", &self.shop.workflow("allow")).await.ok();
        let rows = Vec::from_iter(numbers.clone().map(|number| json!({"customer": customer(number)})));
        let request = json!({"workflow": "order", "rows": rows, "concurrency": WORKERS * 2});
        let batch = self.call(Method::POST, "/v1/batches", "batch", &request).await.ok();
        let (mut counts, mut moved) = (Value::Null, Instant::now());
        while let now = get(&batch_path(&batch, "?wait=2")).await
            && now["status"] != "ended"
        {
            if now["counts"] != counts {
                (counts, moved) = (now["counts"].clone(), Instant::now());
            }
            assert!(moved.elapsed() < TASK_PATIENCE * 10, "the batch is stuck: {now:#}");
            for pause in
                get(&format!("/v1/pauses?batch={}", batch["id"].as_str().unwrap())).await["items"].as_array().unwrap()
            {
                assert_eq!(pause["kind"], "outcome_unknown");
                let answer = answer_path(&json!({"id": pause["task_id"], "pause": pause}));
                self.call(Method::POST, &answer, "batch", &json!({"action": "decline"})).await;
            }
        }
        let mut tally = BTreeMap::<_, usize>::new();
        for (row, number) in numbers.enumerate() {
            let result = get(&batch_path(&batch, &format!("/results?limit=1&after={row}"))).await["items"][0].take();
            let (orders, is_doubt) = (self.shop.orders(&customer(number)), result["in_doubt"].is_object());
            assert!(
                orders == usize::from(result["status"] == "succeeded") || orders == 1 && is_doubt,
                "{orders} orders for {result:#}"
            );
            assert!(
                is_doubt || matches!(result["code"].as_str(), None | Some("worker_lost" | "browser_failed")),
                "{result:#}"
            );
            *tally.entry(if is_doubt { "in doubt".into() } else { result["status"].to_string() }).or_default() += 1;
        }
        println!("rows: {tally:?}");
    }

    /// Holds what the service says of a task against the shop's ledger, and tells its story if that is untrue.
    async fn audit(&self, customers: &[String], task: &Value, kinds: &[String]) -> Option<String> {
        let orders = Vec::from_iter(customers.iter().map(|customer| self.shop.orders(customer)));
        let is_true = match task["stop"]["reason"].as_str().unwrap() {
            "completed" => !orders.contains(&0),
            "worker_lost" | "browser_failed" => orders.contains(&0) || task["stop"]["in_doubt"].is_object(),
            _ => false,
        };
        let ends_once = count(kinds, "end") == 1 && kinds.last().unwrap() == "end";
        if is_true && ends_once && orders.iter().all(|count| *count <= 1) {
            return None;
        }
        Some(format!("{orders:?} orders for {task}\n{}", json!(self.app.journal(task).await)))
    }
}
