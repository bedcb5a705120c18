//! A ticket tree reads alike in both layouts, and a mark writes what BMAD's own would.
#![allow(clippy::unwrap_used)]

use automator_testkit::fuzz;
use automator_truth::tickets::{Settings, Ticket, Tree};
use camino::{Utf8Path, Utf8PathBuf};

const TOP: &str = "[[epic]]\nid = 1\nslug = 'epic-books'\n[[epic]]\nid = 2\nslug = 'epic-loans'\nafter = [{ epic = 1 }]\n[[epic]]\nid = 3\nslug = 'epic-later'\n";
const BOOKS: &str = r#"
[[entry]]
id = 10
type = "story"
title = "Café's Größe"
[[entry]]
id = "6a"
type = "story"
title = "Shelve"
after = [10]
hitl = true
[[entry]]
id = 4
type = "story"
title = "本"
after = ["6a"]
unknown = "Which script?"
[[entry]]
id = 5
type = "story"
title = "棚"
[[entry]]
id = 7
type = "bug"
title = "Lost book"
"#;
const LEAF: &str = "\u{feff}---\r\ntype: story\r\nid: 1\r\ntitle: 'Lend: it''s out' # why\r\nafter: [1.10, \"4\"]\r\nassignee: Kim\r\ntracker_status: backlog\r\n---\r\n";

struct Lab {
    folder: tempfile::TempDir,
    is_nested: bool,
}

impl Lab {
    fn new(is_nested: bool) -> Self {
        let lab = Self { folder: tempfile::tempdir().unwrap(), is_nested };
        lab.write("tickets.toml", TOP);
        for epic in ["epic-books", "epic-loans", "epic-extra"] {
            lab.write(&format!("{epic}/{epic}.md"), "---\ntype: epic\n---\n");
        }
        lab.write("epic-books/tickets.toml", BOOKS);
        lab.write(
            "epic-books/story-old.md",
            "---\ntype: story\nid: 9\ntitle: Old\nstatus: dropped\ntracker_id: '4'\n---\n",
        );
        lab.write(
            "epic-books/anything.md",
            "---\nticket: '10'\nstatus: built   # at last\ndeferred:\n  - status: no\n---\n",
        );
        lab.write("epic-loans/tickets.toml", "[[entry]]\nid = 1\ntitle = 'Lend'\nhitl = true\n[[entry]]\nid = 2\ntitle = 'Return'\nafter = ['epic-books']\n");
        lab.write("epic-loans/story-lend.md", LEAF);
        lab.write(
            "epic-loans/story-idea.md",
            "---\ntype: spike\ntitle: Idea\nrefined: true\nafter: [story-lend]\n---\n",
        );
        lab.write("epic-extra/tickets.toml", "[[entry]]\nid = 1\ntitle = 'Unlisted'\n");
        lab
    }

    fn root(&self) -> &Utf8Path {
        Utf8Path::from_path(self.folder.path()).unwrap()
    }

    /// Where a file of the flat layout lies in this one.
    fn place(&self, path: &str) -> Utf8PathBuf {
        let path = match path.split_once('/') {
            _ if !self.is_nested => path.to_owned(),
            Some((epic, name)) if !name.starts_with(epic) => {
                format!("tickets/{epic}/tickets/{name}")
            }
            _ => format!("tickets/{path}"),
        };
        self.root().join("_bmad-output/library").join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        automator_fs::write_atomic(&self.place(path), bytes.as_ref()).unwrap();
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.place(path)).unwrap()
    }

    fn load(&self) -> Result<Tree, String> {
        Tree::load(self.root(), "_bmad-output/library".into()).map_err(|it| it.to_string())
    }

    fn mark(&self, item: &str, status: &str) {
        self.load().unwrap().ticket(item).unwrap().mark(self.root(), status).unwrap();
    }
}

#[test]
fn both_layouts_give_the_same_tickets_needs_and_holds() {
    let line = |it: &Ticket| {
        let (name, plan) = (&it.item, it.new_plan.file_stem().unwrap());
        format!("{name} {} {:?} {:?} {:?} {plan}", it.title, it.status(), it.after, it.holds)
            .replace('"', "")
    };
    for is_nested in [false, true] {
        let tree = Lab::new(is_nested).load().unwrap();
        assert_eq!(
            tree.tickets.iter().map(line).collect::<Vec<_>>(),
            [
                "1.10 Café's Größe Built [] [] story-cafe-s-groe-plan",
                "1.6a Shelve Unplanned [1.10] [NeedsPerson] story-shelve-plan",
                "1.4 本 Unplanned [1.6a] [Question(Which script?)] story-untitled-plan",
                "1.5 棚 Unplanned [] [] story-untitled-5-plan",
                "1.7 Lost book Unplanned [] [NeedsRefining] bug-lost-book-plan",
                "1.9 Old Dropped [] [] story-old-plan",
                "2.1 Lend: it's out Unplanned [1.10, 1.9] [NeedsDropped(1.9)] story-lend-plan",
                "2.2 Return Unplanned [] [WaitsForEpic(epic-books)] story-return-plan",
                "story-idea.md Idea Unplanned [2.1] [] story-idea-plan",
                "epic-extra.1 Unlisted Unplanned [] [NoRef] story-unlisted-plan",
            ]
        );
        assert_eq!(tree.tickets[9].reference, None);
    }
}

