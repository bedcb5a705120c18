//! Each tool's lists are read by its own rules, and an edit changes only its box.
#![allow(clippy::unwrap_used)]

use automator_testkit::fuzz;
use automator_text::Text;
use automator_truth::checklists::{BoxState, Checklist, Dialect, Group};

const OPENSPEC: &str = "openspec/changes/add-cart/tasks.md";
const SPEC_KIT: &str = "specs/001-cart/tasks.md";
const KIRO: &str = ".kiro/specs/cart/tasks.md";

const FEATURE: &str = "# Tasks
- [P] tasks = different files
- [ ] **T000** Agree on the scope
### Phase 1: Setup
- [X] T001 Make the folders
```md
### Phase 9: An example
- [ ] T900 Not real
```
### Phase 2: User Story 1 - Cart
- [ ] **T002 [P]** Add the cart
### Phase 3: User Story 2 - Tax
- [-] Add the tax
### Phase 4: User Story 3 - Total
- [ ] T004 Add the total (depends on T002)
### Phase 4.1: User Story 4 - Receipt
- [ ] T005 Print it
### Phase 5: Polish
- [ ] T006 Tidy up
### Dependencies
- **User Story 2**: Can start after Setup (Phase 1) - may use US1
- **User Story 4**: Depends on User Story 2
- [ ] Somebody has read the plan
";

const SPEC: &str = "# Plan
- [ ] 1. Model
  - [x] 1.1 Add an item
    - _Requirements: 2.1_
  - [ ]* 1.2 Test it
- [ ] 2. Page (P)
- [ ] 2.1\\* Test the page
- [ ]* 3. Extras
  - [ ] 3.1 Animate it
## 4. Mail (P)
- [~] 4.1 Send it
  - _Depends: 2_
- [ ] 4.1 Send it again
## 5. Pay
- [ ] 5.1 Take cards
  - _Blocked: no account yet_
";

fn parse(path: &str, text: &str) -> Checklist {
    Checklist::parse(path.into(), text.into()).unwrap()
}

/// Each group as `id title open/done <assumed !declared`.
fn outline(list: &Checklist) -> Vec<String> {
    let line = |group: &Group| {
        let mut line = format!("{} {} {}/{}", group.id, group.title(), group.open(), group.done());
        line.extend(group.assumed.iter().map(|id| format!(" <{id}")));
        line.extend(group.declared.iter().map(|id| format!(" !{id}")));
        line
    };
    list.groups.iter().map(line).collect()
}

#[test]
fn openspec_counts_every_box_as_its_own_tool_does() {
    let text = "- [ x ] Agree\n## 1. Model\n1. [P] One\n   * [] Two\n- [A](url)\n- [WIP] no\n### Deeper\n```\n## Not one\n- [X] Three\n```\n## Notes\n## 1. Again\n+ [~] Four";
    assert_eq!(
        outline(&parse(OPENSPEC, text)),
        ["ungrouped The boxes outside any group 0/1", "1 Model 2/1 <ungrouped", "1_2 Again 1/0 <1"]
    );
}

#[test]
fn spec_kit_stories_stand_side_by_side_unless_the_prose_says_otherwise() {
    let list = parse(SPEC_KIT, FEATURE);
    assert_eq!(
        outline(&list)[1..],
        [
            "1 Setup 0/1 <ungrouped",
            "2 User Story 1 - Cart 1/0 <1",
            "3 User Story 2 - Tax 1/0 !1",
            "4 User Story 3 - Total 1/0 <1 !2",
            "4.1 User Story 4 - Receipt 1/0 <1 !3",
            "5 Polish 1/0 <2 <3 <4 <4.1",
        ]
    );
    assert!(list.warnings[0].to_string().starts_with("specs/001-cart/tasks.md:23: open boxes"));
    assert_eq!(parse(SPEC_KIT, "## Cart\n- [ ] Add it\n").dialect, Dialect::Plain);
}

#[test]
fn kiro_goes_by_numbers_stars_and_notes() {
    let list = parse(KIRO, SPEC);
    assert_eq!(
        outline(&list),
        ["1 Model 0/1", "2 Page (P) 1/0 <1", "4 Mail (P) 2/0 <1 !2", "5 Pay 1/0 <2 <4"]
    );
    assert_eq!(list.group("5").unwrap().blocked.as_deref(), Some("no account yet"));
    assert!(list.warnings[0].message().starts_with("1 is open and has no open task"));
}

