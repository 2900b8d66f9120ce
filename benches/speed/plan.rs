//! The jobs of `jobs.txt`, and the proof that they leave nothing out.

use clap::ValueEnum;
use docrec::ModelKind;
use regex::Regex;

use crate::Result;
use crate::server::Server;
use crate::stage::Stage;

const FLAGS: [&str; 7] = ["first", "last", "quietly", "cold", "uncapped", "typing", "skip"];

pub struct Job {
    pub heading: &'static str,
    /// How many rounds, if not as many as fit in a moment.
    pub times: Option<usize>,
    /// How many readers go through the rounds at once, if not the owner alone.
    pub clients: Option<usize>,
    pub steps: Vec<Step>,
}

pub struct Step {
    flags: Vec<String>,
    pub text: String,
}

impl Job {
    fn parse(heading: &'static str, paragraph: &str) -> Self {
        let count = |line: &str, unit| line.strip_suffix(unit)?.parse().ok();
        let first = paragraph.lines().next().unwrap_or_default();
        let (times, clients) = (count(first, " times"), count(first, " clients"));
        let steps = paragraph.lines().skip(times.or(clients).iter().len()).map(Step::parse);
        Self { heading, times, clients, steps: steps.collect() }
    }

    pub fn matches(&self, pattern: &Regex) -> bool {
        let mut reported = self.steps.iter().filter(|step| !step.is("quietly"));
        pattern.is_match(self.heading) || reported.any(|step| pattern.is_match(&self.label(step)))
    }

    /// What the table calls one of its steps.
    pub fn label(&self, step: &Step) -> String {
        let text = if step.request().is_some() { step.route() } else { &step.text };
        let cold = if step.is("cold") { ", cold" } else { "" };
        let recurs = self.steps.iter().any(|other| !other.is("first") && other.text == step.text);
        let first = if step.is("first") && recurs { ", the first time" } else { "" };
        let clients = self.clients.map(|count| format!(", {count} clients"));
        format!("{text}{cold}{first}{}", clients.unwrap_or_default())
    }
}

impl Step {
    fn parse(line: &str) -> Self {
        let flags: Vec<_> = line.split(' ').take_while(|word| FLAGS.contains(word)).collect();
        let text = line.splitn(flags.len() + 1, ' ').last().unwrap_or_default().into();
        Self { flags: flags.into_iter().map(String::from).collect(), text }
    }

    pub fn is(&self, flag: &str) -> bool {
        self.flags.iter().any(|own| own == flag)
    }

    /// The method, the address and the body, if it is a request.
    pub fn request(&self) -> Option<[&str; 3]> {
        let mut parts = self.text.splitn(3, ' ');
        let method = parts.next().filter(|word| word.chars().all(|c| c.is_ascii_uppercase()))?;
        Some([method, parts.next()?, parts.next().unwrap_or_default()])
    }

    /// The method and the path of a request, or the first two words of a command.
    fn route(&self) -> &str {
        let end = self.text.match_indices([' ', '?']).nth(1);
        &self.text[..end.map_or(self.text.len(), |end| end.0)]
    }
}

/// Every job, the one that builds the library first.
pub fn jobs() -> Vec<Job> {
    let (mut jobs, mut heading) = (Vec::new(), "");
    for paragraph in include_str!("jobs.txt").split("\n\n") {
        let lines: Vec<_> = paragraph.lines().filter(|line| !line.starts_with("//")).collect();
        let (Some(first), text) = (lines.first(), lines.join("\n")) else { continue };
        if let Some(new) = first.strip_prefix("# ") {
            heading = new;
        } else if text.contains("{model}") {
            let models = ModelKind::value_variants().iter().flat_map(ValueEnum::to_possible_value);
            let texts = models.map(|model| text.replace("{model}", model.get_name()));
            jobs.extend(texts.map(|text| Job::parse(heading, &text)));
        } else {
            jobs.push(Job::parse(heading, &text));
        }
    }
    jobs
}

/// The commands of the help and the routes of the OpenAPI document that no step reports.
pub fn left_out(jobs: &[Job], stage: &Stage) -> Result<Vec<String>> {
    let mut all = Vec::new();
    for command in commands(stage, &[])? {
        let inner = commands(stage, &[&command])?;
        all.extend(inner.iter().map(|inner| format!("{command} {inner}")));
        all.push(command);
    }
    let api = Server::start(stage)?.ask(None, "GET", "/api/openapi.json", Vec::new())?;
    let api: serde_json::Value = serde_json::from_slice(&api)?;
    for (path, methods) in api["paths"].as_object().ok_or("the API describes no routes")? {
        let methods = methods.as_object().into_iter().flat_map(|methods| methods.keys());
        all.extend(methods.map(|method| format!("{} {path}", method.to_uppercase())));
    }
    let steps = || jobs.iter().flat_map(|job| &job.steps).filter(|step| !step.is("quietly"));
    let covers =
        |step: &Step, it: &str| step.route() == it || step.text.split(' ').next() == Some(it);
    all.retain(|it| !steps().any(|step| covers(step, it)));
    Ok(all)
}

fn commands(stage: &Stage, parent: &[&str]) -> Result<Vec<String>> {
    let help = String::from_utf8(stage.command().args(parent).arg("-h").output()?.stdout)?;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names.filter(|name| !["", "help"].contains(name)).map(Into::into).collect();
    if names.is_empty() && parent.is_empty() {
        return Err("the help lists no commands".into());
    }
    Ok(names)
}
