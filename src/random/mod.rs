//! Streams, block samplers and the table of distributions.

mod alias;
pub mod congruential;
mod counts;
pub mod family;
mod gamma;
mod indices;
pub mod law;
mod normal;
pub mod stream;

pub use alias::Alias;
pub use stream::Stream;
