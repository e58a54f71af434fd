//! Finds the value that a label stands for: after it in its line, or in the place that the layout gives it.

use std::ops::Range;

use super::lines::{Line, lines_of};
use super::pairs::values_beside;
use super::role::Role;
use super::snapshot::Node;
use super::values::Shown;
use crate::task::ValueKind;
use crate::text::{self, Label, LabelFit};

/// A bound on the places in one line where a label may start or end.
const MOST_CUTS: usize = 40;
/// A longer line is a paragraph, not a message.
const LONGEST_MESSAGE: usize = 400;
/// Words in the class of a box that holds a message.
const MESSAGE_CLASSES: [&str; 7] = ["error", "alert", "flash", "notice", "toast", "warning", "success"];

/// How plainly the words label the value, least first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LabelMatch {
    /// They are part of a message, which is the value.
    Message,
    /// A sentence states it: "Your reference is QX7".
    Sentence,
    /// They come after it, as in "12 visitors", or head it as a section.
    Loose,
    /// Its label differs from them only in what changes nothing.
    Alike,
    Label,
}

impl From<LabelFit> for LabelMatch {
    fn from(fit: LabelFit) -> Self {
        match fit {
            LabelFit::LeftToPay => Self::Loose,
            LabelFit::Alike => Self::Alike,
            LabelFit::Same => Self::Label,
        }
    }
}

/// What may be the value. Its text is empty where the label's place is blank.
pub struct Labelled<'a> {
    pub strength: LabelMatch,
    pub value: Shown<'a>,
}

/// Every value that the words may label, in page order. One label gives two if its layout has two readings.
pub fn labelled<'a>(scope: Node<'a>, words: &str, kind: ValueKind) -> Vec<Labelled<'a>> {
    let (label, lines) = (Label::new(words, kind == ValueKind::Date), lines_of(scope).collect::<Vec<_>>());
    let is_part_paid = std::cell::LazyCell::new(|| text::says_part_is_paid(scope.text()));
    let fits = |text: &str| label.fits(text).filter(|fit| *fit > LabelFit::LeftToPay || !*is_part_paid);
    let in_line = |at: usize| {
        let line = &lines[at];
        let one = |strength, value| vec![Labelled { strength, value }];
        if let Some((fit, values)) = in_brackets(line, &fits) {
            return values.into_iter().map(|value| Labelled { strength: fit.into(), value }).collect();
        }
        let fit = fits(line.text).filter(|_| !has_value(line, &fits));
        if kind == ValueKind::Text && fit.is_some() && is_message(line, announces) {
            return one(LabelMatch::Sentence, line.shown(0..line.text.len()));
        }
        if let Some(fit) = fit {
            let is_heading = line.node().lineage().take(3).any(|node| node.role == Role::Heading);
            let strength = if is_heading { LabelMatch::Loose } else { fit.into() };
            return values_beside(&lines, at, kind).into_iter().map(|value| Labelled { strength, value }).collect();
        }
        if let Some((fit, value)) = in_pair(line, &fits, kind) {
            return one(fit.into(), value);
        }
        in_prose(line, &label, kind).map_or(Vec::new(), |(strength, value)| one(strength, value))
    };
    (0..lines.len()).filter(|at| label.may_be_in(lines[*at].text)).flat_map(in_line).collect()
}

/// Those that are labelled most plainly. A blank is an answer, and so is a plain label's value that cannot be read:
/// neither makes way for a looser match.
pub fn strongest<'a>(mut found: Vec<Labelled<'a>>, is_readable: impl Fn(&Shown) -> bool) -> Vec<Labelled<'a>> {
    let answers = |found: &Labelled| found.value.text.is_empty() || is_readable(&found.value);
    found.retain(|found| found.strength >= LabelMatch::Alike || !found.value.text.is_empty() && answers(found));
    let best = found.iter().map(|found| found.strength).max();
    found.retain(|found| Some(found.strength) == best);
    if found.iter().any(answers) {
        found.retain(answers);
    }
    found
}

type Fits<'f> = &'f dyn Fn(&str) -> Option<LabelFit>;

/// Whether a line that reads as a label is a label and its value: "Paid: No" is not the number of anything.
fn has_value(line: &Line, fits: Fits) -> bool {
    let text = line.text;
    let is_value = |cut: &usize| {
        let rest = text[*cut..].trim();
        text::starts_with_figure(rest)
            || rest.contains(char::is_alphanumeric) && !rest.starts_with('(') && !rest.ends_with([':', '：'])
    };
    let answers = line.pieces().map(|(_, piece)| piece.end).filter(|end| text[*end..].trim() == "No");
    colons(text).filter(is_value).chain(answers).take(MOST_CUTS).any(|cut| fits(&text[..cut]).is_some())
}

