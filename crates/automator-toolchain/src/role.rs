//! Tells apart the kinds of file that projects keep out of version control.

use camino::Utf8Path;

use crate::look::has_any;

/// What an ignored path is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Installed by a package manager.
    Packages,
    /// Made by a build, a test or an editor, which can make it again.
    BuildOutput,
    /// Holds keys or passwords.
    Secret,
    /// A coding agent's instructions, settings or skills.
    AgentSettings,
    /// Anything else. It may be somebody's work.
    Other,
}

/// Where agents keep instructions, settings and skills, from a project's root.
pub const AGENT_SETTINGS: &[&str] = &[
    ".agent",
    ".agents",
    ".aider.conf.yml",
    ".claude",
    ".clinerules",
    ".codex",
    ".cursor",
    ".cursorignore",
    ".cursorrules",
    ".gemini",
    ".geminiignore",
    ".github/agents",
    ".github/chatmodes",
    ".github/copilot-instructions.md",
    ".github/instructions",
    ".github/prompts",
    ".github/skills",
    ".kiro",
    ".mcp.json",
    ".opencode",
    ".qwen",
    ".roo",
    ".vscode/mcp.json",
    ".windsurf",
    ".windsurfrules",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.local.md",
    "CLAUDE.md",
    "GEMINI.md",
    "QWEN.md",
    "opencode.json",
    "opencode.jsonc",
];

const PACKAGES: &[&str] = &[
    ".bundle",
    ".eggs",
    ".husky/_",
    ".pixi",
    ".pnpm-store",
    ".venv",
    ".yarn",
    "Pods",
    "__pypackages__",
    "bower_components",
    "jspm_packages",
    "node_modules",
    "vendor",
];

/// Names that are a tool's output wherever they stand.
const OUTPUT: &[&str] = &[
    ".DS_Store",
    ".angular",
    ".astro",
    ".build",
    ".cache",
    ".coverage",
    ".dart_tool",
    ".docusaurus",
    ".eslintcache",
    ".expo",
    ".gradle",
    ".hypothesis",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".next",
    ".nox",
    ".nuxt",
    ".nx",
    ".nyc_output",
    ".output",
    ".parcel-cache",
    ".phpunit.cache",
    ".phpunit.result.cache",
    ".pytest_cache",
    ".ruff_cache",
    ".sass-cache",
    ".stack-work",
    ".svelte-kit",
    ".terraform",
    ".tox",
    ".turbo",
    ".vite",
    ".zig-cache",
    "DerivedData",
    "Thumbs.db",
    "__pycache__",
    "_build",
    "coverage.out",
    "coverage.xml",
    "dist-newstyle",
    "htmlcov",
    "lcov.info",
    "playwright-report",
    "storybook-static",
    "test-results",
    "zig-out",
];

/// Names of output folders that people also give to folders of source code.
pub(crate) const PLAIN_OUTPUT: &[&str] =
    &["build", "coverage", "dist", "log", "logs", "out", "tmp"];

pub(crate) const OUTPUT_EXTENSIONS: &[&str] =
    &["class", "gcda", "gcno", "log", "o", "profraw", "pyc", "pyo", "swp", "tsbuildinfo"];

const BUILT_ENDINGS: &[&str] =
    &["cjs", "class", "cts", "d", "js", "jsx", "map", "mjs", "mts", "o", "py", "ts"];

const SECRETS: &[&str] = &[
    ".aws",
    ".credentials.json",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".secrets",
    ".ssh",
    "auth.json",
    "credentials",
    "credentials.json",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "secrets",
    "secrets.json",
    "secrets.toml",
    "secrets.yaml",
    "secrets.yml",
    "service-account.json",
];

const SECRET_EXTENSIONS: &[&str] =
    &["jks", "key", "keystore", "p12", "p8", "pem", "pfx", "tfstate", "tfvars"];

/// What the ignored file or folder `path`, relative to `root`, is.
///
/// The outermost folder of packages or output decides for all that is in it, except that an env
/// file among output is still a secret. So is any secret among an agent's settings.
pub fn role_of(root: &Utf8Path, path: &Utf8Path) -> Role {
    let mut outermost_first: Vec<_> = path.ancestors().filter(|part| *part != "").collect();
    outermost_first.reverse();
    let mut role = Role::Other;
    for part in outermost_first {
        if is_packages(root, part) {
            return Role::Packages;
        }
        if is_secret(part) {
            role = Role::Secret;
        } else if role == Role::Other && AGENT_SETTINGS.iter().any(|name| part.ends_with(name)) {
            role = Role::AgentSettings;
        } else if is_output(root, part, role) {
            let is_secret = role == Role::Secret || is_env_file(path);
            return if is_secret { Role::Secret } else { Role::BuildOutput };
        }
    }
    role
}

