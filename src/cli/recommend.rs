//! `recommend`.

use std::io::{self, Write};

use clap::Args;
use docrec::formats::write_row;
use docrec::{
    DEFAULT_STRENGTH, Diversity, Library, List, ModelOptions, Notice, Record, Request, Score, Shape,
};

use super::context::{Context, Format, Report, quoted};
use super::filters::FilterArgs;
use super::predict::ModelArgs;
use super::screen::{BOLD, Item, PLAIN, Screen, remark};
use super::{Outcome, unwritable};

#[derive(Args)]
#[command(after_help = "\
With --diversity criteria, each pick is the best of the good matches on one criterion:
  topic    closest to your subjects       novelty  as far from what you know as you like to go
  recency  as recent as you want          author   by authors whose work you liked
  overall  the best score of all
A criterion that has no evidence gives up its turn.

Examples:
  docrec recommend
  docrec recommend --since 7d --unseen
  docrec recommend --diversity criteria
  docrec recommend --top 20 --strength 0.6 --within 'this week'
  docrec recommend --all-readers --format csv")]
pub struct Recommend {
    /// How many papers
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = positive)]
    top: usize,
    /// How the list is varied
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    diversity: Diversity,
    /// How far content diversity spreads the list, from 0 to 1
    #[arg(long, value_name = "0..1", default_value_t = DEFAULT_STRENGTH, value_parser = fraction)]
    strength: f32,
    #[command(flatten)]
    filters: FilterArgs,
    /// Only papers that you have not seen in triage or a digest
    #[arg(long)]
    unseen: bool,
    /// A list for each reader who has a rating
    #[arg(long, conflicts_with_all = ["interest", "unseen"])]
    all_readers: bool,
    #[command(flatten)]
    model: ModelArgs,
    /// List only papers whose predicted overall score is at least this
    #[arg(long, value_name = "1..5")]
    threshold: Option<Score>,
}

pub fn positive(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number, 1 or more")
}

fn fraction(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=1.0).contains(value)).ok_or("give a number from 0 to 1")
}

impl Recommend {
    pub fn run(self, context: &Context) -> Outcome {
        let shape = Shape { top: self.top, diversity: self.diversity, strength: self.strength };
        let model = ModelOptions { threshold: self.threshold, ..self.model.options() };
        let request = Request { shape, model, ..self.filters.request(self.unseen) };
        let library = context.open()?;
        if self.all_readers {
            return for_everyone(&library, &request, context);
        }
        let list = library.recommend(&context.reader, &request)?;
        context.print(&list)?;
        if context.format != Format::Table
            && let Some((text, next)) = advice(&list)
        {
            remark(&format!("{text} {}", context.command(&next)));
        }
        Ok(())
    }
}

fn for_everyone(library: &Library, request: &Request, context: &Context) -> Outcome {
    context.expect_plain_format()?;
    let mut lists = 0;
    let mut each = |visit: &mut dyn FnMut(List) -> io::Result<()>| {
        library.recommend_all(&context.reader, request, |list| {
            lists += 1;
            context.clear_progress();
            visit(list).map_err(unwritable)
        })
    };
    match context.format {
        Format::Csv => {
            let mut csv = context.output();
            write_row(&mut csv, columns(request.shape.diversity == Diversity::Criteria))?;
            each(&mut |list| list.rows().into_iter().try_for_each(|row| write_row(&mut csv, row)))?;
            csv.flush()?;
        }
        Format::Json => {
            let mut all = Vec::new();
            each(&mut |list| {
                all.push(list);
                Ok(())
            })?;
            context.print_json(&all)?;
        }
        _ => {
            let mut screen = context.screen();
            each(&mut |list| {
                screen.say(&BOLD, &format!("For {}", list.reader))?;
                show_picks(&list, &mut screen)?;
                advice(&list).map_or(Ok(()), |(text, _)| screen.say(&PLAIN, &text))?;
                screen.gap()
            })?;
            screen.flush()?;
        }
    }
    if lists == 0 {
        remark(&format!(
            "Nobody has rated anything yet. Start with: {}",
            context.command("add-rating DOC 5")
        ));
    }
    Ok(())
}

fn columns(labelled: bool) -> Vec<&'static str> {
    let criterion = labelled.then_some("criterion");
    ["reader", "rank", "document", "score"]
        .into_iter()
        .chain(criterion)
        .chain(["title", "reason"])
        .collect()
}

pub fn show_picks(list: &List, screen: &mut Screen) -> io::Result<()> {
    let good = list.picks.iter().rposition(|pick| pick.close).map_or(0, |last| last + 1);
    screen.papers(list.picks.iter().map(|pick| {
        Item {
            ends_good_matches: pick.rank == good + 1 && list.notice.is_none(),
            document: &pick.document,
            label: pick
                .criterion
                .map(|criterion| format!("[{criterion}]"))
                .or_else(|| (!pick.close && pick.rank < good).then(|| "[distant]".into())),
            note: Some(&pick.reason),
        }
    }))
}

/// What to say of a list that is empty or impersonal, and the arguments of the command to run next.
fn advice(list: &List) -> Option<(String, String)> {
    let rate = || format!("add-rating {} 5", quoted(&list.picks[0].document.short_id()));
    let (reader, import) = (&list.reader, "import FILE".into());
    Some(match list.notice? {
        Notice::EmptyLibrary => ("The library has no papers yet. Add some:".into(), import),
        Notice::AllRated => (
            format!(
                "Every paper in the library is one that {reader} has rated or owns. Add new ones:"
            ),
            import,
        ),
        Notice::AllFiltered => {
            ("No unrated paper passes these filters. Try without them:".into(), "recommend".into())
        }
        Notice::NoRatings => (
            format!(
                "The reader '{reader}' has no ratings yet, so this is a varied starter list. Rate a paper that you know, and the next list is your own:"
            ),
            rate(),
        ),
        Notice::NoStars => (
            format!(
                "This model reads overall scores, and '{reader}' has given none, so this list is not their own. The hybrid model needs none:"
            ),
            "recommend --model hybrid".into(),
        ),
        Notice::NoEvidence => (
            format!(
                "This model finds nothing that links the scores of '{reader}' to an unrated paper, so this list is not their own. The hybrid model works for a reader alone:"
            ),
            "recommend --model hybrid".into(),
        ),
        Notice::NoLikes => (
            format!(
                "The reader '{reader}' has no like to go on (a retired one, or one of a paper without text, does not count), so this is a varied list away from their dislikes. A 4 or a 5 makes the next list your own:"
            ),
            rate(),
        ),
    })
}

impl Report for List {
    fn papers(&self) -> Option<Vec<&Record>> {
        Some(self.picks.iter().map(|pick| &*pick.document).collect())
    }

    fn columns(&self) -> Vec<&'static str> {
        columns(self.diversity == Diversity::Criteria)
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |pick: &docrec::Recommendation| {
            let start = [
                self.reader.clone(),
                pick.rank.to_string(),
                pick.document.id.clone(),
                format!("{:.6}", pick.score),
            ];
            let criterion = pick.criterion.map(|criterion| criterion.to_string());
            start
                .into_iter()
                .chain(criterion)
                .chain([pick.document.title.clone(), pick.reason.clone()])
                .collect()
        };
        self.picks.iter().map(row).collect()
    }

    fn show(&self, screen: &mut Screen, context: &Context) -> io::Result<()> {
        show_picks(self, screen)?;
        let Some((text, next)) = advice(self) else { return Ok(()) };
        if !self.picks.is_empty() {
            screen.gap()?;
        }
        screen.say(&PLAIN, &text)?;
        screen.command(&context.command(&next))
    }
}
