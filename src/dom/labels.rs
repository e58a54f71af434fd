//! Finds the value that a label stands for: beside it, after it, or in the column under it.

use super::lines::{Line, lines_of};
use super::role::Role;
use super::snapshot::Node;
use super::tables::{cells_of, names_columns};
use super::values::Shown;
use crate::text::{self, Fit};

const MAX_LABEL_BYTES: usize = 200;

/// How plainly the words label the value, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelMatch {
    /// They are somewhere in its line.
    Sentence,
    /// They are part of its label.
    PartOfLabel,
    /// They come after it, as in "12 visitors", or head a section.
    Loose,
    Label,
}

/// One place where the words occur, and what may be their value there, likeliest first.
pub struct Labelled<'a> {
    pub strength: LabelMatch,
    pub values: Vec<Shown<'a>>,
}

pub fn labelled<'a>(scope: Node<'a>, words: &str) -> Vec<Labelled<'a>> {
    let lines: Vec<_> = lines_of(scope).collect();
    let mentions = (0..lines.len()).filter(|at| text::contains_words(lines[*at].text, words));
    mentions.flat_map(|at| in_line(&lines, at, words)).collect()
}

/// A stretch of a line, without what is struck through.
fn part<'a>(line: &Line<'a>, range: std::ops::Range<usize>) -> Option<Shown<'a>> {
    let inside: Vec<_> =
        line.pieces().filter(|(_, piece)| piece.end > range.start && piece.start < range.end).collect();
    let mut text = line.text[range.clone()].to_owned();
    for (_, piece) in inside.iter().rev().filter(|(holder, _)| holder.struck) {
        text.replace_range(piece.start.max(range.start) - range.start..piece.end.min(range.end) - range.start, "");
    }
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ":：=·|".contains(c)).trim_end();
    let text = ["- ", "– ", "— "].iter().find_map(|dash| text.strip_prefix(dash)).unwrap_or(text);
    let last = inside.last()?.0;
    let node = inside
        .iter()
        .find(|(_, piece)| piece.start >= range.start)
        .map_or(last, |(holder, _)| *holder)
        .lineage()
        .find(|outer| outer.contains(last))?;
    (!text.is_empty()).then(|| Shown { node, text: text.into() })
}

fn in_line<'a>(lines: &[Line<'a>], at: usize, words: &str) -> Vec<Labelled<'a>> {
    let line = &lines[at];
    let (text, end) = (line.text, line.text.len());
    let is_label = |label: &str| {
        // A few words in brackets may be the value, and more are a note on the label.
        let noted = label.trim_end().strip_suffix(')').and_then(|label| label.split_once('('));
        let bare = noted.filter(|(_, note)| note.split_whitespace().count() >= 3).map(|(bare, _)| bare);
        label.len() <= MAX_LABEL_BYTES
            && bare.into_iter().chain([label]).any(|label| text::fit(words, label) > Some(Fit::Part))
    };
    let one = |strength, value: Option<Shown<'a>>| value.map(|value| vec![Labelled { strength, values: vec![value] }]);
    let is_heading = line.node().lineage().take(3).any(|node| node.role == Role::Heading);
    if is_label(text) {
        return after_line(lines, at, if is_heading { LabelMatch::Loose } else { LabelMatch::Label });
    }
    // A line can hold several pairs, each label ending where a node or a colon does.
    let colons = text
        .match_indices([':', '：'])
        .map(|(at, colon)| at + colon.len())
        .filter(|at| !text[*at..].starts_with(|c: char| c.is_ascii_digit() || c == '/'));
    let separators: Vec<_> = text
        .match_indices(['·', '|', '•'])
        .filter(|(at, _)| text[..*at].ends_with(' '))
        .map(|(at, mark)| (at, at + mark.len()))
        .take(20)
        .collect();
    let mut cuts: Vec<_> = line.pieces().map(|(_, piece)| piece.end).chain(colons).take(40).collect();
    cuts.sort_unstable();
    let segment = |cut: usize| {
        (
            separators.iter().rfind(|(_, after)| *after <= cut).map_or(0, |(_, after)| *after),
            separators.iter().find(|(at, _)| *at >= cut).map_or(end, |(at, _)| *at),
        )
    };
    let leading = cuts
        .iter()
        .filter(|cut| is_label(&text[segment(**cut).0..**cut]))
        .find_map(|cut| part(line, *cut..segment(*cut).1));
    let spaces = || text.match_indices(' ').map(|(at, _)| at).take(40);
    let is_bare = |value: &Shown| {
        !value.text.starts_with(char::is_lowercase)
            && value
                .text
                .split_whitespace()
                .next()
                .is_some_and(|word| word.contains(char::is_numeric) || !word.contains(char::is_lowercase))
    };
    let spaced = || {
        spaces()
            .filter(|cut| is_label(&text[segment(*cut).0..*cut]))
            .find_map(|cut| part(line, cut..segment(cut).1))
            .filter(is_bare)
    };
    let trailing = || {
        cuts.iter()
            .copied()
            .chain(spaces())
            .filter(|cut| is_label(&text[*cut..segment(*cut).1]))
            .find_map(|cut| part(line, segment(cut).0..cut))
            .filter(|value| value.text.contains(char::is_numeric))
    };
    let longer =
        || cuts.iter().find(|cut| **cut <= MAX_LABEL_BYTES && text::contains_words(&text[..**cut], words)).copied();
    let found = one(LabelMatch::Label, leading.or_else(spaced)).or_else(|| one(LabelMatch::Loose, trailing()));
    found.unwrap_or_else(|| match longer().map(|cut| part(line, cut..end)) {
        Some(Some(rest)) => vec![Labelled { strength: LabelMatch::PartOfLabel, values: vec![set_off(line, rest)] }],
        Some(None)
            if !text.contains(char::is_numeric)
                && text.split_whitespace().count() <= words.split_whitespace().count() + 3 =>
        {
            after_line(lines, at, LabelMatch::PartOfLabel)
        }
        _ => {
            let rest =
                spaces().find(|cut| text::contains_words(&text[..*cut], words)).and_then(|cut| part(line, cut..end));
            let rest = rest.map(|rest| {
                let stated = rest.text.trim_start_matches("is ").trim_end_matches('.');
                set_off(line, Shown { text: stated.into(), ..rest })
            });
            vec![Labelled {
                strength: LabelMatch::Sentence,
                values: rest.into_iter().chain(part(line, 0..end)).collect(),
            }]
        }
    })
}

