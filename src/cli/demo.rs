//! `demo`: the main job on the built-in sample.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use docrec::{Criterion, Diversity, Error, Rating, Request, Score, Scores, Shape};

use super::Outcome;
use super::context::{Context, Format, Globals, Report, quoted};
use super::maintain::holdings;
use super::recommend::show_picks;
use super::screen::{BOLD, DIM, Item, PLAIN};
use super::serve::Serve;

/// A paper outside the sample reader's subjects.
const RATED: &str = "koren2009";

#[derive(Args)]
pub struct Demo {
    /// Open the sample in the browser's reading room
    #[arg(long)]
    serve: bool,
}

impl Demo {
    pub fn run(self, context: &Context) -> Outcome {
        let context = &fresh_context(context)?;
        let (library, reader) = (context.create()?, &context.reader);
        library.import_sample()?;
        if self.serve {
            context.clear_progress();
            return Serve::anywhere().run(context);
        }
        let request = |diversity| Request {
            shape: Shape { top: 5, diversity, ..Shape::default() },
            ..Request::default()
        };
        let before = library.recommend(reader, &request(Diversity::Content))?;
        let scores = Scores::default()
            .with(Criterion::Overall, Score::nearest(5.0))
            .with(Criterion::Author, Score::nearest(5.0));
        let start = Instant::now();
        let change = library.add_rating(reader, RATED, Rating::of(scores))?;
        let after = library.recommend(reader, &request(Diversity::Content))?;
        let took = start.elapsed().as_millis();
        let by_criteria = library.recommend(reader, &request(Diversity::Criteria))?;

        let mut screen = context.screen();
        let sample = holdings(library.totals()?);
        screen.say(&DIM, &format!("A sample library of {sample}. The ratings are synthetic. You like language models and search."))?;
        screen.gap()?;
        screen.say(&BOLD, "» docrec recommend --top 5")?;
        show_picks(&before, &mut screen)?;
        screen.gap()?;
        screen.say(&BOLD, &format!("» docrec add-rating {RATED} 5 --author 5"))?;
        change.show(&mut screen, context)?;
        screen.gap()?;
        screen.say(&BOLD, "» docrec recommend --top 5")?;
        screen.papers(after.picks.iter().map(|pick| {
            let label = match before.picks.iter().find(|was| was.document.id == pick.document.id) {
                Some(was) => (was.rank != pick.rank).then(|| format!("[was {}]", was.rank)),
                None => Some("[new]".into()),
            };
            Item {
                document: &pick.document,
                label,
                note: Some(&pick.reason),
                ends_good_matches: false,
            }
        }))?;
        screen.say(
            &DIM,
            &format!("The rating and this list took {took} ms together, with no retraining."),
        )?;
        screen.gap()?;
        screen.say(&BOLD, "» docrec recommend --top 5 --diversity criteria")?;
        show_picks(&by_criteria, &mut screen)?;
        screen.gap()?;
        screen.say(&PLAIN, "The sample library is yours to play with until the next demo:")?;
        screen.command(&context.command("serve"))?;
        let next = after.picks.first().map_or(RATED.into(), |pick| pick.document.short_id());
        screen.command(&context.command(&format!("add-rating {} 5 --novelty 4", quoted(&next))))?;
        screen.command(&context.command("recommend --diversity criteria"))?;

        Ok(screen.flush()?)
    }
}

/// The demo's own folder, emptied.
fn fresh_context(user: &Context) -> Outcome<Context> {
    // `dirs` heeds this on Linux alone, and on Windows no variable at all.
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = named.filter(|cache| cache.is_absolute()).or_else(dirs::cache_dir);
    let mut folder = cache.unwrap_or_else(std::env::temp_dir).join("docrec-demo");
    // Somebody who has made the last demo their own library keeps it.
    if folder
        .canonicalize()
        .is_ok_and(|demo| user.folder.canonicalize().is_ok_and(|own| own == demo))
    {
        folder.set_file_name("docrec-demo-2");
    }
    if folder.exists() {
        std::fs::remove_dir_all(&folder).map_err(Error::at(&folder))?;
    }
    Context::new(Globals {
        library: Some(folder),
        reader: "me".into(),
        format: Format::Table,
        offline: true,
    })
}
