//! Checks that pass in a lane also pass in a fresh clone of the commit.

use automator_testkit::{Rule, TestProject};

use crate::{run_with, sprint};

const MENDED: [&str; 3] = ["dev 1-1-cart", "fix 1-1-cart", "review 1-1-cart"];

fn story_with(files: &[(&str, &str)]) -> TestProject {
    let project = sprint(&["1-1-cart: ready-for-dev"]);
    project.write(".gitignore", "dist/\n");
    for (path, text) in files {
        project.write(path, *text);
    }
    project.commit_all();
    project
}

#[test]
fn output_goes_with_its_source() {
    let project = story_with(&[("src/tax.js", "tax()")]);
    project.script([
        Rule::on("dev", "work; mkdir -p dist; echo '// @generated' > dist/tax.js; rm src/tax.js"),
        Rule::on("fix", "put src/tax.js mended"),
    ]);
    let check = "mkdir -p dist; cp src/*.js dist; test -f dist/tax.js";
    project.run(run_with(&["--verify", check])).success();
    assert_eq!(project.steps()[..3], MENDED);
}

#[test]
fn a_file_that_was_moved_into_place_is_built_again() {
    let project = story_with(&[("src/tax.txt", "good")]);
    let dev = "work; put old BUG; touch -t 200101010000 old; mkdir -p dist; \
        cp src/tax.txt dist/tax.o; mv old src/tax.txt";
    project.script([Rule::on("dev", dev), Rule::on("fix", "put src/tax.txt mended")]);
    let check = "mkdir -p dist; test dist/tax.o -nt src/tax.txt || cp src/tax.txt dist/tax.o; \
        ! grep -q BUG dist/tax.o";
    project.run(run_with(&["--verify", check])).success();
    assert_eq!(project.steps()[..3], MENDED);
}

#[test]
fn no_check_passes_on_an_empty_folder() {
    let project = story_with(&[]);
    project.script([
        Rule::on("dev", "work; put store/save.txt needs-uploads; mkdir store/uploads"),
        Rule::on("fix", "touch store/uploads/.gitkeep"),
    ]);
    let check = "test ! -f store/save.txt || test -d store/uploads";
    project.run(run_with(&["--verify", check])).success();
    assert_eq!(project.steps()[..3], MENDED);
    assert_eq!(project.git(["ls-files", "store/uploads"]).trim(), "store/uploads/.gitkeep");
}

#[test]
fn a_lock_file_that_the_checks_bring_up_to_date_is_committed() {
    let project = story_with(&[("Cargo.toml", "tax = 1\n"), ("Cargo.lock", "tax = 1\n")]);
    project.program("cargo", "true");
    project.script([Rule::on("dev", "work; echo 'rates = 2' >> Cargo.toml")]);
    project.run(run_with(&["--verify", "cp Cargo.toml Cargo.lock"])).success();
    assert!(project.git(["show", "main:Cargo.lock"]).contains("rates = 2"));
}
