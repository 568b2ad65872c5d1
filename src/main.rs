//! The `farscroll` command: parse, call one library function, print.

mod args;
mod creating;
mod games;
mod hosting;
mod print;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use farscroll_chunker::Cause;
use farscroll_viewer::{self as viewer, Launch};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use args::{Cli, Command};

/// What shells report for a program stopped by Ctrl-C.
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    let started = Instant::now();
    let cli = Cli::from_args();
    quieten_mesa();
    if matches!(cli.command, None | Some(Command::View(_) | Command::Join(_) | Command::Bench(_))) {
        keep_freed_memory();
    }
    start_logging();
    #[cfg(feature = "web")]
    farscroll_link::Page::embed(
        include_bytes!("../target/web-part/farscroll.js"),
        include_bytes!("../target/web-part/farscroll.bin"),
    );
    let error = match run(cli, started) {
        Ok(status) => return status,
        Err(error) => error,
    };
    eprintln!("farscroll: {error}");
    match error.downcast_ref::<farscroll_chunker::Error>() {
        Some(error) if matches!(error.cause, Cause::Cancelled) => ExitCode::from(INTERRUPTED),
        _ if matches!(error.downcast_ref(), Some(viewer::Error::Cancelled)) => ExitCode::from(INTERRUPTED),
        _ => ExitCode::FAILURE,
    }
}

/// With no desktop session, Mesa's layer for ordering adapters prints an error and carries on.
#[expect(unsafe_code, reason = "the layer is switched off only through the environment")]
fn quieten_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// A software adapter frees and allocates megabytes in every frame. glibc would hand them back to the
/// system each time, and faulting them in again takes a thirtieth of the frame.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator is tuned only through its C function")]
fn keep_freed_memory() {
    for (setting, bytes) in [(libc::M_MMAP_THRESHOLD, 4 << 20), (libc::M_TRIM_THRESHOLD, 16 << 20)] {
        // SAFETY: it takes two numbers, and no other thread has been started.
        unsafe { libc::mallopt(setting, bytes) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn keep_freed_memory() {}

fn start_logging() {
    let asked = std::env::var("FARSCROLL_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = asked.unwrap_or_else(|| Targets::new().with_target("farscroll", tracing::Level::WARN));
    let to_stderr =
        tracing_subscriber::fmt::layer().with_writer(std::io::stderr).without_time().with_target(false);
    tracing_subscriber::registry().with(to_stderr).with(filter).init();
}

fn run(cli: Cli, started: Instant) -> Result<ExitCode> {
    let settings = viewer::Settings::load()?;
    match cli.command {
        None => viewer::run(Launch { settings, ..Launch::default() })?,
        Some(Command::View(args)) => {
            viewer::run(Launch {
                invite: games::invite_in(&args.file)?,
                file: Some(args.file),
                import: args.import.options(),
                framing: args.framing.framing(),
                settings,
            })?;
        }
        Some(Command::Join(args)) => {
            viewer::run(Launch { invite: Some(args.invite.parse()?), settings, ..Launch::default() })?
        }
        Some(Command::Host(args)) => hosting::host(&args)?,
        Some(Command::Chunk(args)) => return creating::chunk(&args),
        Some(Command::Export(args)) => creating::export(&args)?,
        Some(Command::New(args)) => games::new(&args)?,
        Some(Command::Maze(args)) => games::maze(&args)?,
        Some(Command::Run(args)) => return games::run(args),
        Some(Command::Commands) => print::line(farscroll_table::reference().trim_end())?,
        Some(Command::Completions { shell }) => print::line(args::completions(shell).trim_end())?,
        Some(Command::Info(args)) => games::info(&args.file, args.sheet.as_deref(), args.json)?,
        Some(Command::Sight(args)) => games::sight(&args)?,
        Some(Command::Render(args)) => {
            viewer::render(games::subject(&args)?, &args.framing.framing(), args.size, &args.output)?;
        }
        Some(Command::Bench(args)) => {
            let course = games::course(&args.file)?;
            let scene = match args.scene {
                args::BenchScene::Art => viewer::BenchScene::Art,
                args::BenchScene::Lit => viewer::BenchScene::Lit,
                args::BenchScene::Fight => viewer::BenchScene::Fight { tracks: false },
                args::BenchScene::Paths => viewer::BenchScene::Fight { tracks: true },
            };
            let report = match args.window {
                true => viewer::bench_in_window(course, scene, args.frames, started)?,
                false => viewer::bench(course, args.size, scene, args.frames, started)?,
            };
            if args.json { print::json(&report) } else { print::bench(&report) }?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
