//! Tables from files, and chains from the output of samplers.
