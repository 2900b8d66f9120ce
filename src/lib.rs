//! A paper recommender that learns from each rating at once.
//!
//! A [`Library`] is a folder of papers and ratings, with one method for each thing to do.
//! [`formats`] reads and writes bibliographies without one, and [`sources`] fetches papers.
//!
//! ```
//! use docrec::{Criterion, Library, Rating, Request, Scores};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let library = Library::create(folder.path())?;
//! library.import_sample()?;
//!
//! let five = Scores::default().with(Criterion::Overall, "5".parse()?);
//! library.add_rating("ada", "Deep Residual Learning", Rating::of(five))?;
//!
//! let list = library.recommend("ada", &Request::default())?;
//! for pick in &list.picks {
//!     println!("{}: {}", pick.document.title, pick.reason);
//! }
//! # assert_eq!(list.picks.len(), 10);
//! # Ok(())
//! # }
//! ```
#![warn(missing_docs)]

mod catalogue;
mod embedding;
mod error;
pub mod evaluate;
mod files;
pub mod formats;
pub mod identity;
mod ids;
mod library;
mod math;
mod model;
mod rating;
mod recommend;
mod record;
pub mod sources;
mod store;
#[doc(hidden)] // Public only for the fuzz targets.
pub mod text;
mod token;
mod update;

pub use error::{Error, Result};
pub use library::*;
pub use model::{Attribute, AttributeClass, ModelKind, ModelOptions, Neighbour};
pub use rating::{Criterion, NotAScore, Rating, Score, Scores, Time, now};
pub use recommend::{DEFAULT_STRENGTH, Diversity, Shape};
pub use record::{Record, Shelving};
pub use store::{Backup, Occasion};
pub use token::{Purpose, Token};

/// Property tests try the same `cases` every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
