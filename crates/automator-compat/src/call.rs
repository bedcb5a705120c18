//! One call's surroundings: its variables, its folders, and what its paths mean.

use std::collections::BTreeMap;

use automator_supervisor::Host;
use camino::{Utf8Path, Utf8PathBuf};

use crate::Process;
use crate::files::resolve;
use crate::reply::Reply;

#[derive(Clone)]
pub(crate) struct Call {
    /// The words after the command's name.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Utf8PathBuf,
    /// The project, with links resolved. It is never searched for upwards.
    pub root: Utf8PathBuf,
    pub executable: Utf8PathBuf,
    /// The path that we were called by, with its folder resolved and its last link kept.
    pub called_as: Option<Utf8PathBuf>,
    pub host: Host,
}

impl Call {
    pub fn new(process: &Process) -> Result<Self, Reply> {
        let text = |word: &std::ffi::OsStr| {
            let cause = || format!("`{}` is not UTF-8", word.to_string_lossy());
            word.to_str()
                .map(String::from)
                .ok_or_else(|| Reply::explained("invalid_input", cause()))
        };
        let cwd = Utf8PathBuf::from(text(process.cwd.as_os_str())?);
        let executable = Utf8PathBuf::from(text(process.executable.as_os_str())?);
        let env = process.env.iter().filter_map(|(name, value)| {
            Some((name.to_str()?.to_owned(), value.to_str()?.to_owned()))
        });
        let name = process.args.first().and_then(|name| name.to_str());
        let called_as = name
            .and_then(|name| name.rsplit_once('/'))
            .and_then(|(folder, file)| Some(cwd.join(folder).canonicalize_utf8().ok()?.join(file)));
        let call = Self {
            args: process.args.iter().skip(2).map(|word| text(word)).collect::<Result<_, _>>()?,
            env: env.collect(),
            root: cwd.clone(),
            host: Host::new(&executable, [Host::ARGUMENT]),
            cwd,
            executable,
            called_as,
        };
        let root = call.var("PROJECT_ROOT").map(String::from);
        Ok(call.in_project(root.as_deref()))
    }

    pub fn in_project(self, root: Option<&str>) -> Self {
        Self { root: root.map_or_else(|| self.root.clone(), |root| self.resolved(root)), ..self }
    }

    /// A variable that is set and not blank.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.env.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn is_child(&self) -> bool {
        self.var("STORY_AUTOMATOR_CHILD").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub fn path(&self, given: &str) -> Utf8PathBuf {
        self.cwd.join(self.expanded(given))
    }

    pub fn resolved(&self, given: &str) -> Utf8PathBuf {
        resolve(&self.path(given))
    }

    pub fn in_root(&self, given: &str) -> Utf8PathBuf {
        self.root.join(self.expanded(given))
    }

    /// The path from the project's root, if it lies inside.
    pub fn shown<'a>(&self, path: &'a Utf8Path) -> &'a Utf8Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    /// The file that an argument names, or else the command's error for a missing one.
    pub fn file(&self, given: Option<&str>, error: &str) -> Result<Utf8PathBuf, Reply> {
        let path = given.map(|given| self.path(given));
        path.filter(|path| path.is_file()).ok_or_else(|| Reply::error(error))
    }

    pub fn find_program(&self, name: &str) -> Option<Utf8PathBuf> {
        let mut places =
            self.var("PATH")?.split(':').map(|folder| self.cwd.join(folder).join(name));
        places.find(|path| path.is_file())
    }

    pub fn temporary_folder(&self) -> Utf8PathBuf {
        let given = self.var("TMPDIR").map(|folder| self.path(folder));
        given.filter(|folder| folder.is_dir()).unwrap_or_else(|| "/tmp".into())
    }

    fn expanded(&self, given: &str) -> Utf8PathBuf {
        match given.strip_prefix("~/").zip(self.var("HOME")) {
            Some((rest, home)) => Utf8Path::new(home).join(rest),
            None => given.into(),
        }
    }
}
