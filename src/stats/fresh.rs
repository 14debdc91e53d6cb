//! Long vectors made on all threads, since one alone is slow to touch fresh memory.

use rayon::prelude::*;

const PART: usize = 1 << 16;

/// As `vec!`.
pub fn filled<T: Copy + Send>(value: T, len: usize) -> Vec<T> {
    if len < PART {
        vec![value; len]
    } else {
        rayon::iter::repeat_n(value, len).with_min_len(PART).collect()
    }
}

/// As `concat`.
pub fn joined(parts: &[impl AsRef<[f64]> + Sync]) -> Vec<f64> {
    let mut whole = vec![0.0; parts.iter().map(|part| part.as_ref().len()).sum()];
    let (least, mut rest) = (PART * parts.len() / whole.len().max(1), whole.as_mut_slice());
    let rooms =
        Vec::from_iter(parts.iter().flat_map(|part| rest.split_off_mut(..part.as_ref().len())));
    (rooms, parts)
        .into_par_iter()
        .with_min_len(least)
        .for_each(|(room, part)| room.copy_from_slice(part.as_ref()));
    whole
}
