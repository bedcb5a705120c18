use automator_toolchain::reaches_checkout;

use crate::scratch::Scratch;

fn project() -> Scratch {
    Scratch::with(&[
        (
            "web/package.json",
            r#"{"scripts": {"test": "docker exec web jest", "lint": "eslint ."}}"#,
        ),
        (
            "Makefile",
            "DC := docker compose\n\ntest: lint\n\t@$(DC) exec app pytest\n\nlint:\n\truff .\n",
        ),
        ("justfile", "test:\n    ddev exec phpunit\n"),
        ("ci.sh", "#!/bin/sh\ncd <dir>/shop && pytest\n"),
        ("fine.sh", "# once: docker exec app; cd <dir>/shop\npytest # ; docker exec app\n"),
    ])
}

#[test]
fn a_check_that_leaves_the_lane_is_named() {
    let scratch = project();
    for (command, reason) in [
        ("CI=1 docker compose -f dev.yml exec -T app pytest", "it runs `docker compose exec`"),
        ("true && sh -c 'kubectl exec pod -- make'", "it runs `kubectl exec`"),
        ("./vendor/bin/sail test", "it runs `sail`"),
        ("cd web && npm test", "the script `test` in package.json runs `docker exec`"),
        ("npm --prefix web run test", "the script `test`"),
        ("make lint test", "the target `test` in Makefile runs `docker compose exec`"),
        ("just test", "the target `test` in justfile runs `ddev`"),
        ("./ci.sh", "`./ci.sh` names the checkout"),
    ] {
        let found = reaches_checkout(command, &scratch.shop).unwrap_or_default();
        assert!(found.starts_with(reason), "{command}: {found}");
    }
}

#[test]
fn lookalikes_pass() {
    let scratch = project();
    for command in [
        "make lint",
        "cd web; npm run lint",
        "sh fine.sh",
        "docker compose run --rm app bundle exec rspec",
        "docker compose up -d && docker compose exec app pytest",
        "docker compose exec db pg_isready && pytest",
        "! grep -r 'a; docker exec' docs",
        &format!("cat {}2/list", scratch.shop),
        "",
    ] {
        assert_eq!(reaches_checkout(command, &scratch.shop), None, "{command}");
    }
}
