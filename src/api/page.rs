//! The one envelope of every list.

use serde::{Deserialize, Serialize};
use utoipa::openapi::path::{Parameter, ParameterIn};
use utoipa::openapi::{ObjectBuilder, Type};
use utoipa::{IntoParams, ToSchema};

use super::problem::{Problem, Result};

const DEFAULT_LIMIT: u16 = 50;
const MAX_LIMIT: u16 = 1000;

/// One page of a list.
#[derive(Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `after` to get the next page. Null on the last.
    pub next: Option<String>,
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    /// The `next` of the page before.
    #[param(nullable = false)]
    pub after: Option<String>,
    /// The most items on the page.
    #[param(minimum = 1, maximum = 1000, default = 50, nullable = false)]
    pub limit: Option<u16>,
}

/// Describes `Paging` for a list whose cursor is a number.
pub struct NumberedPaging;

impl IntoParams for NumberedPaging {
    fn into_params(place: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let mut parameters = Paging::into_params(place);
        for after in parameters.iter_mut().filter(|parameter| parameter.name == "after") {
            after.schema = Some(ObjectBuilder::new().schema_type(Type::String).pattern(Some("^[0-9]{0,9}$")).into());
        }
        parameters
    }
}

impl Paging {
    pub(super) fn after(&self) -> Option<&str> {
        self.after.as_deref().filter(|after| !after.is_empty())
    }

    /// For a list whose cursor is a number.
    pub(super) fn after_number(&self) -> Result<Option<i32>> {
        let number = |after: &str| after.parse().ok().filter(|number| *number >= 0);
        self.after()
            .map(|after| number(after).ok_or_else(|| Problem::bad_parameter("`after` must be the `next` of a page.")))
            .transpose()
    }

    /// How many items to fetch: one more than fits, which shows whether there is another page.
    pub(super) fn fetch(&self) -> Result<i64> {
        match self.limit.unwrap_or(DEFAULT_LIMIT) {
            limit @ 1..=MAX_LIMIT => Ok(i64::from(limit) + 1),
            _ => Err(Problem::bad_parameter(format!("`limit` must be from 1 to {MAX_LIMIT}."))),
        }
    }

    pub(super) fn page<T>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> String) -> Page<T> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT).into();
        let more = items.len() > limit;
        items.truncate(limit);
        Page { next: items.last().filter(|_| more).map(cursor), items }
    }
}
