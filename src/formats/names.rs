//! Lists of people or keywords that come as one text.

use itertools::Itertools;

use super::limits;
use crate::identity::Name;

/// Whether a name has no given and family part, as that of an institution.
pub fn is_institution(name: &str) -> bool {
    Name::parse(name).given().is_empty()
}

/// The authors in `A; B`, `A and B`, `Given Family, Given Family` or `Family, G., Family, G.`.
pub fn authors(text: &str) -> Vec<String> {
    // Left whole, for the cleaning step to refuse.
    if text.len() > limits::FIELD {
        return vec![text.to_owned()];
    }
    let names = if text.contains([';', '\n']) {
        text.split([';', '\n']).map(str::to_owned).collect()
    } else if is_institution(text) && text.matches(',').count() < 2 {
        vec![text.to_owned()]
    } else {
        text.split(" and ").flat_map(|part| part.split(" & ")).flat_map(split_at_commas).collect()
    };
    names.iter().map(|name| with_comma(without_number(name.trim()))).collect()
}

fn split_at_commas(text: &str) -> Vec<String> {
    let parts = text
        .split(',')
        .map(str::trim)
        .filter(|part| !["", "Jr.", "Sr."].contains(part))
        .collect_vec();
    let full = parts.iter().filter(|part| part.contains(' ') && !is_initials(part)).count();
    // A list of whole names has no bare surname at every other place.
    let inverted = parts.iter().skip(1).step_by(2).all(|part| is_initials(part))
        || (parts.iter().step_by(2).all(|part| !part.contains(' ')) && full > 0);
    if parts.len() % 2 == 0 && inverted {
        parts.chunks(2).map(|pair| pair.join(", ")).collect()
    } else if parts.len() > 3 || (full >= 2 && !text.starts_with(char::is_lowercase)) {
        parts.into_iter().map(str::to_owned).collect()
    } else {
        vec![text.to_owned()]
    }
}

/// Scopus puts its author number after a name.
fn without_number(name: &str) -> &str {
    let numbered = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    numbered.filter(|(_, number)| number.parse::<u64>().is_ok()).map_or(name, |(name, _)| name)
}

/// `Family, GG` for `Family GG`, whose last word would pass for the family name.
pub fn with_comma(name: &str) -> String {
    match name.rsplit_once(' ') {
        Some((family, last))
            if is_initials(last) && !name.contains(',') && !is_institution(name) =>
        {
            format!("{family}, {last}")
        }
        _ => name.to_owned(),
    }
}

fn is_initials(text: &str) -> bool {
    let letters = text.chars().filter(|c| !matches!(c, '.' | '-' | ' '));
    (1..=3).contains(&letters.clone().count()) && letters.clone().all(char::is_uppercase)
}

/// The keywords in a text: apart at semicolons or line ends, or else at commas.
pub fn keywords(text: &str) -> Vec<String> {
    let separators: &[char] = if text.contains([';', '\n']) { &[';', '\n'] } else { &[','] };
    text.split(separators).map(|word| word.trim().to_owned()).filter(|w| !w.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn authors_are_told_apart_and_institutions_stay_whole() {
        for (text, expected) in [
            ("Curie, Marie (123); Bohr, Niels (45)", "Curie, Marie|Bohr, Niels"),
            ("Curie M, Bohr NHD.", "Curie, M|Bohr, NHD."),
            ("Curie, M., Bohr, N. H., & Born, M.", "Curie, M.|Bohr, N. H.|Born, M."),
            ("Curie, M., Bohr, N., Jr., Born, M.", "Curie, M.|Bohr, N.|Born, M."),
            ("Curie, Marie, Bohr, Niels H.", "Curie, Marie|Bohr, Niels H."),
            ("Marie Curie, Niels Bohr and Max Born", "Marie Curie|Niels Bohr|Max Born"),
            ("van der Waals, Johannes Diderik", "van der Waals, Johannes Diderik"),
            ("Food and Drug Administration", "Food and Drug Administration"),
        ] {
            assert_eq!(authors(text).join("|"), expected);
        }
    }
}
