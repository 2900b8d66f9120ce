//! The incremental updater: what must be refreshed when a rating or a document changes.
//!
//! Statistics are fitted and then frozen, so one reader's ratings change only their own profile
//! and their similarity to each other reader ([`Upkeep::refresh`]). When enough has changed, everything is
//! fitted again ([`Upkeep`]).

mod check;
pub mod documents;
mod fit_files;
mod folder;
pub mod grouping;
pub mod ratings;
mod refresh;
mod roster;
mod search_index;
mod snapshot;
#[cfg(test)]
mod tests;
mod upkeep;

pub use check::check;
pub use fit_files::FitFiles;
pub use folder::{Folder, Kept};

pub use roster::{Resident, Roster};
pub use snapshot::Snapshot;
pub use upkeep::{Effort, Upkeep};
