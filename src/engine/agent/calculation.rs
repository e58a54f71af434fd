//! A calculation over a table's rows, as expressions and in words.

use serde_json::{Value, json};

/// Something that a row must meet.
#[derive(Clone)]
pub struct Condition {
    pub column: String,
    pub test: Test,
    pub value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Test {
    Is,
    IsNot,
    Over,
    AtLeast,
    Under,
    AtMost,
}

/// What is made of the rows that meet the conditions.
#[derive(Clone, PartialEq)]
pub enum Summary {
    Rows,
    Count,
    Sum(String),
    Mean(String),
    Highest(String),
    Lowest(String),
}

pub struct Calculation {
    /// The record that holds the table.
    pub table: String,
    pub conditions: Vec<Condition>,
    pub summary: Summary,
}

impl Test {
    pub const NUMERIC: [Self; 5] = [Self::Over, Self::AtLeast, Self::Under, Self::AtMost, Self::Is];

    /// Its words, and its filter and test in an expression.
    fn forms(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Is => ("is", "selectattr", "eq"),
            Self::IsNot => ("is not", "rejectattr", "eq"),
            Self::Over => ("is over", "selectattr", "gt"),
            Self::AtLeast => ("is at least", "selectattr", "ge"),
            Self::Under => ("is under", "selectattr", "lt"),
            Self::AtMost => ("is at most", "selectattr", "le"),
        }
    }
}

impl Condition {
    pub fn words(&self) -> String {
        format!("{} {} {}", json!(self.column), self.test.forms().0, self.value)
    }

    /// Names and values are a page's, so they go in only as JSON literals.
    fn filter(&self) -> String {
        let (_, filter, test) = self.test.forms();
        let rows = if self.test == Test::IsNot { String::new() } else { not_blank(&self.column) };
        format!("{rows} | {filter}({}, '{test}', {})", json!(self.column), self.value)
    }
}

impl Summary {
    pub fn words(&self) -> String {
        match self {
            Self::Rows => "the row or rows".into(),
            Self::Count => "the number of rows".into(),
            Self::Sum(column) => format!("the sum of {} over the rows", json!(column)),
            Self::Mean(column) => format!("the average of {} over the rows", json!(column)),
            Self::Highest(column) => format!("the row with the highest {} among the rows", json!(column)),
            Self::Lowest(column) => format!("the row with the lowest {} among the rows", json!(column)),
        }
    }
}

impl Calculation {
    pub fn words(&self) -> String {
        let conditions = Vec::from_iter(self.conditions.iter().map(Condition::words));
        let of =
            if conditions.is_empty() { "of the table".into() } else { format!("where {}", conditions.join(" and ")) };
        format!("{} {of}", self.summary.words())
    }

    /// The rows that meet the conditions. Of a ranking, all that share the first place.
    pub fn rows(&self) -> String {
        let meeting = self.table.clone() + &String::from_iter(self.conditions.iter().map(Condition::filter));
        let first = |column: &str, extreme: &str| {
            let rows = meeting.clone() + &not_blank(column);
            format!("{rows} | selectattr({}, 'eq', {} | {extreme}) | list", json!(column), values(&rows, column))
        };
        match &self.summary {
            Summary::Highest(column) => first(column, "max"),
            Summary::Lowest(column) => first(column, "min"),
            _ => format!("{meeting} | list"),
        }
    }

    /// The number that it comes to, unless it gives rows.
    pub fn number(&self) -> Option<String> {
        let filled = |column: &str| values(&(self.rows() + &not_blank(column)), column);
        match &self.summary {
            Summary::Count => Some(format!("{} | length", self.rows())),
            Summary::Sum(column) => Some(format!("{} | sum", filled(column))),
            Summary::Mean(column) => Some(format!("({0} | sum) / ({0} | length)", filled(column))),
            Summary::Rows | Summary::Highest(_) | Summary::Lowest(_) => None,
        }
    }
}

/// One column of some rows.
pub fn values(rows: &str, column: &str) -> String {
    format!("{rows} | map(attribute={}) | list", json!(column))
}

fn not_blank(column: &str) -> String {
    format!(" | rejectattr({}, 'none')", json!(column))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::expression::{Expression, Scope};

    fn result(conditions: &[(&str, Test, Value)], summary: Summary) -> Value {
        let condition = |(column, test, value): &(&str, Test, Value)| Condition {
            column: (*column).into(),
            test: *test,
            value: value.clone(),
        };
        let calculation =
            Calculation { table: "t".into(), conditions: conditions.iter().map(condition).collect(), summary };
        let mut scope = Scope::default();
        let table = json!([
            {"Id": "a", "Pay's \"state\"": "Open') | list", "Net sum": 0.1},
            {"Id": "b", "Pay's \"state\"": "Paid", "Net sum": 0.2},
            {"Id": "c", "Pay's \"state\"": null, "Net sum": null},
            {"Id": "d", "Pay's \"state\"": "Paid", "Net sum": 0.2},
        ]);
        scope.set("t", &table);
        let expression = calculation.number().unwrap_or_else(|| values(&calculation.rows(), "Id"));
        Expression::parse(&expression).unwrap().evaluate(&scope).unwrap()
    }

    #[test]
    fn blanks_meet_no_condition_and_a_pages_text_stays_text() {
        let (state, sum) = ("Pay's \"state\"", || "Net sum".to_owned());
        assert_eq!(result(&[(state, Test::Is, json!("Open') | list"))], Summary::Rows), json!(["a"]));
        assert_eq!(result(&[(state, Test::IsNot, json!("Paid"))], Summary::Rows), json!(["a", "c"]));
        assert_eq!(result(&[("Net sum", Test::Under, json!(1))], Summary::Count), json!(3));
        assert_eq!(result(&[], Summary::Sum(sum())), json!(0.5));
        assert_eq!(result(&[(state, Test::Is, json!("Paid"))], Summary::Mean(sum())), json!(0.2));
        assert_eq!(result(&[], Summary::Highest(sum())), json!(["b", "d"]));
        assert_eq!(result(&[], Summary::Lowest(sum())), json!(["a"]));
    }
}
