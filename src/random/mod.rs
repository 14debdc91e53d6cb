//! Streams, block samplers and the table of distributions.

pub mod congruential;
pub mod family;
pub mod law;
pub mod stream;

pub use stream::Stream;