/// "Comments (3)". Outside a link or a heading, a sum in brackets may also be a loss.
fn in_brackets<'a>(line: &Line<'a>, fits: Fits) -> Option<(LabelFit, Vec<Shown<'a>>)> {
    let (label, figure) = line.text.strip_suffix(')')?.rsplit_once('(')?;
    let is_figure = figure.contains(char::is_numeric) && !figure.contains(char::is_lowercase) && !figure.ends_with('%');
    let is_year = figure.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let fit =
        fits(label).filter(|_| is_figure && !is_year && !label.contains([':', '：']) && !figure.ends_with("000"))?;
    let is_title = line.node().lineage().take(3).any(|node| node.control.is_some() || node.role == Role::Heading);
    let may_be_loss = !is_title && figure.contains(|mark: char| !mark.is_numeric());
    let (open, end) = (label.len(), line.text.len());
    Some((fit, [line.shown(open + 1..end - 1)].into_iter().chain(may_be_loss.then(|| line.shown(open..end))).collect()))
}

/// Where each colon that may end a label ends. Those of "10:30" and "https://" do not.
fn colons(text: &str) -> impl Iterator<Item = usize> {
    let is_time = |at: usize| text[..at].ends_with(char::is_numeric) && text[at + 1..].starts_with(char::is_numeric);
    text.match_indices([':', '：'])
        .filter(move |(at, colon)| *colon != ":" || !is_time(*at) && !text[at + 1..].starts_with('/'))
        .map(|(at, colon)| at + colon.len())
}

/// A line's stretches that each hold one label and its value at most.
fn pairs(line: &Line) -> Vec<Range<usize>> {
    let text = line.text;
    let marks = text.match_indices(['·', '|', '•']).filter(|(at, _)| text[..*at].ends_with(' '));
    let mut gaps: Vec<_> = marks.map(|(at, mark)| at..at + mark.len()).take(MOST_CUTS).collect();
    // Each label after the first starts with an element of its own, or after a comma.
    let ends: Vec<_> = colons(text).take(MOST_CUTS).collect();
    for pair in ends.windows(2) {
        let between = pair[0]..pair[1];
        if gaps.iter().any(|gap| between.contains(&gap.start)) {
            continue;
        }
        let comma = [", ", "; ", ". "].iter().filter_map(|mark| text[between.clone()].rfind(mark)).max();
        let is_label = |piece: &Range<usize>| {
            between.contains(&piece.start) && text[piece.start..pair[1]].contains(char::is_alphabetic)
        };
        let piece = line.pieces().map(|(_, piece)| piece).filter(is_label).last();
        let by_comma = comma.map(|at| pair[0] + at..pair[0] + at + 1);
        let by_piece =
            piece.filter(|piece| piece.end <= pair[1] || by_comma.is_none()).map(|piece| piece.start..piece.start);
        // A value that is one element is whole, whatever colons it holds.
        let is_whole = line.pieces().any(|(holder, piece)| {
            holder != line.holder()
                && text[pair[0]..].trim_start().starts_with(&text[piece.clone()])
                && piece.start >= pair[0]
                && piece.end > pair[1]
        });
        gaps.extend(by_piece.into_iter().chain(by_comma).max_by_key(|gap| gap.end).filter(|_| !is_whole));
    }
    gaps.extend(after_controls(line).take(MOST_CUTS).map(|at| at..at));
    // A dash between two pairs is not the first one's minus.
    for gap in &mut gaps {
        let before = text[..gap.start].trim_end();
        gap.start =
            [" -", " –", " —", " /"].iter().find_map(|dash| before.strip_suffix(dash)).map_or(gap.start, str::len);
    }
    gaps.sort_by_key(|gap| gap.start);
    let starts = std::iter::once(0).chain(gaps.iter().map(|gap| gap.end));
    starts.zip(gaps.iter().map(|gap| gap.start).chain([text.len()])).map(|(start, end)| start..end.max(start)).collect()
}

/// Where a label starts that follows a button, or another label with its field.
fn after_controls<'l>(line: &'l Line) -> impl Iterator<Item = usize> + 'l {
    line.pieces().zip(line.pieces().skip(1)).filter_map(|((before, _), (holder, piece))| {
        let follows_button = before.shown_role() == Role::Button && colons(&line.text[piece.clone()]).next().is_some();
        let follows_field =
            [before, holder].iter().all(|node| node.tag == "label") && before.controls().next().is_some();
        (before != holder && (follows_button || follows_field)).then_some(piece.start)
    })
}

