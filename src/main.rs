//! The `farscroll` command: parse, call one library function, print.

mod args;
mod games;
mod hosting;
mod print;

use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use farscroll_chunker::{Cause, Progress};
use farscroll_viewer::{self as viewer, Launch};
use farscroll_world::Pack;
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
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
    let error = match run(cli, started) {
        Ok(status) => return status,
        Err(error) => error,
    };
    eprintln!("farscroll: {error}");
    match error.downcast_ref::<farscroll_chunker::Error>() {
        Some(error) if matches!(error.cause, Cause::Cancelled) => ExitCode::from(INTERRUPTED),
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
    match cli.command {
        None => viewer::run(Launch::default())?,
        Some(Command::View(args)) => {
            viewer::run(Launch {
                invite: games::invite_in(&args.file)?,
                file: Some(args.file),
                import: args.import.options(),
                framing: args.framing.framing(),
            })?;
        }
        Some(Command::Join(args)) => {
            viewer::run(Launch { invite: Some(args.invite.parse()?), ..Launch::default() })?
        }
        Some(Command::Host(args)) => hosting::host(&args)?,
        Some(Command::Chunk(args)) => chunk(&args)?,
        Some(Command::New(args)) => games::new(&args)?,
        Some(Command::Maze(args)) => games::maze(&args)?,
        Some(Command::Run(args)) => return games::run(args),
        Some(Command::Commands) => print::line(farscroll_table::reference().trim_end())?,
        Some(Command::Info(args)) => games::info(&args.file, args.sheet.as_deref(), args.json)?,
        Some(Command::Sight(args)) => games::sight(&args)?,
        Some(Command::Render(args)) => {
            viewer::render(games::subject(&args)?, &args.framing.framing(), args.size, &args.output)?;
        }
        Some(Command::Bench(args)) => {
            let fly = if args.window { viewer::bench_in_window } else { viewer::bench };
            let scene = match args.scene {
                args::BenchScene::Art => viewer::BenchScene::Art,
                args::BenchScene::Lit => viewer::BenchScene::Lit,
                args::BenchScene::Fight => viewer::BenchScene::Fight { tracks: false },
                args::BenchScene::Paths => viewer::BenchScene::Fight { tracks: true },
            };
            let report = fly(games::course(&args.file)?, scene, args.frames, started)?;
            if args.json { print::json(&report) } else { print::bench(&report) }?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn chunk(args: &args::Chunk) -> Result<()> {
    let progress = Progress::default();
    let interrupt = progress.clone();
    ctrlc::set_handler(move || interrupt.cancel())?;
    let report = with_bar(&progress, || {
        farscroll_chunker::chunk(&args.inputs, &args.output, &args.options(), &progress)
    })?;
    for (input, note) in report.notes {
        eprintln!("note: {}: {note}", input.display());
    }
    if args.json {
        return games::info(&args.output, None, true);
    }
    let pack = Pack::open(&args.output)?;

    let (size, chunks) = (pack.map().layer().bounds().size().ceil(), pack.manifest().chunks);
    let bytes = DecimalBytes(args.output.metadata()?.len());
    let plural = if chunks == 1 { "" } else { "s" };
    print::line(&format!(
        "{}: {} x {} squares in {chunks} chunk{plural}, {bytes}",
        args.output.display(),
        size.x,
        size.y
    ))?;
    Ok(())
}

/// Shows a progress bar while `work` runs, if standard error is a terminal.
fn with_bar<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("Chunking {wide_bar} {percent:>3}%  {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style);
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(Duration::from_millis(80)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        let result = work();
        drop(working);
        result
    })
}
