//! Aligns two sequences in linear time.
//!
//! Both are walked together. Where they part, the nearest run that they share ends the gap, and
//! the gap is aligned again with a looser test, or exactly if it is small.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

/// A gap with at most this many pairs of items is aligned exactly.
const SMALL_GAP: u64 = 1024;

/// What must be equal for a run to end a gap, and how long the run must be.
const PASSES: [(Test, usize); 4] = [
    (Test::Label, 8),
    (Test::Label, 2),
    (Test::Kind, 4),
    (Test::Kind, 1),
];

#[derive(Clone, Copy)]
pub struct Item<D> {
    /// Items of different kinds never match.
    pub kind: D,
    /// Items with equal labels are the same for most purposes.
    pub label: D,
}

#[derive(Clone, Copy)]
enum Test {
    Label,
    Kind,
}

impl Test {
    fn of<D: Copy>(self, item: &Item<D>) -> D {
        match self {
            Self::Label => item.label,
            Self::Kind => item.kind,
        }
    }
}

/// For each side, the counterpart of each of its items.
pub struct Matches(pub [Vec<Option<u32>>; 2]);

impl Matches {
    pub fn of(&self, side: usize, index: usize) -> Option<usize> {
        self.0[side].get(index)?.map(|other| other as usize)
    }

    pub fn join(&mut self, a: usize, b: usize) {
        (self.0[0][a], self.0[1][b]) = (Some(b as u32), Some(a as u32));
    }

    pub fn part(&mut self, a: usize, b: usize) {
        (self.0[0][a], self.0[1][b]) = (None, None);
    }

    /// In the order of the first side.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.0[0].len()).filter_map(|a| Some([a, self.of(0, a)?]))
    }
}

/// `likeness` scores two items of one kind, given the matches that come before them.
pub fn align<D: Copy + Eq + Hash>(
    items: [&[Item<D>]; 2],
    likeness: &dyn Fn([usize; 2], &Matches) -> u32,
) -> Matches {
    let matches = Matches(items.map(|items| vec![None; items.len()]));
    let [a, b] = items;
    let mut aligner = Aligner {
        a,
        b,
        likeness,
        matches,
    };
    aligner.gap(0..a.len(), 0..b.len(), 0);
    aligner.matches
}

struct Aligner<'i, D> {
    a: &'i [Item<D>],
    b: &'i [Item<D>],
    likeness: &'i dyn Fn([usize; 2], &Matches) -> u32,
    matches: Matches,
}

impl<D: Copy + Eq + Hash> Aligner<'_, D> {
    fn gap(&mut self, mut a: Range<usize>, mut b: Range<usize>, pass: usize) {
        self.take_run(&mut a, &mut b, Test::Label);
        while !a.is_empty() && !b.is_empty() && self.a[a.end - 1].label == self.b[b.end - 1].label {
            (a.end, b.end) = (a.end - 1, b.end - 1);
            self.matches.join(a.end, b.end);
        }
        if a.len() as u64 * b.len() as u64 <= SMALL_GAP {
            return self.small_gap(a, b);
        }
        let Some(&(test, length)) = PASSES.get(pass) else {
            return;
        };
        while let Some([skip_a, skip_b]) =
            nearest_run([&self.a[a.clone()], &self.b[b.clone()]], test, length)
        {
            self.gap(
                a.start..a.start + skip_a,
                b.start..b.start + skip_b,
                pass + 1,
            );
            (a.start, b.start) = (a.start + skip_a, b.start + skip_b);
            // Different runs may have one digest, and then this takes nothing.
            if self.take_run(&mut a, &mut b, test) == 0 {
                break;
            }
        }
        self.gap(a, b, pass + 1);
    }

    fn take_run(&mut self, a: &mut Range<usize>, b: &mut Range<usize>, test: Test) -> usize {
        let pairs = self.a[a.clone()].iter().zip(&self.b[b.clone()]);
        let length = pairs.take_while(|(a, b)| test.of(a) == test.of(b)).count();
        (0..length).for_each(|step| self.matches.join(a.start + step, b.start + step));
        (a.start, b.start) = (a.start + length, b.start + length);
        length
    }

    /// The common subsequence with the highest score.
    fn small_gap(&mut self, a: Range<usize>, b: Range<usize>) {
        if a.is_empty() || b.is_empty() {
            return;
        }
        let width = b.len() + 1;
        let mut best = vec![0; (a.len() + 1) * width];
        for (row, i) in a.clone().enumerate().rev() {
            for (column, j) in b.clone().enumerate().rev() {
                let cell = row * width + column;
                let joined = (self.a[i].kind == self.b[j].kind)
                    .then(|| best[cell + width + 1] + 1 + (self.likeness)([i, j], &self.matches));
                best[cell] = joined
                    .unwrap_or(0)
                    .max(best[cell + 1])
                    .max(best[cell + width]);
            }
        }
        let mut cell = 0;
        while best[cell] > 0 {
            if best[cell] == best[cell + width] {
                cell += width;
            } else if best[cell] == best[cell + 1] {
                cell += 1;
            } else {
                self.matches
                    .join(a.start + cell / width, b.start + cell % width);
                cell += width + 1;
            }
        }
    }
}

/// How far into each side the nearest shared run starts. The cost is in step with that distance.
fn nearest_run<D: Copy + Hash>(
    items: [&[Item<D>]; 2],
    test: Test,
    length: usize,
) -> Option<[usize; 2]> {
    let mut seen = [FxHashMap::default(), FxHashMap::default()];
    for distance in 0..items[0].len().max(items[1].len()) {
        for side in [0, 1] {
            let Some(run) = items[side].get(distance..distance + length) else {
                continue;
            };
            let mut hasher = FxHasher::default();
            run.iter().for_each(|item| test.of(item).hash(&mut hasher));
            let digest = hasher.finish();
            if let Some(&other) = seen[1 - side].get(&digest) {
                return Some(if side == 0 {
                    [distance, other]
                } else {
                    [other, distance]
                });
            }
            seen[side].entry(digest).or_insert(distance);
        }
    }
    None
}
