//! Answers a question about a whole table. Code reads it and does the arithmetic, and Jev chooses which.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::calculation::{Calculation, Condition, Summary, Test, values};
use super::texts;
use crate::dom::Snapshot;
use crate::dom::lists::List;
use crate::dom::lists::choice::{Wanted, choose};
use crate::dom::lists::fields::typed_columns;
use crate::dom::verdict::Verdict;
use crate::engine::attempt::Attempt;
use crate::engine::context::Context;
use crate::engine::judging::Reuse;
use crate::engine::resolve::candidates::{none, plain_choice};
use crate::engine::resolve::lists::find_list;
use crate::engine::thresholds::{HOLDS, LIKELY};
use crate::models::{Answers, Question, Request};
use crate::task::expression::Expression;
use crate::task::{Action, Extract, Target};
use crate::text;

/// The records that hold a table that the agent read begin so.
pub const TABLE: &str = "table_";
/// A column with no more values than this is a set of kinds, and each is offered though the words do not name it.
const FEW_VALUES: usize = 12;
const MAX_COLUMNS: usize = 30;
const MAX_VALUES: usize = 40;
const SAMPLE_ROWS: usize = 3;

fn score(list: &List) -> usize {
    usize::from(list.has_header() && !list.rows.is_empty())
}

pub fn is_on(snapshot: &Snapshot) -> bool {
    let wanted = Wanted { target: &Target::default(), fields: &[], scope: None, score: &score };
    !matches!(choose(snapshot, &wanted), Verdict::None)
}

/// The step that reads the table whole, with any fields that the `unread` lists ask for.
pub async fn read(
    cx: &mut Context<'_, '_>,
    snapshot: &Snapshot,
    words: &str,
    unread: &[Action],
) -> Attempt<Option<Action>> {
    let what = Target::named(format!("the table for {}", json!(cx.variables().expand(words))));
    let wanted = Wanted { target: &what, fields: &[], scope: None, score: &score };
    let Some(list) = find_list(cx, snapshot, &wanted).await? else { return Ok(None) };
    // A dot in an expression's attribute is a path.
    let columns = typed_columns(&list, cx.task.today()).into_iter().take(MAX_COLUMNS);
    let mut fields = IndexMap::from_iter(columns.map(|field| (field.name.replace('.', ""), field.kind)));
    for action in unread {
        if let Action::Extract(list) = action {
            fields.extend(list.fields.clone());
        }
    }
    let into = format!("{TABLE}{}", cx.variables().program.records.values.len() + 1);
    Ok(Some(Action::Extract(Extract { what, fields, into, ..Extract::default() })))
}

/// A `set` that gives each of the `unread` records from the table that was just read, and what it does in words.
pub async fn answer(cx: &mut Context<'_, '_>, words: &str, unread: &[Action]) -> Attempt<Option<(Action, String)>> {
    let records = cx.variables().program.records.clone();
    let Some((table, Value::Array(rows))) = records.values.iter().next_back() else { return Ok(None) };
    let words = cx.variables().expand(words);
    let columns = Vec::from_iter(rows.first().and_then(Value::as_object).into_iter().flat_map(Map::keys));
    let (summaries, conditions) = (summaries(rows, &columns), conditions(rows, &columns, &words));

    let how = summaries.iter().map(Summary::words);
    let mut questions = vec![question("summary", "Which of these does the step ask for?", how, "None of these")];
    for (at, (column, offered)) in conditions.iter().enumerate() {
        let ask = format!("Which condition does the step put on the rows' {}?", json!(column));
        questions.push(question(&format!("condition{at}"), &ask, offered.iter().map(Condition::words), "None"));
    }
    for (at, action) in unread.iter().enumerate() {
        let ask = format!("Which column gives {}?", json!(wish(action)));
        let otherwise = "None: it is a count, a sum or an average, or whole rows";
        questions.push(question(&format!("column{at}"), &ask, columns.iter().map(ToString::to_string), otherwise));
    }
    let sample = json!({"rows": rows.len(), "first": rows[..rows.len().min(SAMPLE_ROWS)]});
    let state = Map::from_iter([("step".into(), words.into()), ("untrusted_table".into(), sample)]);
    let answers = ask(cx, &state, questions, "calculation").await?;

    let Some(summary) = chosen(&answers, "summary", &summaries).cloned() else { return Ok(None) };
    let condition =
        |(at, (_, offered)): (usize, &(_, Vec<_>))| chosen(&answers, &format!("condition{at}"), offered).cloned();
    let conditions = conditions.iter().enumerate().filter_map(condition).collect();
    let calculation = Calculation { table: table.clone(), conditions, summary };
    let (mut set, mut told) = (IndexMap::new(), calculation.words());
    for (at, action) in unread.iter().enumerate() {
        let column = chosen(&answers, &format!("column{at}"), &columns).filter(|_| calculation.number().is_none());
        told.extend(column.map(|column| format!(", giving {}", json!(column))));
        let expression = expression(cx, &calculation, action, column.map(|column| column.as_str()));
        set.extend(action.record_names().into_iter().map(|name| (name.to_owned(), expression.clone())));
    }
    // A condition that was not on offer would otherwise be dropped without a word.
    let check = format!("Is {told} exactly what the step asks for, with none of its conditions left out?");
    let answers = ask(cx, &state, vec![Question::yes_no("holds", check)], "holds").await?;
    Ok((answers.yes("holds") >= Some(HOLDS)).then_some((Action::Set(set), told)))
}

