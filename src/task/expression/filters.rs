//! The filters and tests that an expression may use. `docs/expressions.md` lists them.

use std::cmp::Ordering;

use jiff::Span;
use jiff::civil::Date;
use minijinja::value::Kwargs;
use minijinja::{Environment, Error, Value, filters, tests};
use percent_encoding::utf8_percent_encode;
use regex::RegexBuilder;
use rust_decimal::{Decimal, RoundingStrategy};

use super::budget::Budget;
use super::operators::compare;
use super::values::{as_number, defined, fault, from_number, number, shown, text};
use crate::task::template::RESERVED_IN_ADDRESS;

/// What a pattern may compile to, and what that counts as.
const PATTERN_BYTES: usize = 256 << 10;
const PATTERN_WORK: usize = 1000;
const MAX_DECIMALS: u32 = 12;

#[derive(Default)]
pub struct Known {
    pub filters: Vec<&'static str>,
    pub tests: Vec<&'static str>,
}

pub fn add(environment: &mut Environment<'static>, budget: &Budget) -> Known {
    let mut known = Known { tests: vec!["eq", "equalto", "ne", "lt", "le", "gt", "ge", "in"], ..Known::default() };
    macro_rules! each {
        ($add:ident, $list:ident: $($name:literal => $function:expr,)+) => {$(
            environment.$add($name, $function);
            known.$list.push($name);
        )+};
    }
    let [joining, replacing, matching] = [(); 3].map(|()| budget.clone());
    each! { add_filter, filters:
        "default" => filters::default,
        "length" => filters::length,
        "count" => filters::length,
        "first" => filters::first,
        "last" => filters::last,
        "list" => filters::list,
        "reverse" => filters::reverse,
        "unique" => filters::unique,
        "items" => filters::items,
        "groupby" => filters::groupby,
        "map" => filters::map,
        "select" => filters::select,
        "reject" => filters::reject,
        "selectattr" => filters::selectattr,
        "rejectattr" => filters::rejectattr,
        "sort" => sort,
        "min" => |list: &Value, options: Kwargs| extreme(list, &options, Ordering::Less),
        "max" => |list: &Value, options: Kwargs| extreme(list, &options, Ordering::Greater),
        "sum" => sum,
        "join" => move |list: &Value, joint: Option<&str>| join(list, joint.unwrap_or_default(), &joining),

        "string" => text,
        "lower" => filters::lower,
        "upper" => filters::upper,
        "title" => filters::title,
        "capitalize" => filters::capitalize,
        "trim" => filters::trim,
        "split" => filters::split,
        "replace" => move |whole: &Value, old: &Value, new: &Value| replace(whole, old, new, &replacing),
        "match" => move |whole: &Value, pattern: &str| first_match(whole, pattern, &matching),
        "urlencode" => |part: &Value| text(part).map(|part| utf8_percent_encode(&part, RESERVED_IN_ADDRESS).to_string()),

        "number" => read_number,
        "float" => |value: &Value| from_number(Some(number(value)?)),
        "int" => |value: &Value| from_number(Some(number(value)?.trunc())),
        "abs" => |value: &Value| from_number(Some(number(value)?.abs())),
        "round" => |value: &Value, places: Option<u32>| from_number(Some(rounded(value, places.unwrap_or(0))?)),
        "fixed" => |value: &Value, places: u32| rounded(value, places).map(|number| format!("{number:.0$}", places as usize)),

        "add_days" => |day: &Value, days: i64| shifted(day, Span::new().try_days(days)),
        "add_months" => |day: &Value, months: i64| shifted(day, Span::new().try_months(months)),
        "days_until" => |day: &Value, later: &Value| Ok::<_, Error>((date(later)? - date(day)?).get_days()),
        "start_of_month" => |day: &Value| date(day).map(|day| day.first_of_month().to_string()),
        "end_of_month" => |day: &Value| date(day).map(|day| day.last_of_month().to_string()),
        "weekday" => |day: &Value| date(day).map(|day| day.weekday().to_monday_one_offset()),
        "format_date" => format_date,
    }
    each! { add_test, tests:
        "defined" => tests::is_defined,
        "undefined" => tests::is_undefined,
        "none" => |value: &Value| defined(value).map(Value::is_none),
        "number" => |value: &Value| defined(value).map(|value| as_number(value).is_some()),
        "string" => tests::is_string,
        "odd" => tests::is_odd,
        "even" => tests::is_even,
        "startingwith" => tests::is_startingwith,
        "endingwith" => tests::is_endingwith,
    }
    known
}

