//! A task's record changes, masked, and which of them the store does not have yet.

use super::masking::masked_change;
use crate::store::records::{RecordTail, StoredChange};
use crate::task::RecordChange;
use crate::vault::Masker;

#[derive(Default)]
pub struct RecordLog {
    changes: Vec<StoredChange>,
    /// How many of them the store has confirmed as they now are.
    stored: usize,
    /// How many secrets the masker knew when they were last masked.
    secrets: usize,
}

impl RecordLog {
    pub fn new(changes: Vec<StoredChange>) -> Self {
        Self { stored: changes.len(), changes, secrets: 0 }
    }

    /// Replaces every change from number `seq` on.
    pub fn keep(&mut self, seq: usize, change: RecordChange, masker: &Masker) {
        self.changes.truncate(seq);
        self.stored = self.stored.min(self.changes.len());
        let mut change = StoredChange { shown: change, exact: None };
        mask(&mut change, masker);
        self.changes.push(change);
    }

    /// What the next write has to carry. That includes earlier changes that hold a secret which was learnt since.
    pub fn unwritten(&mut self, masker: &Masker) -> Option<RecordTail> {
        if std::mem::replace(&mut self.secrets, masker.len()) != self.secrets {
            for (seq, change) in self.changes.iter_mut().enumerate() {
                if mask(change, masker) {
                    self.stored = self.stored.min(seq);
                }
            }
        }
        let changes = self.changes[self.stored..].to_vec();
        (!changes.is_empty()).then_some(RecordTail { first: self.stored, changes })
    }

    pub fn confirm(&mut self) {
        self.stored = self.changes.len();
    }
}

/// Whether that changed what is shown.
fn mask(change: &mut StoredChange, masker: &Masker) -> bool {
    let masked = masked_change(masker, &change.shown);
    let differs = masked != change.shown;
    if differs {
        change.exact.get_or_insert(std::mem::replace(&mut change.shown, masked));
    }
    differs
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::task::{Edit, Source};

    fn rows(rows: Vec<Value>) -> RecordChange {
        RecordChange { name: "rows".into(), source: Source::default(), edit: Edit::Append(rows) }
    }

    fn written(log: &mut RecordLog, masker: &Masker) -> Option<(usize, usize)> {
        let tail = log.unwritten(masker)?;
        log.confirm();
        Some((tail.first, tail.changes.len()))
    }

    #[test]
    fn a_change_is_written_until_it_is_confirmed_and_then_never_again() {
        let (mut log, masker) = (RecordLog::default(), Masker::default());
        for seq in 0..3 {
            log.keep(seq, rows(vec![json!(seq)]), &masker);
            assert!(log.unwritten(&masker).is_some());
            assert_eq!(written(&mut log, &masker), Some((seq, 1)));
            assert_eq!(written(&mut log, &masker), None);
        }
        log.keep(1, rows(vec![json!("again")]), &masker);
        assert_eq!(written(&mut log, &masker), Some((1, 1)));
    }

    #[test]
    fn a_secret_learnt_later_is_taken_out_of_earlier_changes() {
        let (mut log, masker) = (RecordLog::default(), Masker::default());
        log.keep(0, rows(vec![json!("plain")]), &masker);
        log.keep(1, rows(vec![json!("plum-77 and pear-88")]), &masker);
        log.confirm();
        for (secret, shown) in [("plum-77", "[secret] and pear-88"), ("pear-88", "[secret] and [secret]")] {
            masker.add(secret);
            let (shown, exact) = (rows(vec![json!(shown)]), Some(rows(vec![json!("plum-77 and pear-88")])));
            assert_eq!(
                log.unwritten(&masker),
                Some(RecordTail { first: 1, changes: vec![StoredChange { shown, exact }] })
            );
            log.confirm();
        }
    }
}
