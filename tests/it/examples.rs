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

use crate::support::TIMEOUT;
use crate::support::matching::check;
use crate::support::process::{Settings, command};
use crate::support::terminal::{Ran, run};

/// `errand demo --serve`, and a copy of the examples that names its shop.
struct Demo {
    child: Child,
    printed: Lines<BufReader<ChildStdout>>,
    settings: Settings,
    examples: TempDir,
}

impl Demo {
    async fn start() -> Self {
        let mut demo = Command::from(command(&Settings::new()));
        let mut child = demo.args(["demo", "--serve", "--shop-port", "0"]).stdout(Stdio::piped()).spawn().unwrap();
        let printed = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut demo = Self { child, printed, settings: Settings::new(), examples: TempDir::new().unwrap() };
        let (url, key, shop) = (demo.next_fact().await, demo.next_fact().await, demo.next_fact().await);
        demo.settings = [("ERRAND_URL".into(), url), ("ERRAND_API_KEY".into(), key)].into();
        for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap().flatten() {
            let Ok(text) = fs::read_to_string(file.path()) else { continue };
            fs::write(demo.examples.path().join(file.file_name()), text.replace("http://127.0.0.1:8081", &shop))
                .unwrap();
        }
        demo
    }

    async fn next_fact(&mut self) -> String {
        let line = timeout(TIMEOUT, self.printed.next_line()).await.unwrap().unwrap().expect("the demo starts");
        line.rsplit(' ').next().unwrap().to_owned()
    }

    async fn run(&self, mut program: Command, arguments: [&str; 2], typed: &str) -> Ran {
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
