//! Vector kernels, special functions, quadrature and roots.

pub mod quadrature;
pub mod roots;
pub mod special;
pub mod elementary;
pub mod simd;
pub mod sums;