/// Each item, after the value that `attribute` names in it, or else itself.
fn keyed(list: &Value, options: &Kwargs) -> Result<Vec<(Value, Value)>, Error> {
    let attribute: Option<&str> = options.get("attribute")?;
    options.assert_all_used()?;
    let key = |item: &Value| attribute.map_or_else(|| Ok(item.clone()), |name| item.get_attr(name));
    defined(list)?.try_iter()?.map(|item| Ok((key(&item)?, item))).collect()
}

fn sort(list: &Value, options: Kwargs) -> Result<Value, Error> {
    let is_reversed = options.get::<Option<bool>>("reverse")?.unwrap_or(false);
    let mut items = keyed(list, &options)?;
    let are_numbers = items.iter().all(|(key, _)| as_number(key).is_some());
    if let Some((odd, _)) = items.iter().find(|(key, _)| !are_numbers && key.as_str().is_none()) {
        return Err(fault(format!("{} cannot be sorted with the others", shown(defined(odd)?))));
    }
    items.sort_by_cached_key(|(key, _)| (as_number(key).filter(|_| are_numbers), key.to_string().to_lowercase()));
    if is_reversed {
        items.reverse();
    }
    Ok(items.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into())
}

fn extreme(list: &Value, options: &Kwargs, wanted: Ordering) -> Result<Value, Error> {
    let mut items = keyed(list, options)?.into_iter();
    let first = items.next().ok_or_else(|| fault("an empty list has no `min` or `max`"))?;
    let best =
        items.try_fold(first, |best, next| compare(&next.0, &best.0).map(|is| if is == wanted { next } else { best }));
    best.map(|(_, item)| item)
}

fn sum(list: &Value, options: Kwargs) -> Result<Value, Error> {
    let numbers: Vec<_> = keyed(list, &options)?.iter().map(|(key, _)| number(key)).collect::<Result<_, _>>()?;
    from_number(numbers.into_iter().try_fold(Decimal::ZERO, Decimal::checked_add))
}

fn join(list: &Value, joint: &str, budget: &Budget) -> Result<String, Error> {
    let texts: Vec<_> = defined(list)?.try_iter()?.map(|item| text(&item)).collect::<Result<_, _>>()?;
    budget.spend(texts.len().saturating_mul(joint.len())).map(|()| texts.join(joint))
}

fn replace(whole: &Value, old: &Value, new: &Value, budget: &Budget) -> Result<String, Error> {
    let (whole, old, new) = (text(whole)?, text(old)?, text(new)?);
    budget.spend(whole.matches(&old).count().saturating_mul(new.len())).map(|()| whole.replace(&old, &new))
}

/// The pattern's first group, or all that it matched, or nothing.
fn first_match(whole: &Value, pattern: &str, budget: &Budget) -> Result<Value, Error> {
    let whole = text(whole)?;
    budget.spend(PATTERN_WORK + whole.len().saturating_mul(pattern.len()))?;
    let pattern = RegexBuilder::new(pattern).size_limit(PATTERN_BYTES).build();
    let found = pattern.map_err(|_| fault("the pattern of `match` is not valid, or is too large"))?.captures(&whole);
    Ok(found.and_then(|found| found.get(1).or(found.get(0))).map_or(Value::from(()), |part| part.as_str().into()))
}

fn read_number(value: &Value) -> Result<Value, Error> {
    let read = crate::text::read_alone(&text(value)?, "", crate::text::read_number);
    let read = read.map_err(|why| fault(why.clause(&shown(value), "number")))?;
    from_number(as_number(&read.into()))
}

/// Halves go away from zero, as on a bill.
fn rounded(value: &Value, places: u32) -> Result<Decimal, Error> {
    if places > MAX_DECIMALS {
        return Err(fault(format!("a number may have {MAX_DECIMALS} decimals at most")));
    }
    Ok(number(value)?.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero))
}

fn date(value: &Value) -> Result<Date, Error> {
    text(value)?.parse().map_err(|_| fault(format!("{} is no date such as 2027-03-14", shown(value))))
}

fn shifted(day: &Value, by: Result<Span, jiff::Error>) -> Result<String, Error> {
    let day = date(day)?;
    by.and_then(|by| day.checked_add(by)).map(|day| day.to_string()).map_err(|_| fault("the date is out of range"))
}

fn format_date(day: &Value, format: &str) -> Result<String, Error> {
    const MAX_FORMAT: usize = 100;
    if format.len() > MAX_FORMAT {
        return Err(fault("a format may take at most 100 bytes"));
    }
    let formatted = jiff::fmt::strtime::format(format, date(day)?);
    formatted.map_err(|_| fault("the format is not one of a date, such as %d/%m/%Y"))
}
