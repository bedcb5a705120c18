//! Every published crate says what it is, and carries the licence.

use std::fs;
use std::path::Path;

#[test]
fn published_crates_have_their_metadata_and_the_licence() {
    let metadata = crate::metadata();
    let top = Path::new(metadata["workspace_root"].as_str().unwrap());
    let licence = fs::read(top.join("LICENSE")).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    for package in packages.iter().filter(|package| package["publish"].is_null()) {
        let name = &package["name"];
        for field in ["description", "license", "readme", "rust_version"] {
            assert!(package[field].is_string(), "{name} has no {field}");
        }
        let link = Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("LICENSE");
        assert!(fs::read(link).is_ok_and(|text| text == licence), "{name} needs a link to LICENSE");
    }
}
