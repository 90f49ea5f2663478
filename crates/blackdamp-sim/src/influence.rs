//! Knowing whether dice have had any influence on a trial.
//!
//! Every die sets one flag when it is rolled. Some are rolled long before they matter, such as hit points, and may
//! never matter at all. Those are kept in a [`Rolled`], which sets the flag only when a rule reads it. So a rule
//! cannot depend on a die without the flag being set, and needs to do nothing to keep it true.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The flag of one world. Its clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Influence(Arc<AtomicBool>);

impl Influence {
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn set(&self, to: bool) {
        self.0.store(to, Relaxed);
    }

    /// Works out a value whose dice count only once it is read.
    pub fn defer<T>(&self, work: impl FnOnce() -> T) -> Rolled<T> {
        let before = self.is_set();
        self.set(false);
        let rolled = Rolled { value: work(), influence: self.is_set().then(|| self.clone()) };
        self.set(before);
        rolled
    }

    /// Reads the world only to show it, which influences nothing.
    pub fn observe<T>(&self, read: impl FnOnce() -> T) -> T {
        self.defer(read).value
    }
}

/// A value that dice may have chosen. Reading it through `Deref` records that they have had an influence.
#[derive(Clone, Debug, Default)]
pub struct Rolled<T> {
    value: T,
    /// `None` if no die went into the value.
    influence: Option<Influence>,
}

impl<T> Rolled<T> {
    /// Folds another such value into this one without reading either. `fold` must do nothing else with them.
    pub(crate) fn fold_in<U>(&mut self, other: &Rolled<U>, fold: impl FnOnce(&mut T, &U)) {
        fold(&mut self.value, &other.value);
        if self.influence.is_none() {
            self.influence.clone_from(&other.influence);
        }
    }

    fn mark(&self) {
        if let Some(influence) = &self.influence {
            influence.set(true);
        }
    }
}

impl<T> From<T> for Rolled<T> {
    fn from(value: T) -> Self {
        Self { value, influence: None }
    }
}

impl<T> Deref for Rolled<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.mark();
        &self.value
    }
}

impl<T> DerefMut for Rolled<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.mark();
        &mut self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deferred_die_counts_only_when_something_made_from_it_is_read() {
        let influence = Influence::default();
        let die = influence.defer(|| {
            influence.set(true);
            4
        });
        let mut total = influence.defer(|| 10);
        assert_eq!(*total, 10);
        total.fold_in(&die, |total, die| *total += die);
        assert_eq!((influence.observe(|| *total), influence.is_set()), (14, false));
        assert_eq!((*total, influence.is_set()), (14, true));
    }
}
