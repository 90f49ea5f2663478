//! Sparse matrices. Each entry is a pair, so two systems are worked at once, with the processor's vector instructions.

use crate::graph::Lists;

/// A value in each of two systems, which are called lanes.
pub(crate) type Pair = [f64; 2];

/// Works out both lanes of a pair. Unlike `array::map`, this is always inlined.
#[inline(always)]
pub(crate) fn both(of_lane: impl Fn(usize) -> f64) -> Pair {
    [of_lane(0), of_lane(1)]
}

/// `f64::min` must look for NaN, which makes it slower than this.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// `sum` + `a` × `b`, lane by lane.
#[inline(always)]
pub(crate) fn add_product(sum: Pair, a: Pair, b: Pair) -> Pair {
    both(|lane| sum[lane] + a[lane] * b[lane])
}

pub(crate) fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
    list.clear();
    list.extend(items);
}

/// A list that is kept only for its memory, and so is not copied with what holds it.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(pub Vec<T>);

impl<T> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self(Vec::new())
    }
}

/// Where a sparse matrix has entries, row by row. Matrices with one pattern keep their values beside it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pattern {
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

impl Pattern {
    pub fn with_capacity(rows: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(rows + 1);
        starts.push(0);
        Self {
            starts,
            columns: Vec::with_capacity(entries),
        }
    }

    /// A square pattern of these `(row, column)` entries and the diagonal, with each row sorted.
    pub fn of(size: usize, entries: impl Iterator<Item = (usize, u32)>) -> Self {
        let lists = Lists::new(size, entries);
        let (mut pattern, mut columns) = (Self::with_capacity(size, 4 * size), Vec::new());
        for row in 0..size {
            columns.extend(lists.of(row).iter().chain([&(row as u32)]));
            pattern.push_row(&mut columns);
        }
        pattern
    }

    /// Where an entry is, in a sorted row that has it.
    pub fn find(&self, row: usize, column: u32) -> usize {
        self.row(row).start + self.columns[self.row(row)].partition_point(|&other| other < column)
    }

    pub fn end_row(&mut self) {
        self.starts.push(self.columns.len() as u32);
    }

    /// Adds a row of these columns, sorted and each once. It leaves the list empty.
    pub fn push_row(&mut self, columns: &mut Vec<u32>) {
        columns.sort_unstable();
        columns.dedup();
        self.columns.append(columns);
        self.end_row();
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    /// Each row in turn.
    pub fn spans(
        &self,
    ) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> + ExactSizeIterator {
        self.starts
            .windows(2)
            .map(|ends| ends[0] as usize..ends[1] as usize)
    }

    /// Hands each row of `values` × `x` to `each`.
    #[inline]
    pub fn multiply(&self, values: &[Pair], x: &[Pair], mut each: impl FnMut(usize, Pair)) {
        for (row, entries) in self.spans().enumerate() {
            each(row, self.dot(entries, values, x));
        }
    }

    /// The product of one row's `entries` and `x`. A row that has every column must have them in order.
    #[inline(always)]
    pub fn dot(&self, entries: std::ops::Range<usize>, values: &[Pair], x: &[Pair]) -> Pair {
        let values = &values[entries.clone()];
        if values.len() == x.len() {
            sum_of_products(values, x, |&value| value)
        } else {
            sum_of_products(values, &self.columns[entries], |&column| x[column as usize])
        }
    }
}

/// The sum of each value times the `factor` of the key beside it.
#[inline(always)]
fn sum_of_products<K>(values: &[Pair], keys: &[K], factor: impl Fn(&K) -> Pair) -> Pair {
    let (values, last_values) = values.as_chunks::<4>();
    let (keys, last_keys) = keys.as_chunks::<4>();
    // Separate sums let the additions overlap.
    let mut sums = [[0.0; 2]; 4];
    for (values, keys) in values.iter().zip(keys) {
        for i in 0..4 {
            sums[i] = add_product(sums[i], values[i], factor(&keys[i]));
        }
    }
    for (&value, key) in last_values.iter().zip(last_keys) {
        sums[0] = add_product(sums[0], value, factor(key));
    }
    both(|lane| (sums[0][lane] + sums[1][lane]) + (sums[2][lane] + sums[3][lane]))
}

/// A sparse matrix with a pattern of its own.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sparse {
    pattern: Pattern,
    values: Vec<Pair>,
}

impl Sparse {
    /// Becomes those entries of `whole` whose `value` is not zero.
    pub fn keep_nonzero(&mut self, whole: &Pattern, value: impl Fn(usize) -> Pair) {
        let Self {
            pattern: Pattern { starts, columns },
            values,
        } = self;
        columns.resize(whole.columns.len(), 0);
        values.resize(whole.columns.len(), [0.0; 2]);
        refill(starts, std::iter::once(0));
        let mut kept = 0;
        for row in whole.spans() {
            for entry in row {
                // Branch-free: which entries are zero is too irregular to predict.
                (columns[kept], values[kept]) = (whole.columns[entry], value(entry));
                kept += usize::from((values[kept][0] != 0.0) | (values[kept][1] != 0.0));
            }
            starts.push(kept as u32);
        }
    }

    /// Each row's columns and values.
    pub fn rows(
        &self,
    ) -> impl DoubleEndedIterator<Item = impl DoubleEndedIterator<Item = (usize, Pair)>>
    + ExactSizeIterator {
        self.pattern.spans().map(|row| {
            let entries = self.pattern.columns[row.clone()]
                .iter()
                .zip(&self.values[row]);
            entries.map(|(&column, &value)| (column as usize, value))
        })
    }
}

/// One row of `N` sparse products, summed in a dense array that is cleared as it is read.
pub(crate) struct RowSum<const N: usize> {
    sums: Vec<[Pair; N]>,
    used: Vec<bool>,
    columns: Vec<u32>,
    count: usize,
}

impl<const N: usize> RowSum<N> {
    pub fn new(size: usize) -> Self {
        Self {
            sums: vec![[[0.0; 2]; N]; size],
            used: vec![false; size],
            columns: vec![0; size + 1],
            count: 0,
        }
    }

    /// Adds `share` times each of `values`.
    #[inline(always)]
    pub fn add(&mut self, column: u32, share: Pair, values: [Pair; N]) {
        // Branch-free: whether a column is new is too irregular to predict.
        self.columns[self.count] = column;
        self.count += usize::from(!std::mem::replace(&mut self.used[column as usize], true));
        for (sum, value) in self.sums[column as usize].iter_mut().zip(values) {
            *sum = add_product(*sum, share, value);
        }
    }

    /// If half of the columns are in use, it takes them all, in order, since such a row is quicker to multiply.
    pub fn fill_if_dense(&mut self) -> bool {
        let is_dense = 2 * self.count >= self.sums.len();
        if is_dense {
            self.count = self.sums.len();
            (0..)
                .zip(&mut self.columns)
                .for_each(|(at, column)| *column = at);
        }
        is_dense
    }

    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(u32, [Pair; N])) {
        for &column in &self.columns[..std::mem::take(&mut self.count)] {
            self.used[column as usize] = false;
            each(
                column,
                std::mem::replace(&mut self.sums[column as usize], [[0.0; 2]; N]),
            );
        }
    }
}
