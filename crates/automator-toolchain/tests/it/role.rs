use automator_toolchain::{Role, is_env_file, role_of};

use crate::scratch::Scratch;

#[test]
fn a_path_is_known_by_its_names_and_its_neighbours() {
    let files = [
        ("py/pyvenv.cfg", ""),
        ("py/CACHEDIR.TAG", ""),
        ("api/Cargo.toml", ""),
        ("odd/CACHEDIR.TAG", ""),
        ("scripts/build", ""),
    ];
    let scratch = Scratch::with(&files);
    let cases = [
        (
            Role::Packages,
            "web/node_modules/ node_modules/a/dist/k.pem py/bin/pip .husky/_ .pnp.cjs src/shop.egg-info .opencode/node_modules",
        ),
        (
            Role::BuildOutput,
            "api/target/debug odd/x dist/node_modules web/build src/__pycache__ a.log",
        ),
        (
            Role::Secret,
            ".env web/.env.local certs/dev.key .npmrc dist/.env .claude/.credentials.json",
        ),
        (Role::AgentSettings, "web/CLAUDE.md .claude/skills/build/SKILL.md .github/prompts/a.md"),
        (
            Role::Other,
            "web/lib/money.sh target/a.rs deps/a.c src/build/a.ts scripts/build .env.example .github",
        ),
    ];
    for (role, paths) in cases {
        for path in paths.split(' ') {
            assert_eq!(role_of(&scratch.shop, path.into()), role, "{path}");
        }
    }
}

#[test]
fn samples_are_not_env_files() {
    for name in [".env", "a/.env.test.local", ".envrc", "prod.env"] {
        assert!(is_env_file(name.into()), "{name}");
    }
    for name in [".env.example", ".env.local.sample", "template.env", "env.rs", ".environment"] {
        assert!(!is_env_file(name.into()), "{name}");
    }
}
