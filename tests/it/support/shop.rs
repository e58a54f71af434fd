//! A shop whose server keeps a ledger, and can keep a task waiting before or during its order.
//!
//! Each customer has their own pages under `/NAME/`. The basket is a cookie, so it is lost with a browser.
//! A name that begins with `far` orders by a request to another domain, and one with `live` over a WebSocket.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_tungstenite::WebSocketStream;
use async_tungstenite::tokio::TokioAdapter;
use async_tungstenite::tungstenite::Message;
use async_tungstenite::tungstenite::handshake::derive_accept_key;
use async_tungstenite::tungstenite::protocol::Role;
use axum::Router;
use axum::extract::{Path, Request, State};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect};
use axum::routing::{get, post};
use futures_util::StreamExt;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

const PRODUCT: &str = r#"<!doctype html><title>Kettle</title><h1>Steel kettle</h1>
<form method="post" action="add"><button>Add to basket</button></form>"#;
const BASKET: &str = r#"<!doctype html><title>Basket</title><h1>Basket</h1><p>Total: <b>$24.00</b></p>
<form method="post" action="order"><label>Delivery note <input name="note"></label> <button>Place your order</button></form>
<p id="stock"></p>
<script>
  (async function check() {
    stock.textContent = await (await fetch("stock")).text();
    if (!stock.textContent) setTimeout(check, 700);
  })();
  const [, customer] = location.pathname.split("/");
  const form = document.forms[0];
  const sendBy = (send) => form.onsubmit = (event) => {
    event.preventDefault();
    send(String(new URLSearchParams(new FormData(form)))).then(() => location.assign("thanks"));
  };
  if (customer.startsWith("far")) {
    sendBy((body) => fetch(form.action.replace("127.0.0.1", "localhost"), { method: "POST", mode: "no-cors", body }));
  } else if (customer.startsWith("live")) {
    const socket = new WebSocket(`ws://${location.host}/${customer}/socket`);
    const opened = new Promise((resolve) => socket.onopen = resolve);
    sendBy((body) => opened.then(() => new Promise((resolve) => (socket.onmessage = resolve, socket.send(body)))));
  }
</script>"#;

pub struct Shop {
    pub port: u16,
    books: Arc<Books>,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

#[derive(Default)]
struct Books {
    /// Each order's customer and form.
    ledger: Mutex<Vec<(String, String)>>,
    hold: watch::Sender<Hold>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Hold {
    #[default]
    Nothing,
    /// The basket never says that the stock was checked.
    Stock,
    /// An order is taken, but gets no reply.
    Reply,
    /// An order is taken, and gets its reply after this long.
    ReplyFor(Duration),
}

impl Shop {
    pub async fn open(hold: Hold) -> Self {
        Self::on_port(0, hold).await
    }

    pub async fn on_port(port: u16, hold: Hold) -> Self {
        let listener = TcpListener::bind(("127.0.0.1", port)).await.unwrap();
        let books = Arc::new(Books { hold: watch::Sender::new(hold), ..Books::default() });
        let routes = Router::new()
            .route("/{customer}/", get(Html(PRODUCT)))
            .route(
                "/{customer}/add",
                post(async || ([(SET_COOKIE, "basket=kettle; HttpOnly")], Redirect::to("basket"))),
            )
            .route("/{customer}/basket", get(basket))
            .route("/{customer}/stock", get(stock))
            .route("/{customer}/order", post(order))
            .route("/{customer}/socket", get(socket))
            .route("/{customer}/thanks", get(Html("<!doctype html><title>Thanks</title><h1>Order confirmed</h1>")))
            .with_state(books.clone());
        let port = listener.local_addr().unwrap().port();
        Self { port, books, _server: AbortOnDropHandle::new(tokio::spawn(axum::serve(listener, routes).into_future())) }
    }

    pub fn hold(&self, hold: Hold) {
        self.books.hold.send_replace(hold);
    }

    pub fn url(&self, customer: &str, page: &str) -> String {
        format!("http://127.0.0.1:{}/{customer}/{page}", self.port)
    }

    /// A task that orders the kettle. Step 4 waits for the stock, and step 5 pays under that policy.
    pub fn task(&self, customer: &str, payment: &str) -> Value {
        json!({"url": self.url(customer, ""), "policy": {"payment": payment}, "metadata": {"customer": customer}, "steps": [
            {"click": "Add to basket"},
            {"read": {"what": "Total", "into": "total", "as": "number"}},
            {"enter": {"Delivery note": "Side door"}},
            {"wait_for": {"text": "Stock checked"}, "timeout": 120},
            {"click": "Place your order"},
            {"verify": {"text": "Order confirmed"}}
        ]})
    }

    /// The same as a workflow, whose parameter is the customer.
    pub fn workflow(&self, payment: &str) -> Value {
        let task = self.task("${customer}", payment);
        json!({"url": task["url"], "policy": task["policy"], "steps": task["steps"], "parameters": {"customer": {"type": "text"}}})
    }

    /// How many orders the customer has placed. Each has to have its delivery note.
    pub fn orders(&self, customer: &str) -> usize {
        let ledger = self.books.ledger.lock().unwrap();
        let orders = ledger.iter().filter(|(whose, _)| whose == customer);
        orders.inspect(|(_, form)| assert_eq!(form, "note=Side+door", "the order of {customer}")).count()
    }
}

async fn basket(headers: HeaderMap) -> Html<&'static str> {
    Html(if headers.contains_key(COOKIE) { BASKET } else { "<!doctype html><h1>Your basket is empty</h1>" })
}

async fn stock(State(books): State<Arc<Books>>) -> &'static str {
    if *books.hold.borrow() == Hold::Stock { "" } else { "Stock checked" }
}

async fn order(State(books): State<Arc<Books>>, Path(customer): Path<String>, form: String) -> impl IntoResponse {
    books.ledger.lock().unwrap().push((customer, form));
    let hold = *books.hold.subscribe().wait_for(|hold| *hold != Hold::Reply).await.unwrap();
    if let Hold::ReplyFor(time) = hold {
        tokio::time::sleep(time).await;
    }
    Redirect::to("thanks")
}

async fn socket(books: State<Arc<Books>>, customer: Path<String>, request: Request) -> impl IntoResponse {
    let accept = derive_accept_key(request.headers()["sec-websocket-key"].as_bytes());
    tokio::spawn(async move {
        let stream = TokioAdapter::new(TokioIo::new(hyper::upgrade::on(request).await.ok()?));
        let mut socket = WebSocketStream::from_raw_socket(stream, Role::Server, None).await;
        while let Message::Text(form) = socket.next().await?.ok()? {
            order(books.clone(), Path(customer.clone()), form.to_string()).await;
            socket.send(Message::text("taken")).await.ok()?;
        }
        Some(())
    });
    let headers = [("connection", "upgrade".into()), ("upgrade", "websocket".into()), ("sec-websocket-accept", accept)];
    (StatusCode::SWITCHING_PROTOCOLS, headers)
}
