//! The demo, and everything in `examples/` against its shop.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use tokio::time::timeout;

use crate::support::client::Client;
use crate::support::matching::check;
use crate::support::process::{Settings, command};
use crate::support::terminal::{Ran, run};
use crate::support::{TIMEOUT, until};

/// `errand demo --serve`, and a copy of the examples that names its shop.
struct Demo {
    child: Child,
    printed: Lines<BufReader<ChildStdout>>,
    settings: Settings,
    examples: TempDir,
    shop: String,
}

impl Demo {
    async fn start() -> Self {
        let mut demo = Command::from(command(&Settings::new()));
        let mut child = demo.args(["demo", "--serve", "--shop-port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut demo =
            Self { child, printed, settings: Settings::new(), examples: TempDir::new().unwrap(), shop: String::new() };
        let (url, key, shop) = (demo.next_fact().await, demo.next_fact().await, demo.next_fact().await);
        demo.settings = [("ERRAND_URL".into(), url), ("ERRAND_API_KEY".into(), key)].into();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap().flatten() {
            let Ok(text) = fs::read_to_string(file.path()) else { continue };
            fs::write(demo.examples.path().join(file.file_name()), text.replace("http://127.0.0.1:8081", &shop))
                .unwrap();
        }
        demo.shop = shop;
        demo
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.examples.path().join(file)).unwrap()
    }

    async fn next_fact(&mut self) -> String {
        let line = timeout(TIMEOUT, self.printed.next_line()).await.unwrap().unwrap().expect("the demo starts");
        line.rsplit(' ').next().unwrap().to_owned()
    }

    async fn run<const N: usize>(&self, mut program: Command, arguments: [&str; N], typed: &str) -> Ran {
        let program = program.envs(&self.settings).env("no_proxy", "127.0.0.1").current_dir(&self.examples);
        run(program.args(arguments), typed).await
    }
}

impl Drop for Demo {
    /// Killing it would leave its Postgres running.
    fn drop(&mut self) {
        let _ = self.child.id().map(|id| kill(Pid::from_raw(id as i32), Signal::SIGINT));
    }
}

fn errand() -> Command {
    command(&Settings::new()).into()
}

#[apply(test!)]
async fn the_demo_places_one_order_and_touches_no_database_of_the_users() {
    let demo = run(errand().arg("demo").env("DATABASE_URL", "belongs to another project"), "").await.exited(0);
    assert_eq!(demo.json(), json!({"total": 1.45, "order": "L-1001"}));
    assert!(demo.err.contains("The shop received: Plain oat milk for £1.45.\n"), "{}", demo.err);
}

#[apply(test!)]
async fn the_readmes_curl_session_runs_as_written() {
    let session = include_str!("../../README.md").split("```sh\n").nth(2).unwrap().split("```").next().unwrap();
    let demo = Demo::start().await;
    let ran = demo.run(Command::new("bash"), ["-ec", &session.replace("@examples/", "@")], "").await.exited(0);
    assert_eq!(ran.out, "\"succeeded\"\n{\"total\":1.45,\"order\":\"L-1001\"}\n");
}

#[apply(test!)]
async fn every_example_works_against_the_shop() {
    let demo = Demo::start().await;
    let prices = demo.run(errand(), ["run", "prices.yaml"], "").await.exited(0).json();
    assert_eq!(prices["products"].as_array().unwrap().len(), 8);
    check("a row", &json!({"title": "Barista oat milk", "price": 2.1, "rating": 4.8}), &prices["products"][1]).unwrap();

    for typed in ["me@mail.example\nmade-up-word\n", ""] {
        let account = demo.run(errand(), ["run", "account.yaml"], typed).await.exited(0);
        check("the points", &json!({"points": 1240}), &account.json()).unwrap();
    }

    for (program, client, order) in [("python3", "client.py", "L-1001"), ("node", "client.mjs", "L-1002")] {
        demo.run(Command::new(program), [client, "order.json"], "decline\n").await.exited(1);
        let approved = demo.run(Command::new(program), [client, "order.json"], "approve\n").await.exited(0);
        assert_eq!(approved.json(), json!({"total": 1.45, "order": order}));
    }
}

#[apply(test!)]
async fn a_table_is_built_from_detail_pages_with_every_download() {
    let demo = Demo::start().await;
    let values = demo.run(errand(), ["run", "invoices.yaml"], "").await.exited(0).json();
    let first = json!({"number": "INV-101", "due": "2027-03-14", "total": 1204.5});
    check("the table", &json!({"invoices": [first, {"total": 86.2}, {"total": 319.99}], "owed": 1610.69}), &values)
        .unwrap();
    for (row, supplier) in values["invoices"].as_array().unwrap().iter().zip(["Northern", "Harbour", "Orchard"]) {
        let [id, name] = ["id", "name"].map(|key| row["copy"][key].as_str().unwrap());
        assert!(demo.read(&format!("downloads/{id}/{name}")).contains(supplier));
    }
}

#[apply(test!)]
async fn a_sheet_is_imported_around_its_one_bad_row() {
    let demo = Demo::start().await;
    let ran = demo.run(errand(), ["run", "stock.yaml", "--rows", "stock.csv"], "").await.exited(1);
    assert!(ran.err.contains("Row 2 failed") && ran.err.contains("The price must be above zero"), "{}", ran.err);
    let results = demo.read("results.csv");
    let starts =
        ["007,Spelt flour,2.10,1,succeeded", "008,Mint tea,0,2,failed,rejected", "009,\"Honey, set\",4.50,3,succeeded"];
    assert_eq!(
        results.lines().skip(1).zip(starts).filter(|(line, start)| line.starts_with(start)).count(),
        3,
        "{results}"
    );
    let stock = Client::new(&demo.shop, "").get("/office/stock").await.text();
    assert!(
        stock.contains("<td>007<td>Spelt flour<td>2.10") && stock.contains("Honey") && !stock.contains("Mint"),
        "{stock}"
    );
    assert_eq!(demo.run(errand(), ["workflows", "list"], "").await.exited(0).out, "");
}

#[apply(test!)]
async fn a_report_is_downloaded_by_the_clock() {
    let demo = Demo::start().await;
    demo.run(errand(), ["workflows", "push", "sales.yaml"], "").await.exited(0);
    let nightly = demo.run(errand(), ["schedules", "push", "sales-nightly.yaml", "--json"], "").await.exited(0).json();
    assert!(nightly["next_at"].as_str().unwrap().contains(":30:00"), "{nightly}");

    fs::write(
        demo.examples.path().join("soon.yaml"),
        demo.read("sales-nightly.yaml").replace("30 2 *", "'* * *").replace("*\ntime", "*'\ntime"),
    )
    .unwrap();
    demo.run(errand(), ["schedules", "push", "soon.yaml"], "").await.exited(0);
    let api = Client::new(&demo.settings["ERRAND_URL"], &demo.settings["ERRAND_API_KEY"]);
    until("the schedule's task", async || {
        api.get("/v1/schedules/soon").await.ok()["last_task"]["status"] == "succeeded"
    })
    .await;
    let records = api.records(&api.get("/v1/schedules/soon").await.ok()["last_task"]).await;
    let report = api.get(&format!("/v1/files/{}", records["values"]["report"]["id"].as_str().unwrap())).await;
    assert!(report.text().contains("Plain oat milk,42"));
}

#[apply(test!)]
async fn steps_typed_at_a_terminal_are_saved_and_run_again() {
    let demo = Demo::start().await;
    let typed =
        "click Nothing here\nclick INV-102\nread: {what: Total, into: total, as: number}\n/save one.yaml\n/quit\n";
    let ran = demo.run(errand(), ["open", &format!("{}/office", demo.shop)], typed).await.exited(0);
    assert!(ran.out.contains("\"Download a copy\"") && ran.err.contains("nothing on the page fits"), "{ran:?}");
    assert_eq!(demo.run(errand(), ["run", "one.yaml"], "").await.exited(0).json(), json!({"total": 86.2}));

    demo.run(errand(), ["workflows", "push", "one.yaml"], "").await.exited(0);
    demo.run(errand(), ["workflows", "pull", "one", "back.json"], "").await.exited(0);
    let again = demo.run(errand(), ["workflows", "push", "back.json", "--name", "one", "--json"], "").await.exited(0);
    assert_eq!(again.json()["version"], 1);
    assert_eq!(demo.run(errand(), ["run", "--workflow", "one"], "").await.exited(0).json(), json!({"total": 86.2}));
}

#[apply(test!)]
async fn the_printed_schemas_accept_the_examples_and_refuse_a_misspelt_step() {
    for (kind, example) in [
        ("task", "invoices.yaml"),
        ("task", "order.json"),
        ("workflow", "stock.yaml"),
        ("schedule", "sales-nightly.yaml"),
    ] {
        let schema =
            jsonschema::validator_for(&run(errand().args(["schema", kind]), "").await.exited(0).json()).unwrap();
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(example)).unwrap();
        let mut file: serde_json::Value = serde_saphyr::from_str(&text).unwrap();
        assert_eq!(schema.iter_errors(&file).map(|error| error.to_string()).collect::<Vec<_>>(), [""; 0], "{example}");
        file["steps"] = json!([{"clik": "Go"}]);
        assert!(!schema.is_valid(&file), "{example}");
    }
}
