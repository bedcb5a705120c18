//! The page in headless Chromium: `cargo xtask test-browser`.

use std::fs;
use std::process::Command;

use automator_orchestrator::Report;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

const MARKUP: &str = "\"'></pre></title></style><script>document.title='ran'</script>\
    <img src=x onerror=\"document.title='ran'\"> {{ 7 * 7 }} &lt;";

/// Shows the page in a frame of each width, and writes down what the browser has made of it.
const PROBE: &str = r##"<meta charset="utf-8">
<iframe src="report.html" width="1100"></iframe><iframe src="report.html" width="380"></iframe>
<script>
onload = () => {
  const facts = [...document.querySelectorAll("iframe")].map(frame => {
    const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
    const boxes = query => all(query).map(one => one.getBoundingClientRect());
    const folded = page.body.innerText;
    all("details").forEach(one => one.open = true);
    return {
      title: page.title,
      folded,
      text: page.body.innerText,
      colours: all(".diff pre span").slice(0, 4).map(one => getComputedStyle(one).backgroundColor),
      tags: all("*").map(one => one.tagName + one.getAttributeNames()),
      links: all("script, link, [src], [href]").length,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      tips: all(".lane i").map(one => one.title),
      bars: boxes(".lane i"),
      costs: boxes(".stack i"),
    };
  });
  document.body.textContent = "FACTS" + JSON.stringify(facts) + "FACTS";
};
</script>"##;

fn night() -> Report {
    let mut report: Report =
        serde_json::from_str(include_str!("../../../fixtures/report.json")).expect("a report");
    report.items[0].diff = Some(diff("let limit = 99;"));
    report
}

fn diff(line: &str) -> String {
    format!("diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- {line}\n+{line}\n")
}

/// The facts on a desk and on a phone.
fn browse(report: &Report) -> [Value; 2] {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let (page, probe) =
        (automator_report::html(report, &TimeZone::UTC), folder.path().join("probe.html"));
    fs::write(folder.path().join("report.html"), page.expect("a page")).expect("room for the page");
    fs::write(&probe, PROBE).expect("room for the probe");
    let output = Command::new("chromium")
        .args(["--headless", "--allow-file-access-from-files", "--dump-dom"])
        .arg(format!("file://{}", probe.display()))
        .env("HOME", folder.path())
        .envs(["SYSTEM", "SESSION"].map(|bus| (format!("DBUS_{bus}_BUS_ADDRESS"), "disabled:")))
        .output()
        .expect("chromium, which `cargo xtask test-browser` installs");
    let dom = String::from_utf8_lossy(&output.stdout);
    let facts = dom.split("FACTS").nth(1).unwrap_or_else(|| panic!("no facts in {output:?}"));
    serde_json::from_str(&facts.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
        .expect("facts")
}

#[test]
fn the_page_stands_alone_and_its_bars_are_to_scale() {
    let [desk, phone] = browse(&night());
    for words in
        ["1 of 5", "$4.60", "Which currencies?", "decide 1.2 skip", "Lane 2", "never expire"]
    {
        assert!(desk["text"].as_str().unwrap().contains(words), "{words} in {}", desk["text"]);
    }
    assert_eq!([&desk["links"], &desk["overflow"], &phone["overflow"]], [&json!(0); 3]);
    let at = |kind: &str, index: usize, side: &str| desk[kind][index][side].as_f64().unwrap();
    let is_near = |found: f64, wanted: f64| (found / wanted - 1.0).abs() < 0.02;
    // The first lane has six attempts, and the second lane's one starts together with its first.
    assert!(is_near(at("bars", 0, "width") / at("bars", 6, "width"), 31.0 / 18.0));
    assert!(is_near(at("bars", 0, "left"), at("bars", 6, "left")));
    assert!(is_near(at("bars", 0, "right"), at("bars", 1, "left")));
    assert!(at("bars", 6, "top") > at("bars", 0, "bottom"));
    assert!(is_near(at("costs", 0, "width") / at("costs", 1, "width"), 2.4 / 1.1));
}

#[test]
fn the_page_leads_with_what_needs_a_person_and_folds_each_diff() {
    let [desk, _] = browse(&night());
    let (folded, open) = (desk["folded"].as_str().unwrap(), desk["text"].as_str().unwrap());
    let order = ["Which currencies?", "privacy officer", "at most 99", "high Any shopper"];
    let order = order.into_iter().chain(["never expire", "1 test removed", "Shoppers keep"]);
    let places: Vec<usize> = order.map(|words| folded.find(words).expect(words)).collect();
    assert!(places.is_sorted(), "{folded}");
    assert!(!folded.contains("let limit") && open.contains("--- let limit = 99;\n+let limit"));
    assert_ne!(desk["colours"][2], desk["colours"][3]);
}

#[test]
fn four_hundred_stories_with_their_diffs_are_one_page_of_few_elements() {
    let mut report = night();
    report.items[0].diff = Some(diff("a line") + &"+one more line of code\n".repeat(300));
    report.items.extend(vec![report.items[0].clone(); 399]);
    let [desk, _] = browse(&report);
    assert_eq!(desk["folded"].as_str().unwrap().matches("Shoppers keep").count(), 400);
    assert!(desk["tags"].as_array().unwrap().len() < 400 * 120);
}

#[test]
fn markup_from_users_and_agents_stays_text() {
    let (mut report, text) = (night(), format!("{MARKUP}{}", "x".repeat(300)));
    (report.title, report.state_file) = (text.clone(), text.clone().into());
    report.delays[0].reason.clone_from(&text);
    report.attempts.iter_mut().for_each(|attempt| attempt.evidence.clone_from(&text));
    for item in &mut report.items {
        let proofs = item.steps.iter_mut().filter_map(|step| step.proof.as_mut());
        let told = item.reason.iter_mut().chain(&mut item.verdict).chain(item.remarks.first_mut());
        let told = told.chain(&mut item.summary).chain(&mut item.assumed);
        let told = told.chain(&mut item.for_a_person).chain(&mut item.questions);
        item.files.iter_mut().for_each(|file| file.path = text.clone().into());
        item.findings.iter_mut().skip(1).for_each(|finding| finding.text.clone_from(&text));
        item.diff.iter_mut().for_each(|own| *own = diff(&text));
        let names = [&mut item.id, &mut item.title].into_iter().chain(&mut item.next);
        proofs.chain(told).chain(names).for_each(|own| own.clone_from(&text));
    }
    let ([plain, _], [desk, phone]) = (browse(&night()), browse(&report));
    assert_eq!(desk["tags"], plain["tags"]);
    assert_eq!(desk["title"], format!("shop: {text}"));
    assert!(desk["text"].as_str().unwrap().matches(MARKUP).count() > 15);
    assert!(desk["tips"][0].as_str().unwrap().contains(MARKUP));
    assert_eq!([&desk["overflow"], &phone["overflow"]], [&json!(0); 2]);
}
