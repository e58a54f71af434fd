//! `errand demo`: the service, a small shop, and one order placed between them.

use std::io::{IsTerminal, stdin};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use anstream::{eprintln, println};
use anyhow::{Context, Result};
use clap::Args;
use serde_json::{Value, json};

use super::client::Client;
use super::follow::Answerer;
use super::lines;
use super::own_service::OwnService;
use super::run::{exit_code, see_through};
use super::serve::Stops;
use crate::config::Config;
use crate::demo::{Shop, TASK};
use crate::task::Records;

#[derive(Args)]
pub struct DemoArgs {
    /// Approve the pretend payment without asking, as is done when there is no terminal
    #[arg(long, short)]
    yes: bool,

    /// Place no order. Keep the service and the shop open, to try the console and the examples
    #[arg(long)]
    serve: bool,

    /// The shop's port with --serve, which the examples name
    #[arg(long, default_value_t = 8081, value_name = "PORT", requires = "serve")]
    shop_port: u16,

    #[command(flatten, next_help_heading = "Service")]
    config: Config,
}

pub async fn run(DemoArgs { yes, serve, shop_port, mut config }: DemoArgs) -> Result<ExitCode> {
    let mut stops = Stops::listen()?;
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, if serve { shop_port } else { 0 }));
    let shop =
        Shop::open(address).await.with_context(|| format!("cannot open the shop on {address}. Try --shop-port"))?;
    config.worker.allow_private += &format!(",{}", shop.address);
    if !serve {
        config.listen = OwnService::ANY_PORT;
    }
    eprintln!("{}", lines::faint("Starting Postgres, Chrome and the shop…"));
    let service = OwnService::throwaway(config).await?;
    let outcome = if serve {
        let (url, key) = service.client.credentials();
        println!("Console  {url}\nAPI key  {key}\nShop     http://{}\n", shop.address);
        println!(
            "In another terminal:\n  export ERRAND_URL={url} ERRAND_API_KEY={key}\n  errand run examples/order.json\n"
        );
        println!("Ctrl+C stops it all and erases its data.");
        stops.next().await;
        Ok(ExitCode::SUCCESS)
    } else {
        let answerer = if yes || !stdin().is_terminal() { Answerer::AlwaysApprove } else { Answerer::Terminal };
        order(&service.client, &shop, answerer, &mut stops).await
    };
    service.stop(&mut stops).await;
    outcome
}

async fn order(client: &Client, shop: &Shop, answerer: Answerer, stops: &mut Stops) -> Result<ExitCode> {
    let mut request: Value = serde_json::from_str(TASK)?;
    request["url"] = json!(format!("http://{}", shop.address));
    eprintln!("\n{}", request["goal"].as_str().unwrap_or_default());
    let task = see_through(client, request.into(), answerer, stops).await?;
    let records: Records = client.get(&["tasks", &task.id, "records"]).await?;
    println!("{}", lines::json(&records.values));
    match shop.orders().as_slice() {
        [] => eprintln!("The shop received no order."),
        orders => eprintln!("The shop received: {}.", orders.join("; ")),
    }
    eprintln!(
        "{}",
        lines::faint("Next: `errand demo --serve` opens the console, and `errand run --help` runs your own task.")
    );
    Ok(exit_code(&task))
}
