//! What was last worked out for a few patterns. Flows change far more often than the pattern of them does.

use crate::matrix::Pattern;

const MOST: usize = 4;

/// Oldest first.
pub(crate) struct Recent<T>(Vec<(Pattern, T)>);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    pub fn take(&mut self, pattern: &Pattern) -> Option<(Pattern, T)> {
        let at = self.0.iter().position(|known| known.0 == *pattern)?;
        Some(self.0.remove(at))
    }

    pub fn put(&mut self, pattern: Pattern, value: T) {
        if self.0.len() == MOST {
            self.0.remove(0);
        }
        self.0.push((pattern, value));
    }
}
