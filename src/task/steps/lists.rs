//! `pick` and `extract`.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::effect::{Effect, Reach};
use super::kind::{Kind, Parts};
use super::read::ValueKind;
use super::target::Target;
use super::validator::Validator;
use crate::task::decode::child;
use crate::task::wire;
use crate::task::wording::clause;

const MAX_PAGES: u32 = 200;
/// What a `filter` calls its row, for a field whose name is not one word.
pub const ALL_FIELDS: &str = "fields";
/// The most rows that one step reads.
pub const MAX_ROWS: usize = 10_000;

/// Opens one item of a list, or presses a control inside it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"from": "the products", "without": ["Sponsored"], "by": "lowest price", "press": "Add"})))]
pub struct Pick {
    /// The kind of item.
    pub from: String,
    /// Texts that the item must show.
    #[serde(default, with = "wire::labels", skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = wire::Labels)]
    pub having: Vec<String>,
    /// Texts that the item must not show.
    #[serde(default, with = "wire::labels", skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = wire::Labels)]
    pub without: Vec<String>,
    /// A condition in words, such as `rated 4 or more` or `under 500`.
    #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// `first` (the default), `last`, `lowest price`, `highest rating`, `earliest time`, `shortest duration`,
    /// their opposites, or other words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// A control inside the item, to press instead of opening it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub press: Option<Target>,
    /// The record that gets the item's text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
    /// The most loads to look through, from this one on. Without it a ranking takes the whole list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    /// The most items to look at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
}

impl Kind for Pick {
    type Payload = Self;

    fn describe(pick: &Self) -> String {
        let texts = |texts: &[String]| (!texts.is_empty()).then(|| texts.join(", "));
        let clauses = [
            clause("having", texts(&pick.having)),
            clause("without", texts(&pick.without)),
            clause("where", pick.filter.as_ref()),
            clause("by", pick.by.as_ref()),
            clause("and press", pick.press.as_ref()),
        ];
        format!("pick from {}{}", pick.from, clauses.concat())
    }

    fn parts(pick: &mut Self) -> Parts<'_> {
        let words = [&mut pick.from].into_iter().chain(&mut pick.having).chain(&mut pick.without);
        Parts::default().targets(&mut pick.press).texts(words).texts(&mut pick.filter).texts(&mut pick.by)
    }

    fn effect(pick: &Self) -> Effect<'_> {
        Effect::new(Reach::MayLeave).pressing(&pick.press)
    }

    fn records(pick: &Self) -> Vec<&str> {
        pick.into.as_deref().into_iter().collect()
    }

    fn validate(pick: &Self, at: &str, check: &mut Validator) {
        check.members(&child(at, "having"), pick.having.len(), 0);
        check.members(&child(at, "without"), pick.without.len(), 0);
        validate_extent(pick.pages, pick.limit, at, check);
    }
}

fn validate_extent(pages: Option<u32>, limit: Option<usize>, at: &str, check: &mut Validator) {
    check.faults.range(&child(at, "pages"), pages.unwrap_or(1), 1, MAX_PAGES);
    check.faults.range(&child(at, "limit"), limit.unwrap_or(1), 1, MAX_ROWS);
}

/// Records a list or table as rows with named columns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"what": "the books", "fields": {"title": "text", "price": "number"}, "into": "books"})))]
pub struct Extract {
    /// The list or table.
    pub what: Target,
    /// The columns, in order. A cell is null where an item lacks it. Without any, every column is taken as text.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, ValueKind>,
    /// The name of the record.
    pub into: String,
    /// The most loads to read, from this one on. Without it the whole list is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<u32>,
    /// The most rows to keep.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<usize>,
    /// An expression over a row's fields. Only the rows for which it holds are kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// The step fails with fewer rows than this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<usize>,
    /// Fields that no row may lack.
    #[serde(default, with = "wire::labels", skip_serializing_if = "Vec::is_empty")]
    #[schema(value_type = wire::Labels)]
    pub require: Vec<String>,
}

impl Kind for Extract {
    type Payload = Self;

    fn describe(extract: &Self) -> String {
        format!("extract {}", extract.what)
    }

    fn parts(extract: &mut Self) -> Parts<'_> {
        Parts::default().targets([&mut extract.what])
    }

    fn effect(_: &Self) -> Effect<'_> {
        // It follows the pager.
        Effect::new(Reach::MayLeave)
    }

    fn records(extract: &Self) -> Vec<&str> {
        vec![&extract.into]
    }

    fn validate(extract: &Self, at: &str, check: &mut Validator) {
        let fields = child(at, "fields");
        check.members(&fields, extract.fields.len(), 0);
        check.faults.require(extract.fields.keys().all(|name| !name.trim().is_empty()), &fields, "a name is blank");
        validate_extent(extract.pages, extract.limit, at, check);
        check.faults.range(&child(at, "min"), extract.min.unwrap_or(0), 0, extract.limit.unwrap_or(MAX_ROWS));
        if let Some(filter) = &extract.filter {
            // With no `fields`, only the page can say what the columns are called.
            let is_field =
                |name: &str| name == ALL_FIELDS || extract.fields.is_empty() || extract.fields.contains_key(name);
            check.expression(&child(at, "filter"), filter, is_field);
        }
        let require = child(at, "require");
        check.members(&require, extract.require.len(), 0);
        let is_field = |name: &String| extract.fields.is_empty() || extract.fields.contains_key(name);
        check.faults.require(extract.require.iter().all(is_field), &require, "must name only fields of this step");
    }
}
