//! The real binary serving a scratch library, and its visitors.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use ureq::http::{HeaderMap, Request};

use crate::harness::Docrec;

pub struct Server {
    child: Child,
    /// The first line of its output.
    pub link: String,
    pub owner: Visitor,
}

#[derive(Clone)]
pub struct Visitor {
    pub origin: String,
    headers: Vec<(&'static str, String)>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Server {
    pub fn start(docrec: &Docrec) -> Self {
        Self::of(docrec.command(&["serve", "--listen", "127.0.0.1:0"]))
    }

    pub fn of(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (origin, token) = link.split_once("/?token=").unwrap();
        let owner = Visitor { origin: origin.into(), headers: Vec::new() }.holding(token);
        Self { child, link, owner }
    }

    pub fn stranger(&self) -> Visitor {
        Visitor { origin: self.owner.origin.clone(), headers: Vec::new() }
    }

    /// A reader to whom `docrec readers add` has given a token.
    pub fn colleague(&self, docrec: &Docrec, name: &str) -> Visitor {
        self.stranger().holding(docrec.json(&["readers", "add", name])["token"].as_str().unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

impl Visitor {
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut visitor = self.clone();
        visitor.headers.push((name, value.into()));
        visitor
    }

    pub fn holding(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// `call` is a method and a path.
    pub fn send(&self, call: &str, body: impl ToString) -> Reply {
        self.attempt(call, body).unwrap()
    }

    /// As [`Visitor::send`], to a server that may have gone.
    pub fn attempt(&self, call: &str, body: impl ToString) -> Result<Reply, ureq::Error> {
        let (method, path) = call.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let request = request.header("content-type", "application/json");
        let config = ureq::config::Config::builder().http_status_as_error(false).proxy(None);
        let agent = config.allow_non_standard_methods(true).build().new_agent();
        let (head, mut body) = agent.run(request.body(body.to_string()).unwrap())?.into_parts();
        Ok(Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            text: body.read_to_string()?,
        })
    }

    pub fn status(&self, path: &str) -> u16 {
        self.send(&format!("GET {path}"), "").status
    }

    /// The body of a `GET` that must succeed.
    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        let reply = self.send(&format!("GET {path}"), "");
        assert_eq!(reply.status, 200, "{path}: {}", reply.text);
        reply.text
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    /// The answer to a change that must succeed.
    #[track_caller]
    pub fn ok(&self, call: &str, body: impl ToString) -> Value {
        let reply = self.send(call, body);
        assert_eq!(reply.status, 200, "{call}: {}", reply.text);
        serde_json::from_str(&reply.text).unwrap()
    }
}

/// One field of each object of a list.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap().into()).collect()
}
