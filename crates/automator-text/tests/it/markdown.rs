use automator_text::markdown::{Document, escape_cell, frontmatter, unescape_cell};

pub const PAGE: &str = "---
note: a --- b
# not a heading
---
# Title #
**Size:** M
---
## Work
- [ ] open
    1. [X] nested
- [x](link)
```md
## Example
- [ ] example
```\t
<!--
- [ ] hidden
-->
### Part
| Id | **Note** |
|----|:--|
| 1 | a \\| b |
<!-- more rows -->
| 2 |  |
| - | - |
## End
";

#[test]
fn frontmatter_needs_whole_lines_at_the_start() {
    assert_eq!(&PAGE[frontmatter(PAGE).unwrap().yaml], "note: a --- b\n# not a heading\n");
    assert_eq!((frontmatter("x\n---\na: 1\n---\n"), frontmatter("---\na: 1\n")), (None, None));
}

#[test]
fn lookalikes_are_not_structure() {
    for newline in ["\n", "\r\n", "  \n"] {
        let page = PAGE.replace('\n', newline);
        let document = Document::parse(&page);
        let headings = document.headings();
        let titles: Vec<_> = headings.iter().map(|it| (it.level, it.title)).collect();
        assert_eq!(titles, [(1, "Title"), (2, "Work"), (3, "Part"), (2, "End")]);
        assert_eq!(headings[1].section, headings[1].range.end..headings[3].range.start);
        let boxes = document.checkboxes();
        let boxes: Vec<_> =
            boxes.iter().map(|it| (&page[it.mark.clone()], it.checked, it.label)).collect();
        assert_eq!(boxes, [("[ ]", false, "open"), ("[X]", true, "nested")]);
    }
}

#[test]
fn a_table_survives_comments_and_placeholders() {
    let tables = Document::parse(PAGE).tables();
    assert_eq!((tables.len(), tables[0].column("note")), (1, Some(1)));
    let notes = tables[0].rows.iter().map(|row| &row.cells[1]);
    let notes: Vec<_> = notes.map(|cell| (cell.text.as_str(), &PAGE[cell.range.clone()])).collect();
    assert_eq!(notes, [("a | b", "a \\| b"), ("", ""), ("-", "-")]);
}

#[test]
fn any_text_stays_in_its_cell() {
    for original in ["a|b\\|c\\", "one\r\ntwo", "<br> <!-- &#13; & \\&"] {
        assert_eq!(unescape_cell(&escape_cell(original)), original);
        let page = format!("| a | b |\n|--|--|\n| {} | end |\n", escape_cell(original));
        let cells = &Document::parse(&page).tables()[0].rows[0].cells;
        assert_eq!((cells[0].text.as_str(), cells[1].text.as_str()), (original, "end"));
    }
}

#[test]
fn a_fenced_conflict_is_an_example() {
    assert!(Document::parse("```\n<<<<<<< ours\n```\n").merge_conflict().is_none());
    assert!(Document::parse("text\n<<<<<<< ours\n").merge_conflict().is_some());
}

#[test]
fn a_stray_fence_or_comment_is_found() {
    for (text, line) in [
        (PAGE, None),
        ("- a\n  ````md\n  ```sh\n  ```\n  ````\n> ~~~\n> ~~~\n`<!--` <!-- b -->", None),
        ("a\n```\nb\n", Some(2)),
        ("a\n```", Some(2)),
        ("a\n```\nb\n```sh\nc\n```\n", Some(2)),
        ("a\n\n<!-- b\nc\n", Some(3)),
        ("<!-- a\nb\n<!-- c -->\n", Some(1)),
    ] {
        let found = Document::parse(text).stray_mark();
        assert_eq!(found.map(|it| it.position().unwrap().line), line, "{text}");
    }
}
