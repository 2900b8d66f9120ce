//! docrec as a library: import papers, rate one, and see the list move.
//!
//! `cargo run --example library` works on the built-in sample, in a scratch folder.

use docrec::{Criterion, Library, Rating, Request, Scores};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let library = Library::create(folder.path())?;
    library.import_sample()?;

    let five = Scores::default().with(Criterion::Overall, "5".parse()?);
    for title in ["Deep Residual Learning", "Matrix Factorization Techniques"] {
        library.add_rating("ada", title, Rating::of(five))?;
        println!("After a 5 for “{title}”:");
        for pick in library.recommend("ada", &Request::default())?.picks.iter().take(5) {
            println!("  {}. {}\n     {}", pick.rank, pick.document.title, pick.reason);
        }
    }
    Ok(())
}