#[test]
fn a_mark_changes_only_the_status_and_the_block() {
    let lab = Lab::new(true);
    lab.mark("2.1", "done");
    lab.mark("story-idea.md", "built");
    let new = "---\ntitle: \"Lend: it's out\"\nticket: 1\nstatus: done\nassignee: \"Kim\"\n---\n";
    assert_eq!(lab.read("epic-loans/story-lend-plan.md"), new);
    assert!(lab.read("epic-loans/story-idea-plan.md").contains("ticket: \"story-idea\"\n"));

    let plan = |middle: &str| {
        format!("\u{feff}---\r\nticket: 5\r\n{middle}x:\r\n  status: kept\r\n---\r\nstatus: text")
    };
    lab.write(
        "epic-books/mine.md",
        plan("status: 'built'\r\nblocked_at: \"2030-01-01\"\r\nblocked_reason: \"why\"\r\n"),
    );
    assert_eq!(lab.load().unwrap().ticket("1.5").unwrap().holds[0].to_string(), "is blocked (why)");
    lab.mark("1.5", "done");
    assert_eq!(lab.read("epic-books/mine.md"), plan("status: done\r\n"));
}

#[test]
fn a_tree_that_cannot_be_read_is_refused_by_file() {
    for (path, text, words) in [
        ("epic-extra/tickets.toml", "[[entry]]\nid = ", "tickets.toml:2: invalid TOML"),
        (
            "epic-extra/tickets.toml",
            "[[entry]]\nid = 1\n[[entry]]\nid = '1'",
            "tickets.toml:3: the id 1 is used twice",
        ),
        ("epic-extra/tickets.toml", "[[entry]]\nid = 1\nhitl = 'true'", "must be true or false"),
        ("epic-extra/tickets.toml", "[[entry]]\nid = 1\nafter = [1.10]", "`after` must be a list"),
        ("epic-extra/tickets.toml", "[[entry]]\nid = 1\nafter = ['9.9']", "names `9.9`"),
        ("epic-extra/tickets/tickets.toml", "", "mixes BMAD's two layouts"),
        ("epic-extra/epic-extra.md", "# Extra", "`type: epic`"),
        ("epic-extra/a.md", "---\ntype: story\nafter:\n  - 1\n---", "a.md:4: a list here"),
        ("epic-books/twin.md", "---\nticket: 10\n---", "a plan of the same ticket"),
        ("tickets.toml", "[[initiative]]\nid = 1", "further initiatives"),
    ] {
        let lab = Lab::new(false);
        lab.write(path, text);
        let refusal = lab.load().unwrap_err();
        assert!(refusal.contains(words), "{refusal}");
    }
    let empty = Lab { folder: tempfile::tempdir().unwrap(), is_nested: false };
    empty.write("tickets.toml", TOP);
    assert!(empty.load().unwrap_err().contains("no ticket can be found"));
}

#[test]
fn the_last_layer_names_the_initiative_and_without_one_each_is_found() {
    let lab = Lab::new(true);
    let set = |file: &str, text: &str| {
        automator_fs::write_atomic(&lab.root().join("_bmad").join(file), text.as_bytes()).unwrap()
    };
    let settings = || Settings::load(lab.root()).unwrap();
    set("config.user.toml", "[core]\nactive_initiative = 'unread'");
    assert_eq!(settings().initiatives(lab.root()), ["_bmad-output/library"]);
    set("config.toml", "[core]\noutput_folder = '{project-root}/out'\nactive_initiative = 'a'");
    set("custom/config.user.toml", "[core]\nactive_initiative = ' b '");
    set("custom/ticketing-store-config.toml", "[tickets]\nstore = 'github'");
    assert_eq!(
        (settings().active.unwrap().as_str(), settings().tracker.unwrap().as_str()),
        ("out/b", "github")
    );
    set("custom/config.toml", "[core]\noutput_folder = '../elsewhere'");
    assert!(Settings::load(lab.root()).unwrap_err().message().contains("outside the project"));
}

#[test]
fn no_file_makes_the_reader_panic() {
    let lab = Lab::new(false);
    fuzz(&[BOOKS, LEAF], |bytes| {
        for (path, sound) in
            [("epic-books/tickets.toml", BOOKS), ("epic-loans/story-lend.md", LEAF)]
        {
            std::fs::write(lab.place(path), bytes).unwrap();
            assert!(lab.load().ok().is_none_or(|tree| !tree.tickets.is_empty()));
            std::fs::write(lab.place(path), sound).unwrap();
        }
    });
}