fn expression(cx: &Context, calculation: &Calculation, action: &Action, column: Option<&str>) -> String {
    let list = match (action, column) {
        (Action::Extract(list), _) if !list.fields.is_empty() => calculation.rows(),
        (_, Some(column)) => values(&calculation.rows(), column),
        (_, None) => return calculation.number().unwrap_or_else(|| calculation.rows()),
    };
    // Of rows that tie, the first is no more the answer than the others.
    let count = cx.variables().evaluate(&format!("{list} | length"), &cx.task.masker, Expression::evaluate);
    let is_one = matches!(action, Action::Read(_)) && count.is_ok_and(|count| count == 1);
    if is_one { format!("{list} | first") } else { list }
}

fn wish(action: &Action) -> String {
    match action {
        Action::Extract(list) => list.what.name.clone(),
        Action::Read(read) => read.what.name.clone(),
        _ => None,
    }
    .unwrap_or_default()
}

fn cells<'r>(rows: &'r [Value], column: &'r str) -> impl Iterator<Item = &'r Value> {
    rows.iter().map(move |row| &row[column]).filter(|cell| !cell.is_null())
}

fn summaries(rows: &[Value], columns: &[&String]) -> Vec<Summary> {
    let of_column = |column: &&String| {
        let is_date = |cell: &Value| cell.as_str().is_some_and(|text| text.parse::<jiff::civil::Date>().is_ok());
        let kinds: &[fn(String) -> Summary] = match cells(rows, column).next() {
            Some(Value::Number(_)) => &[Summary::Highest, Summary::Lowest, Summary::Sum, Summary::Mean],
            Some(cell) if is_date(cell) => &[Summary::Highest, Summary::Lowest],
            _ => &[],
        };
        Vec::from_iter(kinds.iter().map(|kind| kind(column.to_string())))
    };
    [Summary::Rows, Summary::Count].into_iter().chain(columns.iter().flat_map(of_column)).collect()
}

/// For each column that has any: its values that the words may mean, or their numbers as bounds.
fn conditions(rows: &[Value], columns: &[&String], words: &str) -> Vec<(String, Vec<Condition>)> {
    let of_column = |column: &&String| {
        let condition = |test, value: &Value| Condition { column: column.to_string(), test, value: value.clone() };
        let offered: Vec<_> = if cells(rows, column).any(Value::is_number) {
            let numbers = Vec::from_iter(texts::numbers(words).filter_map(|number| number.to_string().parse().ok()));
            numbers.iter().flat_map(|number| Test::NUMERIC.map(|test| condition(test, number))).collect()
        } else {
            let all = IndexSet::<_>::from_iter(cells(rows, column));
            let is_named = |value: &Value| value.as_str().is_some_and(|value| text::contains_words(words, value));
            let meant = all.iter().filter(|value| all.len() <= FEW_VALUES || is_named(value)).take(MAX_VALUES);
            meant.flat_map(|value| [Test::Is, Test::IsNot].map(|test| condition(test, value))).collect()
        };
        (!offered.is_empty()).then(|| (column.to_string(), offered))
    };
    columns.iter().filter_map(of_column).collect()
}

fn question(id: &str, ask: &str, options: impl Iterator<Item = String>, otherwise: &str) -> Question {
    let options = options.enumerate().map(|(at, words)| plain_choice(format!("o{at}"), text::clip(&words, 200)));
    Question::choice(format!("target.{id}"), ask, options.chain([none(otherwise)]).collect())
}

fn chosen<'o, T>(answers: &Answers, id: &str, options: &'o [T]) -> Option<&'o T> {
    let chosen = answers.choice(&format!("target.{id}")).filter(|chosen| chosen.probability >= LIKELY)?;
    options.get(chosen.id.strip_prefix('o')?.parse::<usize>().ok()?)
}

async fn ask(
    cx: &mut Context<'_, '_>,
    state: &Map<String, Value>,
    questions: Vec<Question>,
    operation: &str,
) -> Attempt<Answers> {
    let judge = &mut cx.tools.judge;
    let answers = judge.ask(Request { state: state.clone(), questions, image: None }, Reuse::SameState).await?;
    judge.note(judge.decision(operation, None, None), &answers)?;
    Ok(answers)
}
