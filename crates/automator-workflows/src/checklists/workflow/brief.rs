//! What the agents of a group are told.

use automator_policy::Step;
use automator_truth::checklists::{BoxRole, Dialect, Group};
use camino::Utf8Path;
use serde_json::json;

use super::{Groups, IMPLEMENT};
use crate::checklists::marks::Opened;
use crate::checklists::wanted::Wanted;
use crate::kind::listed;
use crate::{Brief, Result, SkillCall, Subject};

pub(super) fn implement(groups: &Groups, group: &Group, opened: &Opened) -> Result<Brief> {
    let folder = groups.path.parent().unwrap_or(Utf8Path::new(""));
    let mut left: Vec<&str> = opened.owed(group).map(|task| task.label.as_str()).collect();
    if left.is_empty() {
        // An earlier attempt ticked them without doing them.
        left = opened.left().collect();
    }
    let values = json!({
        "list": groups.path,
        "format": groups.dialect.name(),
        "name": groups.name,
        "folder": folder,
        "heading": (!group.is_loose()).then_some(&group.heading),
        "left": left,
        "documents": groups.documents,
        "has_optional": group.boxes.iter().any(|task| task.role == BoxRole::Optional),
        "only_checks": opened.wanted() == Wanted::Checks,
        "extra_instruction": groups.policy.extra_instruction(Step::Dev),
    });
    let subject = Subject::new(&group.id, Some(groups.path.clone()));
    let mut brief = Brief::new(subject, groups.prompts.render(IMPLEMENT, &values)?);
    brief.skill = skill(groups, group, opened);
    if groups.dialect == Dialect::SpecKit {
        // Its scripts would look for the feature in the branch's name, or in a file that git ignores.
        let from_its_root = Utf8Path::new("specs").join(&groups.name);
        brief.env.extend([
            ("SPECIFY_FEATURE_DIRECTORY".to_owned(), from_its_root.into_string()),
            ("SPECIFY_FEATURE".to_owned(), groups.name.clone()),
            ("SPECIFY_FEATURE_NO_PERSIST".to_owned(), "1".to_owned()),
        ]);
    }
    Ok(brief)
}

/// The tool's own skill, where it can work. The prompt is whole without it.
fn skill(groups: &Groups, group: &Group, opened: &Opened) -> Option<SkillCall> {
    let (root, name) = (&groups.checkout, &groups.name);
    // Each skill looks for its tool in the folder in which the agent starts.
    if groups.dialect.project_of(&groups.path) != "" {
        return None;
    }
    let (skill, arguments, program) = match groups.dialect {
        Dialect::OpenSpec => ("openspec-apply-change", name.clone(), Some("openspec")),
        Dialect::SpecKit => {
            let plan = root.join(groups.path.with_file_name("plan.md"));
            let has_plan = plan.metadata().is_ok_and(|file| file.len() > 0);
            (has_plan && root.join(".specify/scripts").is_dir()).then_some(())?;
            let part = if group.is_loose() {
                "the tasks below".into()
            } else {
                format!("Phase {}", group.id)
            };
            ("speckit-implement", format!("Only {part}, and then stop."), None)
        }
        Dialect::Kiro => {
            // Without numbers, cc-sdd's skill would do the whole list.
            let left = opened.owed(group);
            let numbers: Vec<&str> = left.map(|task| task.number()).collect::<Option<_>>()?;
            let has_spec = root.join(groups.path.with_file_name("spec.json")).is_file();
            (has_spec && !numbers.is_empty()).then_some(())?;
            ("kiro-impl", format!("{name} {}", numbers.join(",")), None)
        }
        Dialect::Plain => return None,
    };
    let mut call = SkillCall::new(vec![skill.to_owned()], arguments);
    (call.is_optional, call.program) = (true, program.map(str::to_owned));
    Some(call)
}

/// Tells the auditor which part of the list to judge by.
pub(super) fn part(groups: &Groups, group: &Group, opened: &Opened) -> String {
    let tasks = group.tasks().filter(|task| !opened.was_settled(group, task));
    let tasks: String = tasks.map(|task| format!("\n- {}", task.label)).collect();
    let mut part = format!(
        "Only the tasks below were asked for, and others do the rest. Judge by the code, and not by the boxes, whose marks the run itself sets. A task that is marked `(deferred: …)` must be one that only a person can do.{tasks}"
    );
    if opened.wanted() == Wanted::Checks {
        part += "\nThey only check earlier work, so they need change nothing. Make those checks yourself.";
    }
    if !groups.documents.is_empty() {
        part += &format!("\nThe list was made from: {}", listed(&groups.documents));
    }
    part
}
