//! Remembering costly steps, so that trials share their air for as long as dice have not changed it.
//!
//! An answer is found only by the very numbers that it was worked out from, so no result depends on what is remembered.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::matrix::Pair;

/// The bytes that all memos together may still take.
static BYTES_LEFT: AtomicUsize = AtomicUsize::new(48 << 20);
/// The questions that one memo keeps track of.
const MOST_QUESTIONS: usize = 4096;

/// The values and sources from which something is worked out.
pub(crate) type Start<'a> = (&'a [Pair], &'a [Pair]);

/// An answer is kept only once its question has come a second time, so a single run pays next to nothing.
#[derive(Debug)]
pub(crate) struct Memo<T> {
    /// By the question's fingerprint. It is `None` while it has been asked only once.
    answers: HashMap<u64, Option<Entry<T>>>,
    bytes: usize,
}

#[derive(Debug)]
struct Entry<T> {
    start: [Vec<Pair>; 2],
    setting: f64,
    answer: T,
}

/// What a memo knows of a question.
pub(crate) enum Recall<'a, T> {
    Answer(&'a T),
    /// It has been asked before, so its answer is worth keeping under this fingerprint.
    Repeated(u64),
    New,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self {
            answers: HashMap::new(),
            bytes: 0,
        }
    }
}

impl<T> Drop for Memo<T> {
    fn drop(&mut self) {
        BYTES_LEFT.fetch_add(self.bytes, Relaxed);
    }
}

impl<T> Memo<T> {
    /// `setting` is any other number on which the answer depends.
    pub fn recall(&mut self, (x, sources): Start<'_>, setting: f64) -> Recall<'_, T> {
        let sum = |values: &[Pair]| {
            let bits = values.as_flattened().iter().map(|value| value.to_bits());
            bits.fold(0, u64::wrapping_add)
        };
        let fingerprint = sum(x) ^ sum(sources).rotate_left(21) ^ setting.to_bits();
        if !self.answers.contains_key(&fingerprint) {
            if self.answers.len() >= MOST_QUESTIONS {
                *self = Self::default();
            }
            self.answers.insert(fingerprint, None);
            return Recall::New;
        }
        match &self.answers[&fingerprint] {
            None => Recall::Repeated(fingerprint),
            Some(entry)
                if entry.setting == setting
                    && is_same(&entry.start[0], x)
                    && is_same(&entry.start[1], sources) =>
            {
                Recall::Answer(&entry.answer)
            }
            Some(_) => Recall::New,
        }
    }

    /// Keeps the answer to a repeated question, if there is room for its `bytes`.
    pub fn keep(
        &mut self,
        fingerprint: u64,
        (x, sources): Start<'_>,
        setting: f64,
        answer: T,
        bytes: usize,
    ) {
        let bytes = bytes + size_of_val(x) + size_of_val(sources);
        if BYTES_LEFT
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes))
            .is_ok()
        {
            self.bytes += bytes;
            let start = [x.to_vec(), sources.to_vec()];
            self.answers.insert(
                fingerprint,
                Some(Entry {
                    start,
                    setting,
                    answer,
                }),
            );
        }
    }
}

/// It has no early exit, so that the compiler can use vector instructions.
fn is_same(a: &[Pair], b: &[Pair]) -> bool {
    let both = a.as_flattened().iter().zip(b.as_flattened());
    both.fold(0, |unlike, (a, b)| unlike | (a.to_bits() ^ b.to_bits())) == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_kept_from_the_second_asking_and_given_only_for_the_same_numbers() {
        let (mut memo, sources) = (Memo::default(), [[0.0; 2]; 2]);
        let (x, swapped) = ([[0.25; 2], [0.5; 2]], [[0.5; 2], [0.25; 2]]);
        assert!(matches!(memo.recall((&x, &sources), 1.0), Recall::New));
        let Recall::Repeated(fingerprint) = memo.recall((&x, &sources), 1.0) else {
            panic!("it was asked before")
        };
        memo.keep(fingerprint, (&x, &sources), 1.0, 'a', 4);
        assert!(matches!(
            memo.recall((&x, &sources), 1.0),
            Recall::Answer('a')
        ));
        // These values have the same fingerprint.
        assert!(matches!(
            memo.recall((&swapped, &sources), 1.0),
            Recall::New
        ));
        assert!(matches!(memo.recall((&x, &sources), 4.0), Recall::New));
    }
}
