//! The commands, which wire the rest together from the settings.

mod batches;
mod client;
mod demo;
mod doctor;
mod draft;
mod follow;
mod key;
mod lines;
mod open;
mod own_service;
mod prompt;
mod push;
mod remote;
mod results;
mod rows;
mod run;
mod schedules;
mod scratch;
mod secrets;
mod serve;
mod task_file;
mod tasks;
mod workflows;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use tracing::level_filters::LevelFilter;

use crate::api::json_schema;
use crate::config::{Config, LogConfig};
use crate::task::{ScheduleRequest, TaskSpec, WorkflowDefinition};

/// Hosted browser tasks: POST a task, headless Chrome does it, a person approves what matters.
#[derive(Parser)]
#[command(name = "errand", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    logs: LogConfig,
}

#[derive(Subcommand)]
enum Command {
    /// Watch an order being placed in a bundled shop
    Demo(Box<demo::DemoArgs>),
    /// Run a task or a workflow, once or for each row of a sheet
    Run(Box<run::RunArgs>),
    /// Work a page step by step, and save the steps
    Open(Box<open::OpenArgs>),
    /// List, read and answer the tasks of a running service
    Tasks(Box<tasks::TasksArgs>),
    /// Save workflows from files, and write them back
    Workflows(Box<workflows::WorkflowsArgs>),
    /// List, follow and retry batches
    Batches(Box<batches::BatchesArgs>),
    /// Run workflows by the clock
    Schedules(Box<schedules::SchedulesArgs>),
    /// Store secrets for tasks to use by name
    Secrets(Box<secrets::SecretsArgs>),
    /// Print the JSON Schema of a kind of file, for an editor
    Schema {
        #[arg(default_value = "task")]
        kind: FileKind,
    },
    /// Run the service
    Serve(Box<Config>),
    /// Manage tenants, their API keys and the secret key
    Key(Box<key::KeyArgs>),
    /// Check that everything the service needs is there
    Doctor(Box<Config>),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, ValueEnum)]
enum FileKind {
    Task,
    Workflow,
    Schedule,
}

/// Runs the command that the process's arguments name.
#[tokio::main]
pub async fn main() -> ExitCode {
    let matches = without_empty_variables(Cli::command()).get_matches();
    let Cli { command, logs } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    logs.install(if matches!(command, Command::Serve(_)) { LevelFilter::INFO } else { LevelFilter::WARN });
    crate::egress::install_tls();
    let outcome = match command {
        Command::Demo(args) => demo::run(*args).await,
        Command::Run(args) => run::run(*args).await,
        Command::Tasks(args) => tasks::run(*args).await,
        Command::Open(args) => open::run(*args).await,
        Command::Workflows(args) => workflows::run(*args).await,
        Command::Batches(args) => batches::run(*args).await,
        Command::Schedules(args) => schedules::run(*args).await,
        Command::Secrets(args) => secrets::run(*args).await,
        Command::Schema { kind } => {
            let schema = match kind {
                FileKind::Task => json_schema::<TaskSpec>(),
                FileKind::Workflow => json_schema::<WorkflowDefinition>(),
                FileKind::Schedule => json_schema::<ScheduleRequest>(),
            };
            anstream::println!("{schema:#}");
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Cli::command(), "errand", &mut std::io::stdout());
            Ok(ExitCode::SUCCESS)
        }
        Command::Serve(config) => serve::run(&config).await,
        Command::Key(command) => key::run(*command).await,
        Command::Doctor(config) => doctor::run(&config).await,
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Compose files and shells often set a variable to nothing to mean that it is unset.
fn without_empty_variables(command: clap::Command) -> clap::Command {
    command.mut_subcommands(without_empty_variables).mut_args(|arg| {
        let is_empty = arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
        if is_empty { arg.env(None) } else { arg }
    })
}