/// A label and its value in one line, parted by a colon, an element's edge or a space.
fn in_pair<'a>(line: &Line<'a>, fits: Fits, kind: ValueKind) -> Option<(LabelFit, Shown<'a>)> {
    let text = line.text;
    let in_stretch = |Range { start, end }: Range<usize>| {
        let colon = colons(&text[start..end]).next().map(|at| start + at);
        if let Some((cut, fit)) = colon.and_then(|cut| Some((cut, fits(&text[start..cut])?))) {
            return Some((fit, line.shown(cut..end)));
        }
        let edges = line.pieces().map(|(_, piece)| piece.end).filter(|cut| (start + 1..end).contains(cut));
        let spaces = text[start..end].match_indices([' ', '\t']).map(|(at, _)| start + at);
        let cuts = edges.map(|cut| (cut, true)).take(MOST_CUTS).chain(spaces.map(|cut| (cut, false)).take(MOST_CUTS));
        // With a colon still to come, the words so far are only the start of a label.
        let found = cuts.filter(|_| colon.is_none()).filter_map(|(cut, is_edge)| {
            // A sign belongs to the value.
            let fit = fits(&text[start..cut])
                .filter(|_| !text[..cut].ends_with(['-', '−', '–', '+', '(', '$', '£', '€', '¥', '₹']))?;
            let rest = text[cut..end].trim_start();
            let is_element = |from: usize| line.shown(from..end).node != line.holder();
            // A dash between the two is no minus, unless it is in the value's own element.
            let dash = ["- ", "– ", "— ", "= "]
                .iter()
                .find(|dash| rest.starts_with(**dash))
                .filter(|_| !is_element(end - rest.len()));
            let from = end - rest.len() + dash.map_or(0, |dash| dash.len());
            let mut value = line.shown(from..end);
            // In a link or a tab, brackets hold a count and not a loss.
            if value.node.lineage().take(3).any(|outer| outer.control.is_some())
                && let Some(count) = value
                    .text
                    .strip_prefix('(')
                    .and_then(|rest| rest.strip_suffix(')'))
                    .filter(|count| count.parse::<u32>().is_ok())
            {
                value.text = count.into();
            }
            let is_one_word = !value.text.contains(|mark: char| mark.is_whitespace() || mark.is_lowercase());
            let opens_with_date =
                || kind == ValueKind::Date && text::starts_with_date(&value.text, line.node().language());
            let is_set_off =
                is_edge && (is_element(from) || kind == ValueKind::Text && !value.text.starts_with(char::is_lowercase));
            let is_value = dash.is_some()
                || is_set_off
                || is_one_word
                || text::starts_with_figure(&value.text)
                || opens_with_date();
            (is_value && value.text.contains(char::is_alphanumeric)).then_some((fit, cut, value))
        });
        // In "Subtotal (3 items) $5" the longer label is the whole of it.
        found.max_by_key(|(_, cut, _)| *cut).map(|(fit, _, value)| (fit, value))
    };
    pairs(line).into_iter().find_map(in_stretch)
}

/// A value that a sentence states or counts, or else the sentence itself.
fn in_prose<'a>(line: &Line<'a>, label: &Label, kind: ValueKind) -> Option<(LabelMatch, Shown<'a>)> {
    let text = line.text;
    let counted = pairs(line).into_iter().find_map(|pair| {
        let figure = label.counted_in(&text[pair.clone()])?;
        Some(line.shown(pair.start + figure.start..pair.start + figure.end))
    });
    if let Some(figure) = counted {
        return Some((LabelMatch::Loose, figure));
    }
    let stated = label.stated_in(text).map(|start| {
        // What the sentence sets off, in bold or otherwise, is the value alone.
        let set_off = line.pieces().find(|(holder, piece)| piece.start == start && *holder != line.holder());
        let element =
            set_off.and_then(|(holder, _)| holder.lineage().find(|outer| outer.parent() == Some(line.holder())));
        let end = element.map(|element| start + element.text().len()).filter(|end| {
            text.get(*end..).is_some_and(|after| !after.trim_start_matches(['.', ',']).starts_with(char::is_numeric))
        });
        let stops = text[start..].match_indices(". ").map(|(at, _)| start + at);
        let stop = stops.filter(|at| text[at + 2..].starts_with(char::is_uppercase)).min();
        (end.is_some(), line.shown(start..end.or(stop).unwrap_or(text.trim_end_matches(['.', '!']).len().max(start))))
    });
    let is_told = kind == ValueKind::Text && text::contains_words(text, label.words);
    match stated {
        // "Name is missing" does not say that the name is "missing".
        Some((is_set_off, value)) if is_set_off || !is_told || !value.text.starts_with(char::is_lowercase) => {
            Some((LabelMatch::Sentence, value))
        }
        _ => (is_told
            && text.len() <= LONGEST_MESSAGE
            && (is_message(line, |node| announces(node) || node.has_class(&MESSAGE_CLASSES))
                || text::is_sentence(text) && colons(text).next().is_none()))
        .then(|| (LabelMatch::Message, line.shown(0..text.len()))),
    }
}

/// Whether the page marks a line as a message, or it is a whole sentence. A box with more lines may hold a label.
fn is_message(line: &Line, marks: impl Fn(Node) -> bool) -> bool {
    let holder = line.holder().lineage().take(4).find(|node| marks(*node));
    !line.text.ends_with([':', '：', '?'])
        && (holder.is_some_and(|holder| holder.text() == line.text || text::is_sentence(line.text))
            || line.text.ends_with(['.', '!']) && line.text.split_whitespace().count() > 2)
}

fn announces(node: Node) -> bool {
    matches!(node.role, Role::Alert | Role::Status)
}
