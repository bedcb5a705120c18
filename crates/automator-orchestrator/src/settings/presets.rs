//! Saved choices of agents.

use automator_policy::{AgentConfig, Presets};
use camino::Utf8PathBuf;
use jiff::Timestamp;

use crate::error::Result;
use crate::project::dir::ProjectDir;

const PRESETS: &str = "agent-config-presets.json";

pub(crate) fn read_presets(project: &ProjectDir) -> Result<Presets> {
    let file = presets_file(project);
    Ok(if file.exists() { Presets::read(&file)? } else { Presets::default() })
}

pub(crate) fn save_preset(
    project: &ProjectDir,
    name: &str,
    config: &AgentConfig,
) -> Result<Utf8PathBuf> {
    let mut presets = read_presets(project)?;
    presets.insert(name, config, Timestamp::now());
    presets.save(&presets_file(project))?;
    Ok(project.shown(&presets_file(project)))
}

fn presets_file(project: &ProjectDir) -> Utf8PathBuf {
    project.root().join(project.records_folder()).join(PRESETS)
}
