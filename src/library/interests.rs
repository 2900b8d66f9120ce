//! Naming, declaring and retiring a reader's interests.

use itertools::Itertools;

use super::find::{self, Finder};
use super::{Library, View, collections};
use crate::catalogue::Field;
use crate::identity::fold;
use crate::ids::{DocumentId, ReaderId};
use crate::math::Packed;
use crate::model::hybrid::{self, Hybrid, Interest};
use crate::update::ratings::{self, Target};
use crate::{Criterion, Error, Rating, Result};

const NAME_WORDS: usize = 3;
const LONGEST_SENTENCE: usize = 20_000;
/// A liked paper is retired with an interest if it is at least this close to it.
const RETIRED_WITH: f32 = 0.7;

impl Library {
    /// Declares an interest, or adds to one. It is described by a sentence, and by the papers of
    /// the reader's collection of the same name, in which `papers` are filed.
    pub fn declare_interest(
        &self,
        reader: &str,
        name: &str,
        sentence: Option<&str>,
        papers: &[String],
    ) -> Result<()> {
        let name = &collections::vetted(name)?;
        if sentence.is_some_and(|sentence| sentence.len() > LONGEST_SENTENCE) {
            return Err(Error::Invalid(format!(
                "describe an interest in at most {LONGEST_SENTENCE} bytes"
            )));
        }
        self.write(|view| {
            let (reader, finder) = (ratings::enrol(view.store, reader)?, Finder::new(view.store));
            let records: Vec<_> = papers.iter().map(|paper| finder.find(paper).map(|found| found.record)).try_collect()?;
            if !records.is_empty() {
                collections::file(view.store, reader, name, &records)?;
            }
            view.store.declare_interest(reader, name, sentence)?;
            if view.declared(reader)?.iter().any(|i| is_called(i, name) && !i.vectors(view.catalogue).is_empty()) {
                return Ok(());
            }
            Err(Error::Invalid(format!(
                "nothing describes '{name}': give a sentence with --about, papers with --like or --from, or the name of a collection of yours"
            )))
        })
    }

    /// Retires an interest, and returns its name and how many likes went with it. Those papers
    /// keep their ratings and stay off the reader's lists, but teach the profile nothing.
    pub fn retire_interest(&self, reader: &str, name: &str) -> Result<(String, usize)> {
        self.write(|view| {
            let reader = ratings::enrol(view.store, reader)?;
            let interests = view.hybrid().interests(Some(reader))?;
            let (at, name) = view.find_interest(&interests, name)?;
            if interests[at].declared.is_some() {
                return view.store.drop_interest(reader, &name).map(|()| (name, 0));
            }
            let mut shelf = view.store.shelf(reader)?;
            shelf.retain(|rated| {
                rated.rating.retired.is_none() && rated.rating.stars(Criterion::Topic) > Some(2.0)
            });
            let liked: Vec<_> = shelf.iter().map(|rated| rated.document).collect();
            let home = |document| {
                interests.iter().position(|i| i.declared.is_none() && i.examples.contains(document))
            };
            let kinships = liked.iter().zip(hybrid::kinships(&interests, &liked, view.catalogue));
            let own = kinships.filter(|(d, kin)| {
                home(d).or((kin.closeness >= RETIRED_WITH).then_some(kin.interest)) == Some(at)
            });
            Ok((
                name,
                view.set_retired(
                    reader,
                    own.map(|(&document, _)| document).collect(),
                    Some(crate::now()),
                )?,
            ))
        })
    }

    /// Takes up every retired interest again, and returns how many likes came back.
    pub fn revive_interests(&self, reader: &str) -> Result<usize> {
        self.write(|view| {
            let reader = ratings::enrol(view.store, reader)?;
            let retired = view
                .store
                .shelf(reader)?
                .into_iter()
                .filter(|rated| rated.rating.retired.is_some());
            view.set_retired(reader, retired.map(|rated| rated.document).collect(), None)
        })
    }
}

fn is_called(interest: &Interest, name: &str) -> bool {
    interest.declared.as_ref().is_some_and(|declared| declared.0.eq_ignore_ascii_case(name))
}

