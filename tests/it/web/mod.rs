//! `serve`: the pages and the API give the command line's answers.

mod access;
mod privacy;
pub mod server;

use serde_json::json;
use server::{Server, each};

use crate::harness::{Docrec, planted};
use crate::mock::{Mock, Paper};

const PAGES: [&str; 9] = [
    "/",
    "/?diversity=criteria&since=2015",
    "/search?q=language",
    "/library",
    "/saved",
    "/history",
    "/profile",
    "/sources",
    "/settings",
];

#[test]
fn the_printed_link_opens_the_command_lines_list() {
    let docrec = Docrec::sample();
    let server = Server::start(&docrec);
    let expected = docrec.ids(&["recommend", "--top", "20"]);
    let page = server.stranger().text(&server.link[server.owner.origin.len()..]);
    let shown = page.split("data-id=\"").skip(1).map(|rest| rest.split('"').next().unwrap());
    assert_eq!(shown.collect::<Vec<_>>(), expected);
    assert_eq!(each(&server.owner.get("/api/feed")["papers"], "id"), expected);
}

#[test]
fn every_page_opens_on_a_library_that_is_yet_to_be_made() {
    let docrec = Docrec::new();
    let server = Server::start(&docrec);
    for page in PAGES {
        assert!(server.owner.text(page).contains("<h1"), "{page}");
    }
}

#[test]
fn the_demo_serves_the_sample_and_leaves_the_users_library_alone() {
    let docrec = Docrec::new();
    let server = Server::of(docrec.command(&["demo", "--serve"]));
    assert_eq!(server.owner.get("/api/papers")["total"], 120);
    assert!(!docrec.library().exists());
}

#[test]
fn the_server_and_the_command_line_see_each_others_changes_at_once() {
    let docrec = Docrec::with(planted(3, 20));
    let server = Server::start(&docrec);
    let best = || each(&server.owner.get("/api/feed?top=1")["papers"], "id").remove(0);
    docrec.ok(&["add-rating", "s1-0", "5"]);
    assert!(best().starts_with("s1-"));
    server.owner.ok("POST /api/undo", "");
    server.owner.ok("PUT /api/rating", json!({"document": "s2-0", "overall": 4.5, "topic": 5}));
    assert!(best().starts_with("s2-"));
    let rows = docrec.rows(&["export-ratings"]);
    assert_eq!((rows.len(), &*rows[0]["overall"], &*rows[0]["topic"]), (1, "4.5", "5"));
    docrec.import([json!({"id": "late", "title": "Quokka migration"})], &[]);
    assert_eq!(each(&server.owner.get("/api/search?q=quokka"), "id"), ["late"]);
}

#[test]
fn a_feed_held_to_an_interest_outlasts_a_change_of_its_name() {
    let docrec = Docrec::with(planted(3, 20));
    let likes: String = (0..16).map(|at| format!("s{}-{at},5\n", at % 2)).collect();
    docrec.rate_all(&format!("document,overall\n{likes}"));
    let server = Server::start(&docrec);
    let name = each(&server.owner.get("/api/profile")["interests"], "name").remove(1);
    let earlier = name.split(", ").next().unwrap().to_owned() + ",%20forgotten";
    assert!(
        server
            .owner
            .text(&format!("/?interest={earlier}"))
            .contains(&format!("\"{name}\" selected"))
    );
}

#[test]
fn clients_that_rate_at_once_lose_nothing() {
    let docrec = Docrec::with(planted(4, 10));
    let server = Server::start(&docrec);
    std::thread::scope(|scope| {
        for subject in 0..4 {
            let reader = server.colleague(&docrec, &format!("r{subject}"));
            scope.spawn(move || {
                for number in 0..5 {
                    reader.ok(
                        "PUT /api/rating",
                        json!({"document": format!("s{subject}-{number}"), "overall": 5}),
                    );
                    assert_eq!(each(&reader.get("/api/feed?top=10")["papers"], "id").len(), 10);
                }
            });
        }
    });
    assert_eq!(docrec.json(&["check"])["ratings"], 20);
}

#[test]
fn a_reader_saves_files_mutes_and_exports() {
    let docrec = Docrec::sample();
    let server = Server::start(&docrec);
    let me = &server.owner;
    me.ok("PUT /api/mark", json!({"document": "he2016", "mark": "saved", "on": true}));
    assert_eq!(each(&me.get("/api/saved"), "id"), ["he2016"]);
    me.ok("PUT /api/filing", json!({"document": "he2016", "collection": "Vision"}));
    me.ok("PATCH /api/collections", json!({"name": "Vision", "new_name": "Sight"}));
    assert_eq!(me.get("/api/paper?document=he2016")["collections"], json!(["Sight"]));
    let bibtex = me.text("/api/exports/papers?format=bibtex&within=Sight");
    assert!(bibtex.contains("Residual") && bibtex.matches("\n@").count() == 0, "{bibtex}");
    me.ok("PUT /api/steering", json!({"subject": "language", "steer": "mute"}));
    let titles = each(&me.get("/api/feed")["papers"], "title").join(" ");
    assert!(!titles.to_lowercase().contains("language"), "{titles}");
    me.ok("PATCH /api/paper?document=he2016", json!({"venue": "Elsewhere"}));
    assert_eq!(docrec.json(&["show", "he2016"])["venue"], "Elsewhere");
    me.ok("DELETE /api/paper?document=he2016", "");
    assert_eq!(me.status("/paper?document=he2016"), 404);
    docrec.ok(&["check"]);
}