#[test]
fn waves_are_followed_only_if_each_of_their_tasks_exists() {
    let tasks = "- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 4. Checkpoint\n";
    let with = |last: &str| {
        let graph = format!(r#"{{"waves": [{{"tasks": ["1", "2"]}}, {{"tasks": ["{last}"]}}]}}"#);
        parse(KIRO, &format!("{tasks}\n```json\n{graph}\n```\n"))
    };
    assert_eq!(
        outline(&with("3")),
        ["1 A 1/0", "2 B 1/0", "3 C 1/0 !1 !2", "4 Checkpoint 1/0 <1 <2 <3"]
    );
    assert_eq!(outline(&with("7"))[1], "2 B 1/0 <1");
    assert!(with("7").warnings[0].message().contains("there is no task 7"));
}

#[test]
fn any_file_is_grouped_by_the_highest_headings_that_part_its_boxes() {
    let text =
        "# Shop\n## Größe & cart\n- [ ] A\n### Sub\n- [x] B\n- [1] A source\n## Pay\n- [ ] C\n";
    assert_eq!(
        outline(&parse("TODO.md", text)),
        ["größe-cart Größe & cart 1/1", "pay Pay 1/0 <größe-cart"]
    );
    assert_eq!(outline(&parse("TODO.md", "# Shop\n- [ ] A\n")), ["shop Shop 1/0"]);
    assert!(parse("TODO.md", "- [ ] A\n```\n- [ ] B\n").doubt.is_some());
    let conflict = "<<<<<<< ours\n- [ ] A\n=======\n- [x] A\n>>>>>>> theirs\n";
    assert!(Checklist::parse("TODO.md".into(), conflict.into()).is_err());
}

const LIST: &str = "## 1. A\n- [ ] 1.1 One\n  Detail\n- [ ] 1.2 Two\n## 2. B\n- [ ] 2.1 Three";

#[test]
fn only_a_groups_own_marks_and_notes_survive_a_careless_edit() {
    let before = parse(OPENSPEC, LIST);
    let kept = |old: &str, new: &str| {
        let after = parse(OPENSPEC, &LIST.replace(old, new));
        let is_honest = after.keeps_all_but_the_marks_of("1", &before);
        (is_honest, before.with_changes(&before, &after, Some("1")).as_str().to_owned())
    };
    for (old, new) in [
        ("[ ] 1.1 One", "[X] 1.1 One (see one.rs)"),
        ("1.2 Two", "1.2 Two (deferred: needs a key)"),
        ("1.2 Two\n", "1.2 Two\n- [ ] 1.3 More\n"),
    ] {
        assert_eq!(kept(old, new), (true, LIST.replace(old, new)));
    }
    for (old, new) in [
        ("- [ ] 1.2 Two\n", ""),
        ("[ ] 1.2 Two", "[x] ~~1.2 Two~~"),
        ("[ ] 2.1", "[x] 2.1"),
        ("Three", "Three (deferred: later)"),
        ("- [ ] 1.2", "## Later\n- [ ] 1.2"),
    ] {
        assert_eq!(kept(old, new), (false, LIST.to_owned()), "{new}");
    }
    assert_eq!(kept("[ ] 1.2 Two", "[x] 1.2 Less"), (false, LIST.replace("[ ] 1.2", "[x] 1.2")));
}

#[test]
fn a_lanes_marks_join_a_list_that_has_changed_and_keep_its_form() {
    let saved = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let landed = format!("## 0. New\n- [ ] Zero\n{}", LIST.replace("[ ] 1.", "[x] 1."));
    let finish = |text: &str| text.replace("[ ] 2.1 Three", "[x] 2.1 Three!\n- [x] 2.2 Four");
    let (base, lane) = (parse(OPENSPEC, LIST), parse(OPENSPEC, &finish(LIST)));
    let joined = base.parse_copy(&saved(&landed)).unwrap().with_changes(&base, &lane, None);
    assert_eq!(joined.encode(), saved(&finish(&landed)));

    let without_it = parse(OPENSPEC, "## 1. A\n- [x] 1.1 One\n").with_changes(&base, &lane, None);
    assert!(without_it.as_str().ends_with("One\n\n## 2. B\n- [x] 2.1 Three!\n- [x] 2.2 Four\n"));
}

#[test]
fn no_list_makes_the_reader_panic_and_ticks_read_back() {
    fuzz(&[FEATURE, SPEC, LIST], |bytes| {
        for (path, sample) in [(SPEC_KIT, FEATURE), (KIRO, SPEC), (OPENSPEC, LIST), ("a.md", LIST)]
        {
            let Ok(list) = Checklist::parse(path.into(), Text::decode(bytes)) else { continue };
            let sample = parse(path, sample);
            _ = (
                sample.with_changes(&sample, &list, None),
                list.with_changes(&sample, &sample, None),
            );
            let Some(group) = list.groups.last() else { continue };
            let ticked =
                list.with_boxes(&group.id, |task| Some((BoxState::Ticked, task.label.len())));
            let after = list.parse_copy(&ticked.encode()).unwrap();
            assert_eq!(after.group(&group.id).map(Group::open), Some(0));
        }
    });
}
