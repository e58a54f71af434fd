//! Sums in decimal, and comparisons that refuse what has no order. Jinja's own would put any text after any number.

use std::cmp::Ordering;

use minijinja::value::ValueKind;
use minijinja::{Environment, Error, Value};
use rust_decimal::Decimal;

use super::budget::Budget;
use super::values::{as_number, defined, fault, from_number, number, shown, text};

pub fn compare(one: &Value, other: &Value) -> Result<Ordering, Error> {
    match (as_number(defined(one)?).zip(as_number(defined(other)?)), one.as_str().zip(other.as_str())) {
        (Some((one, other)), _) => Ok(one.cmp(&other)),
        (None, Some((one, other))) => Ok(one.cmp(other)),
        (None, None) => Err(fault(format!("{} cannot be compared with {}", shown(one), shown(other)))),
    }
}

/// Two texts are equal only as they are written: 007 is not the code 7.
fn equals(one: &Value, other: &Value) -> Result<bool, Error> {
    let has_number = defined(one)?.is_number() | defined(other)?.is_number();
    Ok(as_number(one).zip(as_number(other)).filter(|_| has_number).map_or(one == other, |(one, other)| one == other))
}

fn is_in(item: &Value, whole: &Value, budget: &Budget) -> Result<bool, Error> {
    budget.spend(whole.len().unwrap_or_default())?;
    match defined(whole)?.kind() {
        ValueKind::None => Ok(false),
        ValueKind::String => Ok(!item.is_none() && text(whole)?.contains(&text(item)?)),
        _ => whole.try_iter()?.try_fold(false, |found, member| Ok(found || equals(item, &member)?)),
    }
}

fn plus(one: &Value, other: &Value) -> Result<Value, Error> {
    let is_list = |value: &Value| matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    if is_list(one) && is_list(other) {
        return Ok(one.try_iter()?.chain(other.try_iter()?).collect::<Vec<_>>().into());
    }
    match one.as_str().zip(other.as_str()) {
        Some((start, end)) if as_number(one).and(as_number(other)).is_none() => Ok([start, end].concat().into()),
        _ => from_number(number(one)?.checked_add(number(other)?)),
    }
}

type Sum = fn(Decimal, Decimal) -> Option<Decimal>;
type Order = fn(Ordering) -> bool;

/// Each is a filter or a test, which `syntax.rs` writes in its operator's place.
pub fn add(environment: &mut Environment, budget: &Budget) {
    let sums: [(&str, Sum); 5] = [
        ("_minus", Decimal::checked_sub),
        ("_times", Decimal::checked_mul),
        ("_over", Decimal::checked_div),
        ("_whole", |one, other| Some(one.checked_div(other)?.floor())),
        ("_rest", |one, other| one.checked_sub(one.checked_div(other)?.floor().checked_mul(other)?)),
    ];
    for (name, sum) in sums {
        environment.add_filter(name, move |one: &Value, other: &Value| from_number(sum(number(one)?, number(other)?)));
    }
    environment.add_filter("_plus", plus);
    environment.add_filter("_joined", |one: &Value, other: &Value| Ok::<_, Error>(text(one)? + &text(other)?));

    let orders: [([&str; 2], Order); 4] = [
        (["lt", "<"], Ordering::is_lt),
        (["le", "<="], Ordering::is_le),
        (["gt", ">"], Ordering::is_gt),
        (["ge", ">="], Ordering::is_ge),
    ];
    for (name, order) in orders.into_iter().flat_map(|(names, order)| names.map(|name| (name, order))) {
        environment.add_test(name, move |one: &Value, other: &Value| compare(one, other).map(order));
    }
    for (name, is_equal) in [("eq", true), ("==", true), ("equalto", true), ("ne", false), ("!=", false)] {
        environment.add_test(name, move |one: &Value, other: &Value| equals(one, other).map(|is| is == is_equal));
    }
    let budget = budget.clone();
    environment.add_test("in", move |item: &Value, whole: &Value| is_in(item, whole, &budget));
}
