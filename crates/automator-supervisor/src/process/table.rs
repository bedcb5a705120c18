//! The system's table of living processes. Zombies are left out.

use super::Process;

pub(super) use system::{all, entry};

pub(super) struct Entry {
    pub process: Process,
    pub parent: i32,
    /// The leader of its session on Linux, and of its process group elsewhere.
    pub group: i32,
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;
    use std::sync::LazyLock;

    use super::{Entry, Process};

    /// Start times count from the boot, so they repeat after the next one.
    static BOOT: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default());

    pub fn all() -> Vec<Entry> {
        let folders = fs::read_dir("/proc").into_iter().flatten().flatten();
        folders.filter_map(|folder| entry(folder.file_name().to_str()?.parse().ok()?)).collect()
    }

    pub fn entry(pid: i32) -> Option<Entry> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The name in parentheses may hold anything.
        let fields = stat.rsplit(|byte| *byte == b')').next()?;
        let fields: Vec<_> = str::from_utf8(fields).ok()?.split_whitespace().collect();
        let [state, parent, _, session, ..] = fields[..] else { return None };
        if matches!(state, "Z" | "X") {
            return None;
        }
        let process = Process { pid, birth: format!("{}+{}", BOOT.trim(), fields.get(19)?) };
        Some(Entry { process, parent: parent.parse().ok()?, group: session.parse().ok()? })
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::process::{Command, Stdio};

    use super::{Entry, Process};

    pub fn all() -> Vec<Entry> {
        ps(&["-A"])
    }

    pub fn entry(pid: i32) -> Option<Entry> {
        ps(&["-p", &pid.to_string()]).pop()
    }

    fn ps(selection: &[&str]) -> Vec<Entry> {
        let mut command = Command::new("/bin/ps");
        command.env_clear().env("TZ", "UTC").args(selection).stdout(Stdio::piped());
        for column in ["pid=", "ppid=", "pgid=", "state=", "lstart="] {
            command.args(["-o", column]);
        }
        let Ok(child) = command.spawn() else { return Vec::new() };
        let own = child.id();
        let table = child.wait_with_output().map(|output| output.stdout).unwrap_or_default();
        let table = String::from_utf8_lossy(&table);
        table
            .lines()
            .filter_map(row)
            .filter(|entry| entry.process.pid.unsigned_abs() != own)
            .collect()
    }

    fn row(line: &str) -> Option<Entry> {
        let fields: Vec<_> = line.split_whitespace().collect();
        let [pid, parent, group, state, birth @ ..] = &fields[..] else { return None };
        let process = Process { pid: pid.parse().ok()?, birth: birth.join(" ") };
        let entry = Entry { process, parent: parent.parse().ok()?, group: group.parse().ok()? };
        (!state.starts_with('Z')).then_some(entry)
    }
}
