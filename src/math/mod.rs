//! Vector kernels, special functions, quadrature and roots.

pub mod contour;
pub mod elementary;
pub mod lanes;
pub mod network;
pub mod primes;
pub mod quadrature;
pub mod roots;
pub mod simd;
pub mod special;
pub mod sums;
pub mod tabulated;
