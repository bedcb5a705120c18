//! A kind of work that the host adds: with an agent in its process, and seen by a host without it.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use automator_orchestrator::kind::{
    Actor, Assignment, Brief, Column, End, FileSet, Footprint, Item, Kind, KindSpec, Loaded,
    Loading, Mark, Message, Opening, Plan, Result, Role, Site, Standing, State, Step, StepSpec,
    Subject, Tries, Utf8Path, Value, WhenSpent, Workflow, decode, json,
};
use automator_orchestrator::{
    AgentCall, Answer, Ending, Host, Options, Outcome, Project, Proof, Resumed,
};

const WRITE: &str = "write";
const STEPS: &[StepSpec] = &[StepSpec::new(WRITE, Role::Dev, &[Column::Dev])];

/// Each item is a file to write.
struct PageKind;

impl Kind for PageKind {
    fn name(&self) -> &str {
        "pages"
    }

    fn spec(&self) -> KindSpec {
        KindSpec::new(STEPS)
    }

    fn load(&self, work: &Value, _: &Loading<'_>) -> Result<Loaded> {
        Ok(Loaded::new(Pages(decode(work)?)))
    }
}

struct Pages(Vec<String>);

impl Workflow for Pages {
    fn plan(&self) -> Result<Plan> {
        let item = |name: &String| {
            let mut item = Item::new(name.as_str(), name);
            item.expected = vec![WRITE.into()];
            item
        };
        Ok(Plan::new(self.0.iter().map(item).collect())?)
    }

    fn standings(&self, _: &Utf8Path, items: &[&Item]) -> Result<Vec<Standing>> {
        Ok(vec![Standing::new(State::Unknown, ""); items.len()])
    }

    fn footprint(&self, site: &Site<'_>) -> Result<Footprint> {
        let message = Message { subject: format!("Write {}", site.item.id), body: String::new() };
        Ok(Footprint::new(subject(site), message))
    }

    fn open(&self, _: &Utf8Path, _: &Item) -> Result<Opening> {
        Ok(Opening::with_steps(steps()))
    }

    fn steps_left(&self, _: &Site<'_>, unproven: Option<Vec<Step>>) -> Result<Vec<Step>> {
        Ok(unproven.unwrap_or_else(steps))
    }

    fn brief(&self, site: &Site<'_>, _: &Assignment<'_>) -> Result<Brief> {
        Ok(Brief::new(subject(site), "Write the page."))
    }

    fn guard(&self, _: &Site<'_>, _: &FileSet, _: &End<'_>) -> Result<()> {
        Ok(())
    }

    fn judge(&self, site: &Site<'_>, _: &Assignment<'_>, _: &End<'_>) -> Result<Outcome> {
        Ok(match site.tree.root().join(site.item.id.as_str()).exists() {
            true => Outcome::Proven(Proof::new("the page is there")),
            false => Outcome::Unproven { reason: "there is no page".to_owned() },
        })
    }

    fn mark(&self, _: &Site<'_>, _: Mark<'_>) -> Result<()> {
        Ok(())
    }
}

fn subject(site: &Site<'_>) -> Subject {
    Subject::new(site.item.id.as_str(), None)
}

fn steps() -> Vec<Step> {
    vec![Step::new(WRITE, Actor::Agent, Tries::Total(1), WhenSpent::SetAside)]
}

/// It writes the second page only once a person has told it to.
fn writer(call: &AgentCall) -> std::result::Result<String, String> {
    if call.item == "first" || call.prompt.contains("Go ahead") {
        fs::write(call.folder.join(&call.item), "Text.\n").unwrap();
    }
    Ok("Done.".to_owned())
}

#[test]
fn a_kind_of_the_host_is_run_answered_and_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let home = Utf8Path::from_path(folder.path()).unwrap();
    let root = home.join("site");
    fs::create_dir(&root).unwrap();
    let env = [
        ("PATH", std::env::var("PATH").unwrap()),
        ("HOME", home.to_string()),
        ("TMUX_TMPDIR", home.to_string()),
    ];
    let env: BTreeMap<_, _> =
        env.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    for words in [
        "init -q",
        "config user.name A",
        "config user.email a@example.invalid",
        "commit -q --allow-empty -m Begin",
    ] {
        let mut git = Command::new("git");
        git.args(words.split(' ')).current_dir(&root).env_clear().envs(&env);
        assert!(git.status().unwrap().success());
    }
    let plain = Host::new("unused", env).with_agent("writer", writer);
    let project = Project::open(&root, plain.clone().with_kind(PageKind)).unwrap();
    let mut options = Options::default();
    options.agent = Some("writer".to_owned());

    let preview = project.plan_kind("pages", json!(["first", "second"]), &options).unwrap();
    assert_eq!(preview.stories[0].steps, [WRITE]);
    assert_eq!(preview.start().unwrap().run(&mut |_| {}).unwrap().0, Ending::Paused);

    // A program without the kind can look and answer, and cannot resume.
    let foreign = Project::open(&root, plain).unwrap().run(None).unwrap();
    let status = foreign.status().unwrap();
    assert_eq!((status.kind.as_str(), status.decisions[0].item.as_str()), ("pages", "second"));
    foreign.decide("second", Answer::Retry, Some("Go ahead")).unwrap();
    let refusal = foreign.resume(&Options::default()).err().unwrap();
    assert!(refusal.to_string().contains("no kind of work `pages`"), "{refusal}");

    let run = project.run(None).unwrap();
    let Resumed::Running(runner) = run.resume(&Options::default()).unwrap() else {
        panic!("it has work left")
    };
    assert_eq!(runner.run(&mut |_| {}).unwrap().0, Ending::Complete);
    assert_eq!(run.report().unwrap().count(automator_orchestrator::Standing::Done), 2);
    assert!(root.join("second").exists());
}