/// Whether `file`, in the output `folder`, lies where builds put what they make of `source`: as
/// `dist/esm/cart/total.d.ts` does for `src/cart/total.ts`, and `dist/tax.js` for `src/tax.ts`.
pub fn is_built_from(folder: &Utf8Path, file: &Utf8Path, source: &Utf8Path) -> bool {
    let project = folder.parent().unwrap_or(folder);
    let (Ok(source), Ok(file)) = (source.strip_prefix(project), file.strip_prefix(folder)) else {
        return false;
    };
    let (Some(stem), Some(name)) = (source.file_stem(), file.file_name()) else { return false };
    let endings = name.strip_prefix(stem).and_then(|rest| rest.strip_prefix('.'));
    let is_of_it =
        endings.is_some_and(|it| it.split('.').all(|part| BUILT_ENDINGS.contains(&part)));
    // A build drops the first folder of its sources, and may add one for the format.
    let from: Vec<_> = source.parent().into_iter().flatten().collect();
    let to: Vec<_> = file.parent().into_iter().flatten().collect();
    let has_format = to.first().is_some_and(|it| matches!(*it, "cjs" | "es" | "esm" | "lib"));
    let places = [&to[..], &to[usize::from(has_format)..]];
    is_of_it && places.iter().any(|to| *to == from || Some(*to) == from.get(1..))
}

/// Whether this file sets variables for one machine, as `.env` does and `.env.example` does not.
pub fn is_env_file(path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    let is_sample = name
        .split(['.', '-', '_'])
        .any(|word| matches!(word, "dist" | "example" | "sample" | "template" | "tpl"));
    let is_env = matches!(name, ".envrc" | ".flaskenv" | ".dev.vars")
        || name.ends_with(".env")
        || [".env.", ".env-", ".env_", ".envrc."].iter().any(|start| name.starts_with(start));
    is_env && !is_sample
}

fn is_packages(root: &Utf8Path, path: &Utf8Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    PACKAGES.iter().any(|known| path.ends_with(known))
        || name.starts_with(".pnp.")
        || name.ends_with(".egg-info")
        || name == "deps" && is_beside(root, path, &["mix.exs", "rebar.config"])
        || has_any(&root.join(path), &["pyvenv.cfg", "conda-meta"])
}

fn is_secret(path: &Utf8Path) -> bool {
    is_env_file(path)
        || SECRETS.iter().any(|name| path.ends_with(name))
        || path.extension().is_some_and(|extension| SECRET_EXTENSIONS.contains(&extension))
}

fn is_output(root: &Utf8Path, path: &Utf8Path, role_above: Role) -> bool {
    let name = path.file_name().unwrap_or_default();
    if PLAIN_OUTPUT.contains(&name) {
        // `src/build/` is more likely code that a loose pattern hides, and `skills/build/` a skill.
        let is_in_source = path.parent().is_some_and(|parent| parent.iter().any(|n| n == "src"));
        let is_package_top = is_beside(root, path, &["package.json", "pyproject.toml"]);
        return role_above == Role::Other
            && (!is_in_source || is_package_top)
            && !root.join(path).is_file();
    }
    let makers = ["Cargo.toml", "pom.xml", "build.sbt", "project.clj"];
    OUTPUT.contains(&name)
        || name.starts_with(".coverage.")
        || name.starts_with("cmake-build-")
        || path.extension().is_some_and(|extension| OUTPUT_EXTENSIONS.contains(&extension))
        || name == "target" && is_beside(root, path, &makers)
        || matches!(name, "bin" | "obj") && is_beside(root, path, &["obj/project.assets.json"])
        || root.join(path).join("CACHEDIR.TAG").exists()
}

fn is_beside(root: &Utf8Path, path: &Utf8Path, names: &[&str]) -> bool {
    root.join(path).parent().is_some_and(|folder| has_any(folder, names))
}
