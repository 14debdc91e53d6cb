//! Streams, block samplers and the table of distributions.
