//! `errand run`, `errand tasks` and `errand completions`.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::support::process::{Settings, command};
use crate::support::site::PAGES;
use crate::support::terminal::{Ran, run};
use crate::support::{Site, TestApp, until};

/// A folder to work in, and the service that commands there are pointed at.
struct Desk {
    folder: TempDir,
    settings: Settings,
}

impl Desk {
    fn alone() -> Self {
        Self { folder: TempDir::new().unwrap(), settings: Settings::new() }
    }

    fn using(app: &TestApp) -> Self {
        let settings = [("ERRAND_URL".into(), app.url.clone()), ("ERRAND_API_KEY".into(), app.key.clone())].into();
        Self { settings, ..Self::alone() }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write_task(&self, url: String, steps: Value) {
        fs::write(self.file("task.json"), json!({"url": url, "steps": steps}).to_string()).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::from(command(&self.settings));
        command.args(line.split(' ')).current_dir(&self.folder);
        command
    }

    async fn errand(&self, line: &str, typed: &str) -> Ran {
        run(&mut self.command(line), typed).await
    }

    fn records(&self) -> Value {
        serde_json::from_slice(&fs::read(self.file("records.json")).unwrap()).unwrap()
    }
}

fn order() -> Value {
    json!([{"click": "Book"}, {"read": {"what": "Total", "into": "total"}}, {"click": "Place your order"}])
}

#[apply(test!)]
async fn run_starts_its_own_service_and_keeps_what_was_downloaded() {
    let (desk, site) = (Desk::alone(), Site::start().await);
    let steps =
        json!([{"enter": {"One more thing": "${thing}"}}, {"download": {"what": "Download list", "into": "list"}}]);
    desk.write_task(site.run().url("files/download-from-blob.html"), steps);
    let line = "run task.json --input thing=a=b --allow-private 127.0.0.1 --screenshot last.jpg --json";
    let printed = desk.errand(line, "").await.exited(0).json();
    assert_eq!((&printed["task"]["status"], &printed["records"]), (&json!("succeeded"), &desk.records()));
    let saved = format!("downloads/{}/packing.txt", printed["records"]["values"]["list"]["id"].as_str().unwrap());
    assert_eq!(fs::read_to_string(desk.file(&saved)).unwrap(), "Tent\nStove\na=b\n");
    assert!(fs::read(desk.file("last.jpg")).unwrap().starts_with(&[0xff, 0xd8]));
}

#[apply(test!)]
async fn run_pays_only_when_told_and_writes_records_however_it_ends() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    for (typed, code, reports) in [("", 1, 1), ("what?\nn\n", 1, 1), ("y\n", 0, 2)] {
        let (desk, page) = (Desk::using(&app), site.run());
        desk.write_task(page.url("pauses/payment-approved.html"), order());
        let ran = desk.errand("run task.json", typed).await.exited(code);
        assert!(ran.err.contains("32.00"), "{}", ran.err);
        assert_eq!((&desk.records()["values"]["total"], page.reports().len()), (&json!("£32.00"), reports));
    }
}

#[apply(test!)]
async fn run_takes_secrets_and_files_and_prints_no_secret() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let (desk, page) = (Desk::using(&app), site.run());
    let steps = json!([{"enter": {"Email": "${email}", "Password": "${password}"}}, {"click": "Log in"}]);
    desk.write_task(page.url("pauses/login-then-code.html"), steps);
    let mut signing_in = desk.command("run task.json --secret password=WORD --secret email --json");
    let ran = run(signing_in.env("WORD", "heron-weir"), "tap@mail.example\n").await.exited(0);
    assert!(!format!("{ran:?}").contains("heron-weir"));

    let steps = json!([{"upload": {"to": "Written reading", "file": "${note}"}}, {"click": "Save"}, {"wait_for": {"text": "saved"}}]);
    desk.write_task(page.url("files/upload-visible-input.html"), steps);
    fs::copy(format!("{PAGES}/files/reading.txt"), desk.file("reading.txt")).unwrap();
    desk.errand("run task.json --upload note=reading.txt", "").await.exited(0);
    let reports = page.reports();
    assert_eq!(
        (&reports[0][1], &reports[1][1]["name"]),
        (&json!(["tap@mail.example", "heron-weir"]), &json!("reading.txt"))
    );
}

#[apply(test!)]
async fn an_interrupted_run_cancels_its_task() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let desk = Desk::using(&app);
    desk.write_task(site.url.clone(), order());
    let mut child = desk.command("run task.json").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    until("the task", async || !app.all("/v1/tasks?").await.is_empty()).await;
    kill(Pid::from_raw(child.id().unwrap() as i32), Signal::SIGINT).unwrap();
    until("the command end", async || child.try_wait().unwrap().is_some()).await;
    assert_eq!(app.all("/v1/tasks?").await[0]["status"], "cancelled");
    assert_eq!(desk.records()["values"], json!({}));
}

#[apply(test!)]
async fn a_mistake_is_named_and_starts_nothing() {
    let (app, site) = tokio::join!(TestApp::builder().api_only().start(), Site::start());
    let desk = Desk::using(&app);
    desk.write_task(site.url.clone(), json!([{"clik": "Save"}]));
    let mistakes = [
        ("run task.json", 1, "did you mean `click`"),
        ("run absent.yaml", 1, "cannot read absent.yaml"),
        ("run task.json --secret password=hunter2", 1, "not give the value"),
        ("run task.json --input item", 2, "NAME="),
        ("tasks show task_1", 1, "task"),
        ("tasks list --status done", 1, "needs_human"),
        ("tasks list --api-key wrong", 1, "key is unknown"),
    ];
    for (line, code, words) in mistakes {
        let ran = desk.errand(line, "").await.exited(code);
        assert!(ran.err.contains(words) && !ran.err.contains("hunter2"), "{line}: {}", ran.err);
    }
    assert!(app.all("/v1/tasks?").await.is_empty());
}

#[apply(test!)]
async fn tasks_resumes_answers_and_reports_a_task() {
    let (app, site) = tokio::join!(TestApp::start(), Site::start());
    let (desk, page) = (Desk::using(&app), site.run());
    let spec = json!({"url": page.url("pauses/payment-approved.html"), "steps": order(), "limits": {"actions": 0}});
    let task = app.run(spec).await;
    let id = task["id"].as_str().unwrap();
    let tasks = async |rest: &str| desk.errand(&format!("tasks {}", rest.replace("ID", id)), "").await;
    assert!(tasks("show ID").await.exited(0).out.contains("action_limit"));
    tasks("resume ID --limit actions=9").await.exited(0);
    assert_eq!(app.settle(&task).await["status"], "needs_human");
    assert!(tasks("list --status needs_human").await.exited(0).out.starts_with(id));
    tasks("answer ID approve --pause pause_earlier").await.exited(1);
    assert!(!page.reports().contains(&json!(["ordered", 32])));
    tasks("answer ID approve").await.exited(0);
    tasks("watch ID").await.exited(0);
    assert_eq!(page.reports().last(), Some(&json!(["ordered", 32])));
    assert_eq!(tasks("journal ID --json").await.exited(0).json(), json!(app.journal(&task).await));
    assert_eq!(tasks("records ID").await.exited(0).json()["values"], json!({"total": "£32.00"}));
    assert_eq!(tasks("cancel ID --json").await.exited(0).json()["status"], "succeeded");
}

#[apply(test!)]
async fn bash_accepts_its_completions() {
    let script = Desk::alone().errand("completions bash", "").await.exited(0).out;
    assert!(script.contains("--screenshot"));
    run(Command::new("bash").arg("-n"), &script).await.exited(0);
}
