use std::fs;
use std::sync::mpsc;
use std::thread;

use automator_fs::FsError;
use automator_runs::{Delivery, Inbox, Journal, JournalError, RunFolder, Store, safe_name};
use camino::Utf8Path;

fn folder() -> (tempfile::TempDir, RunFolder) {
    let home = tempfile::tempdir().expect("a scratch folder");
    let store = Store::new(Utf8Path::from_path(home.path()).expect("UTF-8"), "/My Shop".into());
    assert_eq!(store.slug(), "myshop");
    let run = store.run("night");
    (home, run)
}

fn entries(run: &RunFolder) -> Result<Vec<String>, JournalError> {
    let mut found = Vec::new();
    Journal::read(&run.journal(), |entry| found.push(entry)).map(|()| found)
}

#[test]
fn a_journal_cut_at_any_byte_opens_and_takes_more() {
    let (_home, run) = folder();
    let owner = run.own().unwrap().unwrap();
    let written = ["one", "zwei\nß", "three"].map(str::to_owned);
    Journal::open(&owner, |_: String| {}).unwrap().append(&written).unwrap();
    let whole = fs::read(run.journal()).unwrap();
    for cut in 0..=whole.len() {
        fs::write(run.journal(), &whole[..cut]).unwrap();
        Journal::open(&owner, |_: String| {}).unwrap().append(&["more"]).unwrap();
        let kept = whole[..cut].iter().filter(|byte| **byte == b'\n').count().saturating_sub(1);
        assert_eq!(
            entries(&run).unwrap(),
            [&written[..kept], &["more".to_owned()]].concat(),
            "{cut}"
        );
    }
}

#[test]
fn damage_and_newer_formats_are_named() {
    let (_home, run) = folder();
    fs::create_dir_all(run.path()).unwrap();
    for (text, cause) in [
        ("{\"journal_version\":3}\n", "journal format 3"),
        ("{\"journal_version\":1}\n{oops\n\"fine\"\n", "journal.jsonl:2: the journal is damaged"),
    ] {
        fs::write(run.journal(), text).unwrap();
        assert!(entries(&run).unwrap_err().to_string().contains(cause), "{cause}");
    }
    fs::write(run.journal(), "{\"journal_version\":1}\n\"fine\"\n\0\0\0\"\n").unwrap();
    assert_eq!(entries(&run).unwrap(), ["fine"]);
}

#[test]
fn an_old_journal_is_read_as_it_is_and_upgraded_for_appending() {
    let (_home, run) = folder();
    let owner = run.own().unwrap().unwrap();
    for (old, new) in [
        ("{\"journal_version\":1}\n", "{\"journal_version\":2}\n"),
        ("{ \"journal_version\": 1 }\r\n", "{\"journal_version\":2}    \n"),
    ] {
        let stored = format!("{old}\"one\"\n\"cut");
        fs::write(run.journal(), &stored).unwrap();
        assert_eq!(entries(&run).unwrap(), ["one"]);
        assert_eq!(fs::read_to_string(run.journal()).unwrap(), stored);
        Journal::open(&owner, |_: String| {}).unwrap().append(&["two"]).unwrap();
        assert_eq!(fs::read_to_string(run.journal()).unwrap(), format!("{new}\"one\"\n\"two\"\n"));
        assert_eq!(entries(&run).unwrap(), ["one", "two"]);
    }
}

#[test]
fn a_request_reaches_the_owner_or_makes_its_sender_the_owner() {
    let (_home, run) = folder();
    let owner = run.own().unwrap().unwrap();
    assert!(run.is_owned() && run.own().unwrap().is_none());
    let (wake, woken) = mpsc::channel();
    let inbox = Inbox::listen(&owner, move || _ = wake.send(())).unwrap();
    thread::scope(|scope| {
        for number in 0..8 {
            let run = &run;
            scope.spawn(move || {
                assert!(matches!(run.deliver(&number).unwrap(), Delivery::<i32>::Answered(twice) if twice == number * 2));
            });
        }
        let mut served = 0;
        while served < 8 {
            woken.recv().unwrap();
            let double = |number: Option<i32>| {
                served += 1;
                Ok::<_, FsError>(number.unwrap() * 2)
            };
            inbox.serve(double).unwrap();
        }
    });
    drop((inbox, owner));
    assert!(matches!(run.deliver::<i32>(&1).unwrap(), Delivery::Owned(_)));
}

#[test]
fn safe_names_tell_items_apart() {
    assert_eq!(safe_name("1.10"), "1-10");
    let names = ["2-1-장바구니", "2-1-결제하기", "../x", "", "-rf"].map(safe_name);
    assert_ne!(names[0], names[1]);
    for name in names {
        assert!(
            name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !name.contains(['/', '.']),
            "{name}"
        );
    }
}
