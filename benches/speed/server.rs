//! `docrec serve` on loopback, and a feed there for it to follow.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use ureq::http::Request;

use crate::Result;
use crate::corpus::Corpus;
use crate::stage::Stage;

/// Only so much of a reply is kept, so that an export does not swell this process.
const KEPT: u64 = 1 << 20;

pub struct Server {
    pub child: Child,
    origin: String,
    token: String,
    agent: ureq::Agent,
}

impl Server {
    pub fn start(stage: &Stage) -> Result<Self> {
        let mut command = stage.command();
        command.args(["serve", "--listen", "127.0.0.1:0", "--reader", &stage.inputs.readers[0]]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut link = String::new();
        BufReader::new(child.stdout.take().ok_or("no output")?).read_line(&mut link)?;
        let (origin, token) =
            link.trim().split_once("/?token=").ok_or("the server did not start")?;
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let config = config.max_idle_connections(64).max_idle_connections_per_host(64);
        let agent = config.timeout_global(Some(stage.cap)).build().new_agent();
        Ok(Self { child, origin: origin.into(), token: token.into(), agent })
    }

    /// Asks as the holder of `token`, or else as the owner.
    pub fn ask(
        &self,
        token: Option<&str>,
        method: &str,
        path: &str,
        body: Vec<u8>,
    ) -> Result<Vec<u8>> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = request
            .header("authorization", format!("Bearer {}", token.unwrap_or(&self.token)))
            .header("content-type", "application/json");
        let (head, body) = self.agent.run(request.body(body)?)?.into_parts();
        let (mut body, mut kept) = (body.into_reader(), Vec::new());
        body.by_ref().take(KEPT).read_to_end(&mut kept)?;
        io::copy(&mut body, &mut io::sink())?;
        match head.status.is_success() {
            true => Ok(kept),
            false => {
                Err(format!("{}: {:.200}", head.status, String::from_utf8_lossy(&kept)).into())
            }
        }
    }

    /// A new token for `reader`.
    pub fn admit(&self, reader: &str) -> Result<String> {
        let body = serde_json::json!({ "name": reader }).to_string();
        let link = link(&self.ask(None, "POST", "/api/readers", body.into())?);
        Ok(link.ok_or("the reply has no link")?.replace("/?token=", ""))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The link in a reply, if it has one.
pub fn link(reply: &[u8]) -> Option<String> {
    Some(serde_json::from_slice::<serde_json::Value>(reply).ok()?["link"].as_str()?.into())
}

/// Serves a feed of ten papers at every path of the address that it returns.
pub fn feed(corpus: Corpus) -> io::Result<String> {
    let papers = (corpus.0..corpus.0 + 10).map(|number| corpus.paper(number));
    let item = |docrec::Record { title, summary, .. }| {
        format!("<item><title>{title}</title><description>{summary}</description></item>")
    };
    let items = papers.map(item).collect::<Vec<_>>().concat();
    let body = format!("<rss version=\"2.0\"><channel><title>News</title>{items}</channel></rss>");
    let reply = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(io::Result::ok).find(String::is_empty);
            let _ = stream.write_all(reply.as_bytes());
        }
    });
    Ok(address)
}
