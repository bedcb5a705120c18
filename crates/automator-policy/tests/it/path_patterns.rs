use crate::Project;

#[test]
fn globs_are_read_as_in_gitignore() {
    let globs = r#"["*.{pem,key}", "/top.bin", "assets/*.psd", "vendor/", "a\\**\\b"]"#;
    let project = Project::with_policy(&format!(r#"{{"git": {{"allow": {globs}}}}}"#));
    let policy = project.load().unwrap().policy;
    for path in ["a.pem", "x/y/a.key", "top.bin", "assets/a.psd", "x/vendor/y/z.go", "a/1/2/b"] {
        assert!(policy.git.allow.matches(path.into()), "{path}");
        assert!(!policy.verify.test_patterns.matches(path.into()), "{path}");
    }
    for path in ["a.pem.txt", "x/top.bin", "assets/x/a.psd", "x/assets/a.psd", "vendors/a", ""] {
        assert!(!policy.git.allow.matches(path.into()), "{path}");
    }
}

#[test]
fn a_bad_glob_is_refused_with_its_key() {
    for glob in ["qa/[", "!qa", " "] {
        let policy = format!(r#"{{"verify": {{"testPatterns": ["{glob}"]}}}}"#);
        let problem = Project::with_policy(&policy).load().unwrap_err();
        assert!(problem.message().contains("verify.testPatterns"), "{problem}");
    }
}
