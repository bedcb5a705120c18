//! No flow file makes a reader panic, and an edit reads back.
#![allow(clippy::unwrap_used)]

use automator_testkit::fuzz;
use automator_truth::flows::{NewFlow, Parameters, StepFile, Store, resolve};
use camino::Utf8Path;

#[test]
fn a_flow_is_mended_and_keeps_its_steps() {
    let folder = tempfile::tempdir().unwrap();
    let root = Utf8Path::from_path(folder.path()).unwrap();
    let store = Store::new(root.join("project"), root.join("home"));
    let flow = NewFlow::new("ship", ["/deploy {{env}} --to 'a b'", "/spec new {{input}}"]);
    let created = store.create(&flow, "2030-01-02T03:04:05Z").unwrap();
    let (location, parameters) = (created.location(), Parameters::default());
    let files = [location.flow_file(), location.step_file(1)];
    let samples = files.clone().map(|file| std::fs::read_to_string(file).unwrap());
    fuzz(&[&samples[0], &samples[1]], |bytes| {
        files.iter().for_each(|file| std::fs::write(file, bytes).unwrap());
        let Ok(before) = store.find("ship", None) else { return };
        _ = before.contents().map(|contents| contents.notes());
        for step in before.steps() {
            _ = resolve(&step.command, &parameters, &["--to".into(), "c".into()]);
        }
        _ = StepFile::read(&files[1]).unwrap().fill(&created.steps()[0], "/go", &parameters, "");
        if location.add_missing_parts().and_then(|()| location.mark_complete()).is_ok() {
            let after = store.find("ship", None).unwrap();
            assert_eq!((after.steps(), after.is_complete()), (before.steps(), true));
        }
    });
}
