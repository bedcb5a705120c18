//! `agent-config`: saved agent settings, which are stored as they are given.

use automator_policy::Presets;
use automator_state::timestamp;
use camino::Utf8Path;
use jiff::Timestamp;

use crate::args::Args;
use crate::call::Call;
use crate::files::{lock_beside, read_json};
use crate::json::{Json, object};
use crate::reply::{Answer, Reply, error, ok};

pub(crate) fn command(call: &Call, args: Args) -> Answer {
    let action = args.at(0).ok_or_else(|| Reply::error("missing_subcommand"))?;
    let file = args.value("--file").map(|file| call.path(file));
    let missing = || Reply::error("missing_args");
    match (action, file, args.value("--name")) {
        ("list", None, _) => Err(Reply::error("missing_file")),
        ("list", Some(file), _) => {
            let brief =
                |it: &Json| object! {"name": it.text("name"), "createdAt": it.text("createdAt")};
            let presets: Vec<_> = read(&file)?.1.iter().map(brief).collect();
            let count = presets.len();
            ok! {"presets": presets, "count": count}
        }
        ("load", Some(file), Some(name)) => {
            let (_, presets) = read(&file)?;
            let preset = &presets[position(&presets, name)?];
            let config = preset.get("config").cloned().unwrap_or(object! {});
            ok! {"name": preset.text("name"), "config": config}
        }
        ("save", Some(file), Some(name)) => {
            save(&file, name, args.value("--config-json").ok_or_else(missing)?)
        }
        ("delete", Some(file), Some(name)) => {
            let _lock = file.exists().then(|| lock_beside(&file)).transpose()?;
            let (all, mut presets) = read(&file)?;
            presets.remove(position(&presets, name)?);
            write(&file, all.with("presets", presets))?;
            ok! {"name": name, "action": "deleted"}
        }
        ("load" | "save" | "delete", ..) => Err(missing()),
        _ => Err(Reply::failure(error("unknown_subcommand").with("subcommand", action))),
    }
}

fn save(file: &Utf8Path, name: &str, config: &str) -> Answer {
    let config: Json =
        serde_json::from_str(config).map_err(|_| Reply::error("invalid_config_json"))?;
    let _lock = lock_beside(file)?;
    let (all, mut presets) = read(file)?;
    let found = position(&presets, name).ok();
    let place = found.unwrap_or(presets.len());
    let preset = found.map_or_else(|| object! {"name": name}, |index| presets.remove(index));
    presets.insert(
        place,
        preset.with("createdAt", timestamp(Timestamp::now())).with("config", config),
    );
    write(file, all.with("presets", presets))?;
    ok! {"name": name, "action": if found.is_some() { "updated" } else { "created" }}
}

/// The whole file, and its presets.
fn read(file: &Utf8Path) -> Result<(Json, Vec<Json>), Reply> {
    // This checks the shape and the version. The order of the user's keys needs a second look.
    Presets::read(file)?;
    let all = if file.exists() {
        Json::Object(read_json(file)?)
    } else {
        object! {"version": "1.0.0"}
    };
    let presets = match all.get("presets") {
        Some(Json::Array(presets)) => presets.clone(),
        _ => Vec::new(),
    };
    Ok((all, presets))
}

fn write(file: &Utf8Path, all: Json) -> Result<(), Reply> {
    Ok(automator_fs::write_atomic(file, format!("{}\n", all.pretty()).as_bytes())?)
}

fn position(presets: &[Json], name: &str) -> Result<usize, Reply> {
    let found = presets.iter().position(|it| it.text("name").to_lowercase() == name.to_lowercase());
    found.ok_or_else(|| Reply::failure(error("preset_not_found").with("name", name)))
}
