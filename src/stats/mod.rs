//! Statistics as functions of slices.
