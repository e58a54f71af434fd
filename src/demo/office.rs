//! The shop's back office: invoices to read, stock to enter and a report to download.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use minijinja::{Environment, Value, context};

/// Number, supplier, the day that it is due, and pence.
const INVOICES: [(&str, &str, &str, u32); 3] = [
    ("INV-101", "Northern Oats", "14 March 2027", 120_450),
    ("INV-102", "Harbour Roastery", "2 April 2027", 8_620),
    ("INV-103", "Orchard Press", "19 April 2027", 31_999),
];

/// Each product's name and price, by its code.
type Stock = Arc<Mutex<BTreeMap<String, (String, String)>>>;

pub fn routes() -> Router {
    let sales = || file("sales.csv", "product,sold\nPlain oat milk,42\nFilter coffee,17\n".into());
    Router::new()
        .route(
            "/office",
            get(async || {
                page(context! { invoices => INVOICES.map(|(number, supplier, ..)| vec![number, supplier]).to_vec() })
            }),
        )
        .route("/office/invoices/{number}", get(invoice))
        .route("/office/invoices/{number}/copy", get(copy))
        .route("/office/sales.csv", get(async move || sales()))
        .route("/office/stock", get(async |State(stock)| stock_page(&stock, "")).post(add_stock))
        .with_state(Stock::default())
}

fn page(values: Value) -> Response {
    // The name's ending turns escaping on.
    let html = Environment::new().render_named_str("office.html", include_str!("shop/office.jinja"), values);
    html.map(Html).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR).into_response()
}

fn file(name: &str, text: String) -> Response {
    let headers = [(CONTENT_TYPE, "text/csv".into()), (CONTENT_DISPOSITION, format!("attachment; filename={name}"))];
    (headers, text).into_response()
}

async fn invoice(Path(wanted): Path<String>) -> Result<Response, StatusCode> {
    let (number, supplier, due, pence) =
        INVOICES.into_iter().find(|one| one.0 == wanted).ok_or(StatusCode::NOT_FOUND)?;
    Ok(page(context! { number, supplier, due, total => format!("£{}.{:02}", pence / 100, pence % 100) }))
}

async fn copy(Path(wanted): Path<String>) -> Result<Response, StatusCode> {
    let (number, supplier, _, pence) = INVOICES.into_iter().find(|one| one.0 == wanted).ok_or(StatusCode::NOT_FOUND)?;
    Ok(file(&format!("{number}.csv"), format!("supplier,pence\n{supplier},{pence}\n")))
}

fn stock_page(stock: &Stock, error: &str) -> Response {
    let stock = stock.lock().unwrap_or_else(PoisonError::into_inner);
    let rows =
        Vec::from_iter(stock.iter().map(|(code, (name, price))| vec![code.clone(), name.clone(), price.clone()]));
    page(context! { stock => rows, error })
}

async fn add_stock(State(stock): State<Stock>, form: String) -> Response {
    let mut form: HashMap<_, _> = url::form_urlencoded::parse(form.as_bytes()).into_owned().collect();
    let [code, name, price] = ["code", "name", "price"].map(|field| form.remove(field).unwrap_or_default());
    if !price.parse::<f64>().is_ok_and(|price| price > 0.0) {
        return (StatusCode::UNPROCESSABLE_ENTITY, stock_page(&stock, "The price must be above zero.")).into_response();
    }
    stock.lock().unwrap_or_else(PoisonError::into_inner).insert(code, (name, price));
    Redirect::to("/office/stock").into_response()
}
