//! The examples of the README, the manual and `--help`, through the real binary.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::harness::{Docrec, Ran};
use crate::online::{Online, on_subject};
use crate::shelving::zotero;
use crate::web::server::Server;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// These need a terminal or a download, so only their arguments are checked.
const NOT_RUN: [&str; 2] = ["embed", "triage"];

fn pages() -> Vec<(PathBuf, String)> {
    let entries = [ROOT.into(), Path::new(ROOT).join("docs")].map(|it| fs::read_dir(it).unwrap());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace('\r', ""))).collect()
}

/// The commands of a page's shell blocks, and those after a prompt in its other blocks.
fn examples(page: &str) -> Vec<Vec<String>> {
    let (page, mut lines) = (page.replace("\\\n", ""), Vec::new());
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        let is_shell = ["", "sh", "crontab"].contains(&language);
        let prompted = |line| ["$ ", "» "].iter().find_map(|it| str::strip_prefix(line, it));
        lines.extend(text.lines().filter_map(|line| prompted(line).or(is_shell.then_some(line))));
    }
    lines.into_iter().flat_map(commands).collect()
}

/// The words of each command on a line of a shell or a crontab.
fn commands(line: &str) -> Vec<Vec<String>> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " *".contains(c));
    let words = shlex::split(&line.replace("; docrec", " && docrec")).expect(line);
    words.split(|word| word == "&&" || word == "|").map(<[_]>::to_vec).collect()
}

/// The sample library, the files that the examples name, and the mock as every service.
fn setting() -> Online {
    let mut online = Online::new((0..6).map(|n| on_subject(n % 2, n, n)));
    online.docrec = Docrec::sample();
    let docrec = &online.docrec;
    zotero(docrec);
    let entry = |key: &str| format!("@article{{{key}, title = {{Speech recognition for {key}}}}}");
    fs::create_dir(docrec.path("papers")).unwrap();
    for name in ["refs.bib", "library.bib", "draft.bib", "papers/notes.bib"] {
        docrec.write(name, entry("smith2020") + &entry("jones2021"));
    }
    docrec.write("scopus.csv", "Title,Year\nLichens on bark,2021\n");
    let file = fs::File::create(docrec.path("big.ris.gz")).unwrap();
    let mut packed = flate2::write::GzEncoder::new(file, flate2::Compression::fast());
    packed.write_all(b"TY  - JOUR\nTI  - Ferns of the coast\nER  -\n").unwrap();
    docrec.ok(&["import", "refs.bib", "--liked", "--collection", "Thesis"]);
    online
}

fn run(online: &Online, words: &[&str]) {
    match words {
        ["docrec", arguments @ ..] => docrec(online, arguments),
        ["curl", arguments @ ..] => curl(&online.docrec, arguments),
        ["cargo", "run", rest @ ..] => match rest.strip_prefix(&["--release"]).unwrap_or(rest) {
            ["--example", name, ..] => {
                let example = Path::new(ROOT).join("examples").join(name);
                assert!(example.is_dir() || example.with_extension("rs").is_file(), "{words:?}");
            }
            ["--", arguments @ ..] => docrec(online, arguments),
            _ => {}
        },
        _ => {}
    }
}

fn docrec(online: &Online, words: &[&str]) {
    let (words, redirection) =
        words.split_at(words.iter().take_while(|word| !word.starts_with('>')).count());
    let serves = words[0] == "serve" || words.contains(&"--serve");
    // Paths stay in the scratch folder, and addresses on this machine.
    let confined = |word: &&str| match word.strip_prefix("~/").or(word.strip_prefix('/')) {
        Some(path) => {
            let path = online.docrec.path(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            path.display().to_string()
        }
        None if word.contains("://") && !serves => format!("{}/feed", online.mock.address),
        None => word.to_string(),
    };
    let mut command = online.command(&[]);
    command.args(words.iter().map(confined));
    if NOT_RUN.contains(&words[0]) || words.contains(&"--listen") {
        command.arg("--help");
    } else if serves {
        command.args(["--listen", "127.0.0.1:0"].iter().filter(|_| words[0] == "serve"));
        return drop(Server::of(command));
    }
    let ran = Ran::of(command);
    assert_eq!(ran.code, 0, "docrec {words:?}: {}", ran.err);
    if let [">", file] = redirection {
        online.docrec.write(&confined(file), ran.out);
    }
}

/// Sends the request to a server of the test's own.
fn curl(docrec: &Docrec, arguments: &[&str]) {
    let value = |option| arguments.windows(2).find(|pair| pair[0] == option).map(|pair| pair[1]);
    let path = arguments.iter().find_map(|word| word.strip_prefix("http://127.0.0.1:7878"));
    assert_eq!(value("-H"), Some("Authorization: Bearer $TOKEN"));
    let call = format!("{} {}", value("-X").unwrap_or("GET"), path.unwrap());
    Server::start(docrec).owner.ok(&call, value("--json").unwrap_or_default());
}

fn strs(words: &[String]) -> Vec<&str> {
    words.iter().map(String::as_str).collect()
}

#[test]
fn each_pages_examples_run_in_their_order() {
    let pages = pages().into_iter().map(|(path, text)| (path, examples(&text)));
    let pages: Vec<_> = pages.filter(|(_, examples)| !examples.is_empty()).collect();
    assert!(pages.iter().map(|(_, examples)| examples.len()).sum::<usize>() > 40);
    std::thread::scope(|scope| {
        for (path, examples) in &pages {
            let page = std::thread::Builder::new().name(path.display().to_string());
            let follow = move || {
                let online = setting();
                examples.iter().for_each(|words| run(&online, &strs(words)));
            };
            page.spawn_scoped(scope, follow).unwrap();
        }
    });
}

#[test]
fn prose_and_help_name_only_commands_and_options_that_exist() {
    let (docrec, pages) = (Docrec::new(), pages());
    // The changelog may name what is gone.
    let prose = pages.iter().filter(|(path, _)| !path.ends_with("CHANGELOG.md"));
    let prose = prose.flat_map(|(_, text)| text.split("```").step_by(2));
    let quoted = prose.flat_map(|text| text.split('`').skip(1).step_by(2));
    // The man page holds every command's help, in which a remark follows two spaces.
    let help = docrec.ok(&["generate", "man"]).replace("\\-", "-").replace("\\*(Aq", "'");
    let helped = help.lines().filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
    let mut lines: Vec<_> = quoted.chain(helped).filter(|it| it.starts_with("docrec ")).collect();
    lines.sort_unstable();
    lines.dedup();
    assert!(lines.len() > 60, "{lines:?}");
    for words in lines.into_iter().flat_map(commands).filter(|words| words[0] == "docrec") {
        let arguments = strs(&words[1..]).into_iter().take_while(|word| !word.starts_with('>'));
        let complaint = docrec.run(&Vec::from_iter(arguments.chain(["--help"]))).err;
        let unknown = ["unexpected argument", "unrecognized subcommand"];
        assert!(!unknown.iter().any(|it| complaint.contains(it)), "{words:?}: {complaint}");
    }
}

#[test]
fn completions_and_the_man_page_know_the_commands_and_need_no_library() {
    let docrec = Docrec::new();
    for what in ["bash", "elvish", "fish", "powershell", "zsh", "man"] {
        let text = docrec.ok(&["generate", what]).replace("\\-", "-");
        assert!(text.contains("add-rating") && text.contains("liked-in"), "{what}");
    }
    assert!(!docrec.library().exists());
}
