//! Vector kernels, special functions, quadrature and roots.