/// Where a sentence sets something off, in bold or otherwise, and then ends, that alone is the value.
fn set_off<'a>(line: &Line<'a>, rest: Shown<'a>) -> Shown<'a> {
    let pieces = line.pieces().filter(|(holder, _)| *holder != line.holder());
    let goes_on_in_prose = |after: &str| {
        after.starts_with(['.', ',', '!', ' ']) && !after.trim_start_matches(['.', ',']).starts_with(char::is_numeric)
    };
    let mut pieces = pieces.map(|(_, piece)| &line.text[piece]);
    match pieces.find(|piece| rest.text.strip_prefix(piece).is_some_and(goes_on_in_prose)) {
        Some(piece) => Shown { text: piece.into(), ..rest },
        None => rest,
    }
}

/// The label has a line to itself.
fn after_line<'a>(lines: &[Line<'a>], at: usize, strength: LabelMatch) -> Vec<Labelled<'a>> {
    let holder = lines[at].holder();
    let label = holder.lineage().take_while(|outer| outer.text() == lines[at].text.trim()).last();
    if let Some(cell) = holder.lineage().take(4).find(|outer| outer.parent().is_some_and(|row| row.role == Role::Row)) {
        let cells = under(cell).unwrap_or_else(|| cell.next_sibling().into_iter().collect());
        return cells.into_iter().map(|cell| Labelled { strength, values: vec![Shown::of(cell)] }).collect();
    }
    let next = lines.get(at + 1).map_or(usize::MAX, |next| next.node().index);
    let mut following =
        holder.snapshot.nodes().skip(lines[at].node().index).take_while(|node| node.index < next).take(20);
    if following.any(|node| node.control().is_some_and(|control| control.field.is_some())) {
        // It is that field's label, and the lines around it are other things.
        return Vec::new();
    }
    let whole = |at: usize| lines.get(at).and_then(|line| part(line, 0..line.text.len()));
    let beside = label.and_then(Node::next_sibling).filter(|next| {
        next.text().lines().count() <= 6
            && (next.tag == "dd" || strength == LabelMatch::Label && next.next_sibling().is_none())
    });
    let (below, above) = (beside.map(Shown::of).or_else(|| whole(at + 1)), at.checked_sub(1).and_then(whole));
    // A figure often stands above its caption, and then the two share a box that the next line is not in.
    let distance = |value: &Shown| holder.lineage().position(|outer| outer.contains(value.node));
    let mut values: Vec<_> = below.into_iter().chain(above).collect();
    values.sort_by_key(distance);
    let nearest = values.first().and_then(distance);
    values.retain(|value| distance(value) == nearest);
    values.truncate(1);
    vec![Labelled { strength, values }]
}

/// The cells of the column that this cell names, if it is in a row of column names.
fn under(cell: Node) -> Option<Vec<Node>> {
    let header = cell.parent().filter(|row| names_columns(*row))?;
    let column = cells_of(header).position(|other| other == cell)?;
    let table =
        header.ancestors().take(4).find(|outer| matches!(outer.role, Role::Table | Role::Grid | Role::TreeGrid))?;
    let rows = table.subtree().filter(|row| row.role == Role::Row && row.index > header.index && !names_columns(*row));
    Some(rows.filter_map(|row| cells_of(row).nth(column)).collect())
}
