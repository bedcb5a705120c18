use automator_truth::bmad::Config;

use super::Sample;

const YAML: &str = "_bmad/bmm/config.yaml";

#[test]
fn the_artifacts_folder_follows_the_settings() {
    for (file, text, folder) in [
        ("README.md", "", "_bmad-output/implementation-artifacts"),
        (YAML, "output_folder: out/", "out/implementation-artifacts"),
        (YAML, "implementation_artifacts: {project-root}/plan/impl", "plan/impl"),
        (
            YAML,
            "output_folder: o\nimplementation_artifacts: '{project-root}/{output_folder}/i'",
            "o/i",
        ),
        (".bmad/bmm/config.yaml", "sprint_artifacts: docs\\sprint", "docs/sprint"),
        ("_bmad/config.toml", "[modules.bmm]\nimplementation_artifacts = 'work'", "work"),
    ] {
        let config = Config::load(Sample::new(&[(file, text)]).root()).unwrap();
        assert_eq!(config.classic.implementation, folder);
        assert_eq!((&config.build, config.warnings.len()), (&config.classic, 0));
    }
}

#[test]
fn later_layers_win_and_move_only_the_build_skills() {
    let sample = Sample::new(&[
        (YAML, "implementation_artifacts: a\nproject_name: shop"),
        ("_bmad/config.toml", "modules.bmm.implementation_artifacts = 'a'"),
        ("_bmad/config.user.toml", "core.communication_language = 'Welsh'"),
        ("_bmad/custom/config.toml", "modules.bmm.implementation_artifacts = 'b'"),
    ]);
    let config = Config::load(sample.root()).unwrap();
    assert_eq!([config.classic.implementation, config.build.implementation], ["a", "b"]);
    assert_eq!([config.project_name, config.communication_language], ["shop", "Welsh"]);
    assert_eq!(config.warnings.len(), 1);
}

#[test]
fn what_cannot_be_read_safely_is_refused() {
    for (file, text, message) in [
        (YAML, "\noutput_folder: '{project-root}/../x'", "config.yaml:2: `output_folder` names"),
        (YAML, "output_folder: /elsewhere", "outside the project"),
        (YAML, "output_folder: a\noutput_folder: b", "given twice"),
        (YAML, "output_folder: \"a", "invalid YAML"),
        ("_bmad/custom/config.user.toml", "\n[core", "config.user.toml:2: invalid TOML"),
        (".bmad-core/core-config.yaml", "", "BMAD 4"),
    ] {
        let problem = Config::load(Sample::new(&[(file, text)]).root()).unwrap_err();
        assert!(problem.to_string().contains(message), "{problem}");
    }
}
