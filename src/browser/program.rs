//! Which Chrome is run, and how.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::process::Command;

use super::BrowserConfig;

const CERTUTIL_TIMEOUT: Duration = Duration::from_secs(10);

const PROGRAMS: [&str; 8] = [
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

const FLAGS: [&str; 27] = [
    // A pipe opens no port, and Chrome ends when it closes, even if we are killed.
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-default-browser-check",
    "--no-startup-window",
    "--site-per-process",
    "--disable-dev-shm-usage",
    "--disable-breakpad",
    // Errors only. Pages' console messages are printed at a lower level.
    "--log-level=2",
    "--disable-extensions",
    "--password-store=basic",
    // On macOS it would ask for the user's keychain, and wait.
    "--use-mock-keychain",
    // The headless shell would send no language, and some sites refuse that.
    "--accept-lang=en-US,en",
    "--mute-audio",
    "--disable-smooth-scrolling",
    // Tabs behind the front one keep their timers.
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    // Restoring from this cache fires none of the events that settling follows.
    "--disable-back-forward-cache",
    // RenderDocument builds a new frame for each page, which slows every navigation.
    // A spare renderer is made for the last context that was used, and no context gets a second task.
    // The last of these would hold the page's reaction to each input back until the next frame.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter,OptimizationHints,HttpsUpgrades,PaintHolding,RenderDocument,SpareRendererForSitePerProcess,DeferRendererTasksAfterInput",
    // A machine with no mouse would otherwise tell pages that nothing can hover.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
    // Nothing may leave but through a context's own guarded proxy.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--proxy-server=http://nowhere.invalid",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// Chrome, with `folder` for its home.
pub async fn command(config: &BrowserConfig, folder: &Path) -> Result<Command> {
    let mut command = Command::new(find(config)?);
    command.args(FLAGS).arg(format!("--user-data-dir={}", folder.join("profile").display()));
    if !config.headed {
        command.args(["--headless", "--disable-gpu", "--hide-scrollbars"]);
    }
    if config.no_sandbox || nix::unistd::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    // Our own environment holds keys.
    let kept = ["PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
    command.env_clear().envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.env("HOME", folder).env("TMPDIR", folder).env("LANG", "C.UTF-8");
    if let Some(file) = &config.ca_file {
        trust(file, folder).await.with_context(|| format!("ERRAND_CA_FILE: cannot trust {}", file.display()))?;
    }
    Ok(command)
}

fn find(config: &BrowserConfig) -> Result<PathBuf> {
    if let Some(program) = &config.chrome {
        return which::which(program).with_context(|| format!("ERRAND_CHROME names {program}, which cannot be run"));
    }
    let usable = PROGRAMS.iter().filter(|name| !(config.headed && name.contains("headless")));
    usable.flat_map(|name| which::which_all(name).into_iter().flatten()).find(|program| !is_snap(program)).context(
        "Chrome was not found, and a snap will not do. Install it (Debian: apt-get install chromium-headless-shell; \
         Ubuntu: Google's package; macOS: brew install --cask google-chrome), or set ERRAND_CHROME to its program",
    )
}

/// A snap cannot see our temporary files. Ubuntu's `chromium-browser` is a short script that runs it.
fn is_snap(program: &Path) -> bool {
    let is_short = program.metadata().is_ok_and(|file| file.len() < 16 << 10);
    program.starts_with("/snap")
        || program.canonicalize().is_ok_and(|real| real.ends_with("snap"))
        || is_short && std::fs::read_to_string(program).is_ok_and(|script| script.contains("/snap/bin/"))
}

/// Chrome's flag for this takes any chain that merely includes the authority. Its NSS database has chains checked.
async fn trust(authorities: &Path, home: &Path) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "on this system, add them to the system's own store instead");
    let certificates = CertificateDer::pem_file_iter(authorities)?.collect::<Result<Vec<_>, _>>()?;
    ensure!(!certificates.is_empty(), "it holds no PEM certificate");
    let database = home.join(".pki/nssdb");
    std::fs::create_dir_all(&database)?;
    let certutil = async |arguments: &[&str]| {
        let mut command = Command::new("certutil");
        let ran = command.current_dir(&database).args(["-d", "sql:."]).args(arguments).kill_on_drop(true).output();
        let ran =
            tokio::time::timeout(CERTUTIL_TIMEOUT, ran).await?.context("install certutil (Debian: libnss3-tools)")?;
        ensure!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
        Ok(())
    };
    certutil(&["-N", "--empty-password"]).await?;
    for (number, certificate) in certificates.iter().enumerate() {
        let name = format!("authority-{number}");
        std::fs::write(database.join(&name), certificate)?;
        certutil(&["-A", "-t", "C,,", "-n", &name, "-i", &name]).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_is_known_by_its_place_or_by_the_script_that_runs_it() {
        let folder = tempfile::tempdir().unwrap();
        for (script, expected) in [("exec /snap/bin/chromium \"$@\"", true), ("exec /opt/google/chrome/chrome", false)]
        {
            std::fs::write(folder.path().join("chrome"), script).unwrap();
            assert_eq!(is_snap(&folder.path().join("chrome")), expected);
        }
        assert!(is_snap("/snap/bin/chromium".as_ref()));
    }
}
