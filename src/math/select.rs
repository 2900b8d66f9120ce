//! Picking the first few of many.

use std::cmp::Ordering;

use multiversion::multiversion;

const LANES: usize = 64;

/// Keeps the `count` items that come first in `order`, in no particular order.
pub fn keep_first<T>(items: &mut Vec<T>, count: usize, order: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > count {
        items.select_nth_unstable_by(count, order);
        items.truncate(count);
    }
}

/// The `count` items that come first in `order`, sorted.
pub fn top<T>(mut items: Vec<T>, count: usize, order: impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    keep_first(&mut items, count, &order);
    items.sort_unstable_by(order);
    items
}

/// The `count` weights of largest magnitude, the lower index winning a tie.
pub fn strongest(weights: impl Iterator<Item = (u32, f32)>, count: usize) -> Vec<(u32, f32)> {
    // Whole numbers compare fastest. The sign goes below the magnitude.
    let key = |(index, weight): (u32, f32)| {
        u64::from(!weight.to_bits().rotate_left(1)) << 32 | u64::from(index)
    };
    let mut keys: Vec<_> = weights.map(key).collect();
    keep_first(&mut keys, count, u64::cmp);
    let weight = |key: u64| f32::from_bits(!((key >> 32) as u32).rotate_right(1));
    keys.into_iter().map(|key| (key as u32, weight(key))).collect()
}

/// Where the `count` highest positive `scores` stand, and any that tie with the last, in order.
#[multiversion(targets("x86_64+avx2"))]
pub fn highest<T: Copy + Default + PartialOrd>(scores: &[T], count: usize) -> Vec<u32> {
    let (count, zero) = (count.min(scores.len()), T::default());
    // Dealt into columns, at least `count` scores reach the `count`th highest of the columns' tops.
    let mut tops = vec![zero; (3 * count + 1).next_multiple_of(LANES)];
    for row in scores.chunks(tops.len()) {
        for (top, &score) in tops.iter_mut().zip(row) {
            *top = if score > *top { score } else { *top };
        }
    }
    let Some(floor) = nth_highest(tops, count) else { return Vec::new() };
    let reaches = |score: T| (score >= floor) & (score > zero);
    let mut places = Vec::with_capacity(2 * count);
    for (start, chunk) in (0..).step_by(LANES).zip(scores.chunks(LANES)) {
        each_mark(marked(chunk, reaches), |at| places.push(start + at));
    }
    if let Some(floor) = nth_highest(places.iter().map(|&at| scores[at as usize]).collect(), count)
    {
        places.retain(|&at| scores[at as usize] >= floor);
    }
    places
}

/// A bit for each of up to 64 `items` that passes `test`, found without a branch.
#[inline(always)]
pub fn marked<T: Copy>(items: &[T], test: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0u8; LANES];
    match items.first_chunk::<LANES>() {
        // A fixed length lets the compiler use vector instructions.
        Some(items) => (0..LANES).for_each(|at| flags[at] = test(items[at]).into()),
        None => flags.iter_mut().zip(items).for_each(|(flag, &item)| *flag = test(item).into()),
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let byte =
        |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | byte(eight))
}

/// Visits the place of each bit that is set, the lowest first.
#[inline(always)]
pub fn each_mark(mut marks: u64, mut visit: impl FnMut(u32)) {
    while marks != 0 {
        visit(marks.trailing_zeros());
        marks &= marks - 1;
    }
}

/// `rank` counts from 1. No value is NaN.
fn nth_highest<T: Copy + PartialOrd>(mut values: Vec<T>, rank: usize) -> Option<T> {
    let at = values.len().checked_sub(rank).filter(|_| rank > 0)?;
    let order = |a: &T, b: &T| if a < b { Ordering::Less } else { (a > b).cmp(&false) };
    Some(*values.select_nth_unstable_by(at, order).1)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded(256))]
        #[test]
        fn the_highest_are_those_that_too_few_exceed(scores in vec(-9..60i32, 0..400), count in 0..40usize) {
            let leads = |score: i32| scores.iter().filter(|&&other| other > score).count() < count;
            let expected = (0..).zip(&scores).filter(|&(_, &score)| score > 0 && leads(score));
            assert_eq!(highest(&scores, count), expected.map(|pair| pair.0).collect::<Vec<u32>>());
        }
    }

    #[test]
    fn the_strongest_keep_their_signs_and_the_lower_index_wins_a_tie() {
        let mut found = strongest([(7, 2.0), (1, 0.5), (9, -3.0), (4, 2.0)].into_iter(), 2);
        found.sort_by_key(|pair| pair.0);
        assert_eq!(found, [(4, 2.0), (9, -3.0)]);
    }
}
