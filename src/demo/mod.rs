//! A small shop for `errand demo` and the examples to run against.

mod office;

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::response::Html;
use axum::routing::{get, post};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

/// The task that the demo runs.
pub const TASK: &str = include_str!("../../examples/order.json");

/// It serves until it is dropped.
pub struct Shop {
    pub address: SocketAddr,
    orders: Arc<Mutex<Vec<String>>>,
    _server: AbortOnDropHandle<io::Result<()>>,
}

impl Shop {
    pub async fn open(address: SocketAddr) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let orders = Arc::<Mutex<Vec<String>>>::default();
        let ledger = orders.clone();
        let take_order = async move |order: String| {
            let mut ledger = ledger.lock().unwrap_or_else(PoisonError::into_inner);
            ledger.push(order);
            format!("L-{}", 1000 + ledger.len())
        };
        let routes = Router::new()
            .route("/shop.js", get(([(CONTENT_TYPE, "text/javascript")], include_str!("shop/shop.js"))))
            .route("/shop.css", get(([(CONTENT_TYPE, "text/css")], include_str!("shop/shop.css"))))
            .route("/session", post(([(SET_COOKIE, "larder=in; Max-Age=86400")], "")))
            .route("/orders", post(take_order))
            .merge(office::routes())
            .fallback(Html(include_str!("shop/index.html")));
        let address = listener.local_addr()?;
        let server = tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(Self { address, orders, _server: AbortOnDropHandle::new(server) })
    }

    /// What the shop itself has seen ordered.
    pub fn orders(&self) -> Vec<String> {
        self.orders.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
