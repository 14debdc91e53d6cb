//! Arithmetic on short arrays, lane by lane. It vectorises inside `vectorized!`.

/// As `std::array::from_fn`, which is not always inlined.
#[inline(always)]
pub fn each<T: Copy + Default, const N: usize>(value: impl Fn(usize) -> T) -> [T; N] {
    let mut lanes = [T::default(); N];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

#[inline(always)]
pub fn add<const N: usize>(total: &mut [i32; N], more: [i32; N]) {
    *total = each(|lane| total[lane].wrapping_add(more[lane]));
}

#[inline(always)]
pub fn add_product<const N: usize>(total: &mut [f64; N], a: [i32; N], b: [i32; N]) {
    *total = each(|lane| total[lane] + f64::from(a[lane]) * f64::from(b[lane]));
}