#[test]
fn bad_requests_are_refused_in_json_with_the_cause() {
    let docrec = Docrec::sample();
    let server = Server::start(&docrec);
    for (call, body, status, cause) in [
        ("PUT /api/rating", r#"{"document": "he2016", "overall": 7}"#, 422, "from 1 to 5"),
        ("PUT /api/rating", r#"{"document": "he2016"}"#, 422, "at least one score"),
        ("PUT /api/rating", r#"{"document": "none such", "overall": 3}"#, 404, "no paper"),
        ("PUT /api/rating", "{", 400, "JSON"),
        ("PUT /api/rating", &" ".repeat((1 << 20) + 1), 413, "1 MiB"),
        ("GET /api/feed?since=soon", "", 422, "7d"),
        ("GET /api/feed?top=-1", "", 400, "top"),
        ("POST /api/uploads/papers?name=a.txt", "Dear diary", 422, "a.txt: no bibliography"),
        ("GET /api/nothing", "", 404, "Not Found"),
    ] {
        let reply = server.owner.send(call, body);
        assert_eq!(reply.status, status, "{call}: {}", reply.text);
        assert!(
            reply.text.starts_with("{\"error\":") && reply.text.contains(cause),
            "{}",
            reply.text
        );
    }
}

#[test]
fn markup_in_a_paper_stays_text_and_its_links_stay_on_the_web() {
    let deep = format!("${}x{}$ ${}$", "{".repeat(249), "}".repeat(249), "{".repeat(499));
    let docrec = Docrec::with([json!({
        "id": "x\"><i>", "title": "On $x<y$ and <marquee onstart=a>language", "abstract": deep,
        "authors": ["<marquee>"], "url": "javascript:alert(1)", "doi": "10.1000/a#b",
    })]);
    let server = Server::start(&docrec);
    for path in ["/", "/library", "/search?q=%22%3E%3Cmarquee%3E", "/paper?document=x%22%3E%3Ci%3E"]
    {
        let page = server.owner.text(path);
        assert!(["<marquee", "<i>", "javascript:"].iter().all(|bad| !page.contains(bad)), "{page}");
    }
    assert!(server.owner.text("/").contains("<math><mi>x</mi><mo>&lt;</mo><mi>y</mi></math>"));
    let links = &server.owner.get("/api/papers")["papers"][0]["links"];
    assert_eq!(each(links, "url"), ["https://doi.org/10.1000/a%23b"]);
}

/// A server whose services are the mock's.
fn online(docrec: &Docrec, mock: &Mock) -> Server {
    let mut command = docrec.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.env_remove("DOCREC_OFFLINE").env("DOCREC_SERVICES", &mock.address);
    Server::of(command)
}

fn yesterdays(number: usize) -> Paper {
    Paper::new(number, docrec::Since::at(docrec::now() - 86_400).0)
}

#[test]
fn a_colleague_follows_a_subject_and_gets_a_private_digest() {
    let (docrec, mock) = (Docrec::with(planted(2, 20)), Mock::start((1..=3).map(yesterdays)));
    let server = online(&docrec, &mock);
    let ada = server.colleague(&docrec, "ada");
    ada.ok("POST /api/sources", json!({"source": "cs.LG"}));
    assert_eq!(each(&ada.get("/api/sources")["followed"], "source"), ["arxiv:cs.LG"]);
    assert_eq!(server.owner.get("/api/sources")["followed"], json!([]));
    ada.ok("PUT /api/rating", json!({"document": yesterdays(1).arxiv(), "overall": 5}));
    let address = ada.ok("POST /api/digest-address", "")["link"].as_str().unwrap().to_owned();
    for _ in 0..2 {
        assert_eq!(
            server.stranger().text(&address).matches("<title>Neurons of kind 2<").count(),
            1
        );
    }
    let key = address.rsplit('/').next().unwrap();
    assert_eq!(server.stranger().holding(key).status("/api/me"), 401);
    docrec.ok(&["readers", "revoke", "ada"]);
    assert_eq!(server.stranger().status(&address), 404);
}

#[test]
fn only_the_owner_makes_the_server_fetch_an_address() {
    let (docrec, mock) = (Docrec::new(), Mock::start([yesterdays(1)]));
    let server = online(&docrec, &mock);
    let feed = json!({"source": format!("{}/feed", mock.address)});
    assert_eq!(server.colleague(&docrec, "ada").send("POST /api/sources", &feed).status, 403);
    assert!(mock.requests().is_empty());
    assert_eq!(server.owner.ok("POST /api/sources", &feed)["message"], "Fetched 1 new paper.");
}

#[test]
fn sources_are_fetched_unasked() {
    let (docrec, mock) = (Docrec::new(), Mock::start([yesterdays(1)]));
    Server::start(&docrec).owner.ok("POST /api/sources", json!({"source": "cs.LG"}));
    let server = online(&docrec, &mock);
    let arrived = (0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(100));
        server.owner.get("/api/papers")["total"] == 1
    });
    assert!(arrived);
}
