//! Figures drawn to terminal cells or to SVG, from one layout.
//!
//! `view` chooses a figure's ranges, `scene` lays it out in units of a character, and a back end
//! draws the scene. It is written by hand because no terminal chart library has round ticks, bands,
//! lanes, or curves over histograms.

mod cells;
mod heading;
mod look;
mod manner;
mod picture;
mod projection;
mod scene;
pub mod text;
mod ticks;
mod view;

pub use cells::{draw, lines, sparkline};
pub use look::{Colors, Glyphs, Look};
pub use picture::Format;
pub use scene::least_height;
pub use view::{Steady, View};
