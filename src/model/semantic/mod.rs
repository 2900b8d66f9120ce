//! The documents' attributes, as `uscf` and `content` read them, and what is fitted to them.

mod attribute;
mod basis;
mod fits;
mod frequencies;
mod values;

pub use attribute::{Attribute, AttributeClass};
pub use basis::Basis;
pub use fits::{Archive, Fits, Recipe};
pub use frequencies::Frequencies;
pub use values::{Records, Values, places};
