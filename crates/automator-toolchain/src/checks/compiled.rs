//! The build tools that have one well-known command for tests.

use shell_words::quote;

use super::finding::{Finding, Language};
use crate::folder::Folder;

const GRADLE_FILES: &[&str] =
    &["settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"];

const DOTNET_TEST_MARKS: &[&str] =
    &["microsoft.net.test.sdk", "<istestproject>true", "\"mstest", "\"nunit", "\"tunit", "\"xunit"];

pub(super) fn cargo(folder: &Folder) -> Option<Finding> {
    let file = folder.first_of(&["Cargo.toml"])?;
    if !folder.text(file).lines().any(|line| line.trim_start().starts_with("[workspace")) {
        return Some(Finding::new(folder, file, "cargo test"));
    }
    Some(Finding::new(folder, file, "cargo test --workspace").covering(Language::Rust))
}

/// `./...` stops at the next module, so each has its own command.
pub(super) fn go(folder: &Folder) -> Option<Finding> {
    let file = folder.first_of(&["go.mod"])?;
    // It fails in a module without packages, such as one that only pins tools.
    let is_code = |_: &Folder, name: &str| name.ends_with(".go") && name != "tools.go";
    folder.search(is_code, |below| !below.has(file))?;
    Some(Finding::new(folder, file, "go test ./..."))
}

pub(super) fn dotnet(folder: &Folder) -> Option<Finding> {
    let mentions = |file: &str, endings: &[&str], marks: &[&str]| {
        endings.iter().any(|ending| file.ends_with(ending)) && {
            let text = folder.text(file).to_lowercase();
            marks.iter().any(|mark| text.contains(mark))
        }
    };
    let is_solution = |file: &&String| mentions(file, &[".sln", ".slnx"], &["test", "spec"]);
    let is_project =
        |file: &&String| mentions(file, &[".csproj", ".fsproj", ".vbproj"], DOTNET_TEST_MARKS);
    let mut files = folder.files.iter();
    let file = files.clone().find(is_solution).or_else(|| files.find(is_project))?;
    let command = format!("dotnet test {}", quote(file));
    Some(Finding::new(folder, file, &command).covering(Language::Dotnet))
}

pub(super) fn maven_or_gradle(folder: &Folder) -> Option<Finding> {
    let gradle_file = folder.first_of(GRADLE_FILES);
    if folder.has("pom.xml") && (gradle_file.is_none() || !folder.has("gradlew")) {
        let maven = folder.script_call("mvnw").unwrap_or_else(|| "mvn".to_owned());
        let finding = Finding::new(folder, "pom.xml", &format!("{maven} -B test"));
        let has_modules = folder.text("pom.xml").contains("<module>");
        return Some(if has_modules { finding.covering(Language::Jvm) } else { finding });
    }
    let file = gradle_file?;
    let gradle = folder.script_call("gradlew").unwrap_or_else(|| "gradle".to_owned());
    Some(Finding::new(folder, file, &format!("{gradle} test")).covering(Language::Jvm))
}

pub(super) fn mix(folder: &Folder) -> Option<Finding> {
    let file = folder.first_of(&["mix.exs"])?;
    Some(Finding::new(folder, file, "mix test").covering(Language::Elixir))
}
