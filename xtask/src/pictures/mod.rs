//! The README's pictures, taken of a real run with the test kit's scripted agent.

mod night;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use anstyle::RgbColor;
use anstyle_svg::{Palette, Term};
use automator_testkit::{TestProject, wait_for_some};
use camino::Utf8Path;

use crate::shell::{self, cargo, command, workspace};
use crate::{Result, test_browser};

const DASHBOARD_SIZE: [&str; 4] = ["-x", "104", "-y", "29"];
const PAGE_SIZE: &str = "--window-size=1080,1310";
const BACKGROUND: RgbColor = RgbColor(0x16, 0x1b, 0x24);
const TEXT: RgbColor = RgbColor(0xdc, 0xe1, 0xea);
/// The eight colours, which also stand for their bright forms.
const COLOURS: [RgbColor; 8] = [
    BACKGROUND,
    RgbColor(0xf2, 0x7d, 0x7d),
    RgbColor(0x6f, 0xd0, 0x95),
    RgbColor(0xf0, 0xc0, 0x62),
    RgbColor(0x7d, 0xb0, 0xff),
    RgbColor(0xc9, 0x9a, 0xf2),
    RgbColor(0x62, 0xc8, 0xe0),
    TEXT,
];

pub(crate) fn run() -> Result {
    test_browser::require_chromium()?;
    shell::require("tmux", "tmux")?;
    shell::require("pngquant", "pngquant")?;
    shell::run(&mut cargo(&["build", "--package", "story-automator"]))?;
    let xtask = camino::Utf8PathBuf::try_from(std::env::current_exe()?)?;
    let (program, images) =
        (xtask.with_file_name("story-automator"), workspace().join("docs/images"));
    fs::create_dir_all(&images)?;
    let project = TestProject::new(&program);
    let screen = night::play(&project, || dashboard(&project, &program));
    project.run(["report", "--html", "../report.html"]).success();
    let page = project.read("../report.html");
    if [&screen, &page].iter().any(|text| text.contains(project.dir().as_str())) {
        return Err("a picture would show a path of this machine".into());
    }
    fs::write(images.join("dashboard.svg"), svg(&screen))?;
    photograph(&page, &images.join("report.png"))
}

/// The screen, with its colours as escape sequences.
fn dashboard(project: &TestProject, program: &Utf8Path) -> String {
    let tmux = |args: &[&str]| {
        let server = ["-L", "picture", "-f", "/dev/null"];
        project.invoke("tmux", server).args(args).run().success().stdout
    };
    tmux(&[&["new-session", "-d"], &DASHBOARD_SIZE[..], &[program.as_str(), "watch"]].concat());
    wait_for_some("the agent's output on the dashboard", || {
        Some(tmux(&["capture-pane", "-p", "-e"])).filter(|screen| screen.contains("routes.ts"))
    })
}

fn svg(screen: &str) -> String {
    let palette = Palette(std::array::from_fn(|index| COLOURS[index % COLOURS.len()]));
    Term::new()
        .palette(palette)
        .fg_color(TEXT.into())
        .bg_color(BACKGROUND.into())
        .render_svg(screen)
        // Its dim text is too faint to read at the size of a README.
        .replace("opacity: 0.4", "opacity: 0.6")
}

fn photograph(page: &str, picture: &Utf8Path) -> Result {
    // The browser runs as another user, who must be able to write here.
    let scratch = tempfile::tempdir()?;
    fs::set_permissions(&scratch, fs::Permissions::from_mode(0o777))?;
    let folder = Utf8Path::from_path(scratch.path()).ok_or("the temporary folder is not UTF-8")?;
    let (file, shot) = (folder.join("report.html"), folder.join("shot.png"));
    fs::write(&file, page)?;
    let mut browser = command("sh", &["xtask/isolate.sh", "chromium", "--headless", PAGE_SIZE]);
    browser.args(["--hide-scrollbars", "--disable-lcd-text", "--log-level=3"]);
    browser.args([format!("--screenshot={shot}"), format!("file://{file}")]).env("HOME", folder);
    browser.envs(["SYSTEM", "SESSION"].map(|bus| (format!("DBUS_{bus}_BUS_ADDRESS"), "disabled:")));
    shell::run(&mut browser)?;
    let options =
        ["--force", "--strip", "--nofs", "--output", picture.as_str(), "128", shot.as_str()];
    shell::run(&mut command("pngquant", &options))
}
