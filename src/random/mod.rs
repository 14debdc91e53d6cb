//! Streams, block samplers and the table of distributions.

mod alias;
pub mod congruential;
mod counts;
pub mod family;
mod fixed_gamma;
mod gamma;
mod indices;
pub mod law;
mod normal;
pub mod stream;
pub mod twister;
pub mod xoshiro;
mod ziggurat;

pub use alias::Alias;
pub use fixed_gamma::FixedGamma;
pub use stream::Stream;
