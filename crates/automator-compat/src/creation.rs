//! `validate-story-creation`: did the create step leave exactly one story file?

use automator_text::Diagnostic;
use camino::Utf8PathBuf;

use crate::args::Args;
use crate::artifacts::{artifacts, files_with};
use crate::call::Call;
use crate::json::{Json, object};
use crate::policy::Rules;
use crate::reply::{Answer, Reply, words};
use crate::verify;

const USAGE: &str = "\
Usage: validate-story-creation ACTION

  check STORY [--state-file FILE] [--before COUNT --after COUNT]
  count STORY [--artifacts-dir FOLDER]
  list STORY
  prefix STORY";
const CHECK_FLAGS: [&str; 4] = ["--before", "--after", "--state-file", "--artifacts-dir"];

pub(crate) fn command(call: &Call, args: Args) -> Answer {
    match (args.at(0), args.at(1)) {
        (Some("check"), id) => Ok(check(call, id.unwrap_or_default(), args.after(2))),
        (Some("prefix"), Some(id)) => Ok(Reply::line(prefix(id))),
        (Some("count"), Some(id)) => Ok(Reply::line(files(call, id, args)?.len())),
        (Some("list"), Some(id)) => {
            let mut lines: Vec<_> =
                files(call, id, args)?.iter().map(|it| format!("  {it}")).collect();
            lines.extend(lines.is_empty().then(|| "  (none found)".to_owned()));
            Ok(Reply::line(format!("Files named {}-*.md:\n{}", prefix(id), lines.join("\n"))))
        }
        (None | Some("" | "prefix" | "count" | "list"), _) => Err(Reply::complaint(USAGE)),
        (Some(id), _) => {
            let count = |index| args.at(index).unwrap_or_default();
            let counts = ["--before", count(1), "--after", count(2)];
            let long: Vec<_> =
                counts.into_iter().chain(args.after(3).words()).map(String::from).collect();
            Ok(check(call, id, Args::new(&long)))
        }
    }
}

fn prefix(id: &str) -> String {
    id.replace('.', "-")
}

fn files(call: &Call, id: &str, args: Args) -> Result<Vec<Utf8PathBuf>, Diagnostic> {
    let folder = match args.value("--artifacts-dir") {
        Some(folder) => call.path(folder),
        None => call.root.join(artifacts(call)?),
    };
    files_with(&folder, &prefix(id))
}

fn check(call: &Call, id: &str, args: Args) -> Reply {
    let count = |flag| args.number::<i32>(flag).ok().flatten().map(i64::from);
    let counts = count("--before").zip(count("--after"));
    let (found, problem) = match checked(call, id, args, counts.is_some()) {
        Ok(found) => (found, None),
        Err(problem) => (object! {}, Some(words(&problem))),
    };
    let number = |key| found.get(key).and_then(|value| value.to_value().as_i64());
    let expected = number("expectedMatches").unwrap_or(1);
    let created =
        counts.map(|(before, after)| after - before).or(number("actualMatches")).unwrap_or(0);
    let is_blank = found.text("reason") == verify::EMPTY_STORY;
    let valid = problem.is_none() && created == expected && !is_blank;
    let reason = problem.clone().unwrap_or_else(|| match is_blank {
        true => "the story file is empty".to_owned(),
        false => format!("story files expected: {expected}; made: {created}"),
    });
    let answer = object! {
        "valid": valid,
        "verified": valid,
        "created_count": created,
        "expected": expected,
        "prefix": prefix(id),
        "action": if valid { "proceed" } else { "escalate" },
        "reason": reason,
        "source": found.text("source"),
        "pattern": found.text("pattern"),
        "matches": found.get("matches").cloned().unwrap_or(Json::Array(Vec::new())),
    };
    let answer = answer
        .with_some("before", counts.map(|(before, _)| before))
        .with_some("after", counts.map(|(_, after)| after))
        .with_some("story", found.get("story").cloned());
    Reply::from(answer).exit_on(problem.is_some())
}

fn checked(call: &Call, id: &str, args: Args, has_counts: bool) -> Result<Json, Diagnostic> {
    let unknown = args.words().step_by(2).find(|word| !CHECK_FLAGS.contains(word));
    let own_folder = call.root.join(artifacts(call)?);
    let cause = match unknown {
        _ if id.is_empty() => "a story is needed".to_owned(),
        Some(word) => format!("`check` does not take `{word}`"),
        None if !has_counts && (args.has("--before") || args.has("--after")) => {
            "--before and --after go together, each with a whole number".to_owned()
        }
        None if args
            .checked("--artifacts-dir")?
            .is_some_and(|it| call.resolved(it) != own_folder) =>
        {
            "`check` looks only in the project's artifacts; `count` takes other folders".to_owned()
        }
        None => {
            let rules = Rules::in_force(call, args.checked("--state-file")?)?;
            return verify::created(call, &rules.step("create")?["success"], id);
        }
    };
    Err(Diagnostic::new(cause))
}
