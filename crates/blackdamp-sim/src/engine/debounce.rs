//! Keeping a condition that flickers from being told over and over.

use super::Context;

/// A condition as it has been told. Once it has ended twice with no change to the dungeon, it counts as lasting until
/// there is one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Debounce {
    on: bool,
    endings: u8,
    /// The count of changes to the dungeon that `endings` belongs to.
    epoch: u32,
}

impl Debounce {
    const MOST_ENDINGS: u8 = 2;

    /// Takes the present truth. Returns the new state, if there is a change to tell.
    pub fn update(&mut self, on: bool, cx: &Context) -> Option<bool> {
        self.update_in(cx.epoch(), on)
    }

    fn update_in(&mut self, epoch: u32, on: bool) -> Option<bool> {
        if self.epoch != epoch {
            self.epoch = epoch;
            self.endings = 0;
        }
        if on == self.on || (!on && self.endings >= Self::MOST_ENDINGS) {
            return None;
        }
        self.on = on;
        self.endings += u8::from(!on);
        Some(on)
    }

    /// Whether an ending would be told.
    pub fn may_end(self, cx: &Context) -> bool {
        self.endings < Self::MOST_ENDINGS || self.epoch != cx.epoch()
    }

    pub fn is_on(self) -> bool {
        self.on
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_third_ending_waits_for_a_change_to_the_dungeon() {
        let mut smoke = Debounce::default();
        let told =
            [true, false, true, false, true, false, true, false].map(|on| smoke.update_in(0, on));
        assert_eq!(
            told,
            [
                Some(true),
                Some(false),
                Some(true),
                Some(false),
                Some(true),
                None,
                None,
                None
            ]
        );
        assert_eq!(smoke.update_in(1, false), Some(false));
    }
}