impl View<'_> {
    pub(super) fn hybrid(&self) -> Hybrid<'_> {
        Hybrid::new(self.catalogue, self, None)
    }

    pub(super) fn declared(&self, reader: ReaderId) -> Result<Vec<Interest>> {
        let declare = |(name, sentence, collection): (String, String, Option<i64>)| {
            let papers = collection.map(|id| self.store.filed(id)).transpose()?.unwrap_or_default();
            let sentence = self.catalogue.weigh(Field::Text, &self.features_of(&sentence));
            Ok(Interest::declare(name, papers, sentence, self.catalogue))
        };
        self.store.interests(reader)?.into_iter().map(declare).collect()
    }

    /// The interest, or else the collection, that a list is to be held to.
    pub(super) fn interest(
        &self,
        reader: Option<ReaderId>,
        name: &str,
        discreet: bool,
    ) -> Result<Interest> {
        let mut interests = self.hybrid().interests(reader)?;
        let collection = find::collection(self.store, reader, name, discreet);
        match collection {
            Ok(papers) if !interests.iter().any(|interest| is_called(interest, name)) => {
                Ok(Interest::declare(name.into(), papers, Packed::default(), self.catalogue))
            }
            _ => self.find_interest(&interests, name).map(|(at, _)| interests.swap_remove(at)),
        }
    }

    /// A declared interest's own name, or a found one's strongest words.
    pub(super) fn interest_name(&self, interest: &Interest) -> Result<String> {
        if let Some((name, _)) = &interest.declared {
            return Ok(name.clone());
        }
        if interest.mixed {
            return Ok("mixed subjects".into());
        }
        let (profile, likes) = interest.rocchio(&[], self.catalogue);
        let terms = hybrid::weighted_terms(&profile, likes, self.catalogue);
        let named =
            self.named(Field::Text, terms.into_iter().take(NAME_WORDS), &interest.examples)?;
        let name = named.into_iter().map(|weighted| weighted.name).join(", ");
        match interest.examples.first() {
            Some(&first) if name.is_empty() => Ok(self.record(first)?.short_title(40).into()),
            _ => Ok(name),
        }
    }

    /// The place and the name of the interest that has this name, this number or these words in its name.
    fn find_interest(&self, interests: &[Interest], asked: &str) -> Result<(usize, String)> {
        let real = interests.iter().filter(|interest| interest.claim > 0.0);
        let names: Vec<_> = real.map(|interest| self.interest_name(interest)).try_collect()?;
        let words = fold(asked);
        let tests: [&dyn Fn(usize) -> bool; 3] = [
            &|at| names[at] == asked || !words.is_empty() && fold(&names[at]) == words,
            &|at| asked.trim().parse() == Ok(at + 1),
            &|at| {
                !words.is_empty()
                    && words
                        .split(' ')
                        .all(|word| fold(&names[at]).split(' ').any(|own| own.starts_with(word)))
            },
        ];
        if let Some(at) =
            tests.iter().find_map(|test| (0..names.len()).filter(|&at| test(at)).exactly_one().ok())
        {
            return Ok((at, names[at].clone()));
        }
        let listed: String =
            (1..).zip(&names).map(|(number, name)| format!("\n  {number}  {name}")).collect();
        Err(Error::Invalid(match listed.as_str() {
            "" => format!(
                "there is no interest '{asked}'. Like a few papers on one subject, or declare it with `docrec interest`"
            ),
            _ => format!("'{asked}' does not name one of your interests. Give its number:{listed}"),
        }))
    }

    fn set_retired(
        &self,
        reader: ReaderId,
        documents: Vec<DocumentId>,
        retired: Option<i64>,
    ) -> Result<usize> {
        let mut targets = Vec::new();
        for &document in &documents {
            targets.extend(
                self.store
                    .ratings_of(reader, document)?
                    .pop()
                    .map(|(record, _)| (Target { document, record }, ())),
            );
        }
        ratings::revise(self.store, reader, targets, |rating, ()| {
            Some(Rating { retired, ..rating? })
        })?;
        self.upkeep.refresh(self.catalogue, reader)?;
        Ok(documents.len())
    }
}
