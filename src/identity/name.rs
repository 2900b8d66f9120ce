//! Authors' names, in the orders that sources write them.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::fold::{fold, fold_into, listed};

/// Words that mark a body, not a person. Common surnames, such as Bank and Board, are left out.
static INSTITUTION: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "Academy Administration Agency Association Center Centers Centre Collaboration Collaborative \
     Collaborators College Commission Committee Consortium Corporation Council Department \
     Federation Foundation GmbH Group Inc Inc. Initiative Institute Institutes Investigators \
     Laboratory Ltd Ltd. Ministry Nations Network Office Organisation Organization Program \
     Programme Project Society Team University collaboration consortium group investigators \
     team for of on"
        .split(' ')
        .collect()
});
/// The words of a family name that are compared, each with the whole of the other name.
const LONGEST: usize = 16;
const PARTICLES: &str = "al bin da das de del della den der di dos du el la le ten ter van von zu";

/// A person or an institution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    family: &'a str,
    given: &'a str,
}

impl<'a> Name<'a> {
    /// Reads `Family, Given`, `Given Family`, `Family GG` or the name of an institution.
    pub fn parse(text: &'a str) -> Self {
        let text = text.trim();
        if text.split([' ', ',']).any(|word| INSTITUTION.contains(word)) {
            return Self { family: text, given: "" };
        }
        let mut parts = text.split(',').map(str::trim).filter(|part| !is_suffix(part));
        match (parts.next().map(without_suffix), parts.next()) {
            (Some(family), Some(given)) if !given.is_empty() => Self { family, given },
            (whole, _) => Self::without_comma(whole.unwrap_or(text)),
        }
    }

    fn without_comma(text: &'a str) -> Self {
        let mut family = text;
        while let Some((rest, _)) = family.rsplit_once(' ').filter(|(_, last)| is_initials(last)) {
            family = rest.trim_end();
        }
        if family.len() < text.len() && !(family.contains('.') && is_initials(family)) {
            return Self { family, given: text[family.len()..].trim_start() };
        }
        let mut gaps = text.match_indices(' ').map(|(at, _)| at);
        let last = gaps.next_back();
        let before_particle = gaps.find(|&at| {
            let word = text[at + 1..].split(' ').next().unwrap_or_default();
            word.starts_with(char::is_lowercase) || (word.len() <= 5 && listed(PARTICLES, word))
        });
        let (given, family) = text.split_at(before_particle.or(last).unwrap_or(0));
        Self { family: family.trim_start(), given }
    }

    /// The family name as it was written, or the whole name of an institution.
    pub fn family(&self) -> &'a str {
        self.family
    }

    /// The given names or initials as they were written. An institution has none.
    pub fn given(&self) -> &'a str {
        self.given
    }

    /// The folded family name and first given name, which is an initial where there is no more.
    pub fn key(&self) -> String {
        if self.given.is_empty() {
            return fold(self.family);
        }
        let first = self.given.split([' ', '.']).next().unwrap_or_default();
        let initial = first.matches(char::is_alphabetic).next().filter(|_| is_initials(first));
        let mut key = self.surname();
        key.push(' ');
        fold_into(&mut key, initial.unwrap_or(first), false);
        key
    }

    /// The family name's last word, folded. `Given Family` does not show where a family name of
    /// several words begins, so only this word is the same in every order.
    pub(super) fn surname(&self) -> String {
        let mut surname = String::with_capacity(self.family.len() + self.given.len() + 1);
        fold_into(&mut surname, self.family.rsplit(' ').next().unwrap_or_default(), false);
        surname
    }

    /// Whether both can be one person. Databases swap the parts of a name and cut double names.
    fn resembles(&self, other: &Self) -> bool {
        if self.surname() == other.surname() {
            let initials = |name: &Self| fold(&name.given.replace(char::is_lowercase, ""));
            let (own, others) = (initials(self), initials(other));
            return own.is_empty()
                || others.is_empty()
                || own.chars().any(|c| c != ' ' && others.contains(c));
        }
        let within = |a: &Self, b: &Self| {
            let whole = fold(&[b.given, b.family].join(" "));
            fold(a.family)
                .split(' ')
                .take(LONGEST)
                .any(|word| word.len() > 1 && !listed(PARTICLES, word) && listed(&whole, word))
        };
        let people = !self.given.is_empty() && !other.given.is_empty();
        people && (within(self, other) || within(other, self))
    }
}

/// Whether two lists have the same first author, or else most of their leading authors in common.
pub fn same_authors<'a>(a: &'a [String], b: &'a [String]) -> bool {
    let [a, b] = [a, b].map(|list| list.iter().take(8).map(|name| Name::parse(name)).collect_vec());
    let shared = || a.iter().filter(|name| b.iter().any(|other| name.resembles(other))).count();
    a.first().zip(b.first()).is_some_and(|(a, b)| a.resembles(b))
        || 2 * shared() > a.len().max(b.len())
}

fn is_initials(word: &str) -> bool {
    word.chars().all(|c| c.is_uppercase() || matches!(c, '.' | '-'))
        && (1..=3).contains(&word.matches(char::is_uppercase).count())
}

fn is_suffix(word: &str) -> bool {
    matches!(word.trim_end_matches('.'), "Jr" | "Sr" | "II" | "III" | "2nd" | "3rd" | "PhD")
}

fn without_suffix(text: &str) -> &str {
    text.rsplit_once(' ').filter(|(_, last)| is_suffix(last)).map_or(text, |(rest, _)| rest)
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn every_order_gives_the_same_family_and_key() {
        for (spellings, family, key) in [
            (&["Nicolas Lell", "Lell, Nicolas", "Nicolas J. Lell"][..], "Lell", "lell nicolas"),
            (
                &["Smith JA", "Smith, J.A.", "J. A. Smith", "Smith J. A.", "Smith, JA"],
                "Smith",
                "smith j",
            ),
            (
                &["Ludwig van Beethoven", "van Beethoven, Ludwig"],
                "van Beethoven",
                "beethoven ludwig",
            ),
            (&["Zhi-Qiang Xu", "Xu, Zhiqiang"], "Xu", "xu zhiqiang"),
            (&["Ann Núñez Jr.", "Núñez, Jr., Ann", "Ann Núñez, Jr"], "Núñez", "nunez ann"),
            (
                &["World Health Organization"],
                "World Health Organization",
                "world health organization",
            ),
            (&["Plato"], "Plato", "plato"),
            (&["", " "], "", ""),
        ] {
            for name in spellings.iter().map(|text| Name::parse(text)) {
                assert_eq!((name.family(), name.key().as_str()), (family, key), "{name:?}");
            }
        }
    }

    #[test]
    fn a_double_family_name_has_one_key() {
        let key = |text| Name::parse(text).key();
        assert_eq!(key("Gabriel García Márquez"), key("García Márquez, Gabriel"));
        assert_ne!(key("Wei Wang"), key("Wen Wang"));
    }
}
