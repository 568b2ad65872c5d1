//! The subcommands that take maps in and out.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use farscroll_chunker::{self as chunker, Progress};
use farscroll_viewer::ExportOptions;
use farscroll_world::{Pack, tidy};
use indicatif::{DecimalBytes, ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::{args, games, print};

pub fn chunk(args: &args::Chunk) -> Result<ExitCode> {
    let is_batch = chunker::is_meant_as_folder(&args.output);
    if args.save_recipe.is_some()
        && (is_batch || args.inputs.len() > 1 || args.options().cutting == chunker::Cutting::File)
    {
        bail!("a recipe is for one map and one pack, cut by grid or by rooms");
    }
    let is_input = |recipe: &Path| {
        recipe.canonicalize().ok() == args.inputs[0].canonicalize().ok() && chunker::is_recipe(recipe)
    };
    if let Some(recipe) = args.save_recipe.as_ref().filter(|recipe| recipe.exists() && !is_input(recipe)) {
        bail!(
            "{}: it exists, so it was left alone; to change a recipe, give it as the INPUT too",
            recipe.display()
        );
    }
    let report = with_bar("Chunking", |progress| {
        chunker::chunk(&args.inputs, &args.output, &args.options(), progress)
    })??;
    report.notes.iter().for_each(|(input, note)| eprintln!("note: {}: {note}", input.display()));
    report.failures.iter().for_each(|failure| eprintln!("farscroll: {failure}"));
    if let Some(recipe) = &args.save_recipe {
        let input = &args.inputs[0];
        let (map, own) = if chunker::is_recipe(input) {
            chunker::read_recipe(input)?
        } else {
            (input.clone(), Default::default())
        };
        chunker::write_recipe(recipe, &map, &args.options().over(own))?;
    }
    let packs = report.packs.iter().map(|pack| describe(pack, args.json)).collect::<Result<Vec<_>>>()?;
    let failures = report.failures.iter().map(
        |failure| json!({ "file": failure.file.display().to_string(), "cause": failure.cause.to_string() }),
    );
    match &packs[..] {
        [only] if args.json && !is_batch => print::json(only)?,
        _ if args.json => print::json(&json!({ "packs": packs, "failures": failures.collect::<Value>() }))?,
        _ if !report.failures.is_empty() => {
            eprintln!("farscroll: the rest are done; maps left out: {}", report.failures.len())
        }
        _ => {}
    }
    Ok(if report.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a line on a new pack, or with `is_json` returns all that is known of it.
fn describe(path: &Path, is_json: bool) -> Result<Value> {
    let pack = Arc::new(Pack::open(path)?);
    if is_json {
        return games::describe(Some(&pack), true);
    }
    let (size, chunks) = (pack.map().layer().bounds().size().ceil(), pack.manifest().chunks);
    let (bytes, plural) = (DecimalBytes(path.metadata()?.len()), if chunks == 1 { "" } else { "s" });
    print::line(&format!(
        "{}: {} x {} squares in {chunks} chunk{plural}, {bytes}",
        path.display(),
        size.x,
        size.y
    ))?;
    Ok(Value::Null)
}

pub fn export(args: &args::Export) -> Result<()> {
    if args
        .file
        .canonicalize()
        .is_ok_and(|file| args.output.canonicalize().is_ok_and(|output| output == file))
    {
        bail!("{}: it is the input too; give the export another name", args.output.display());
    }
    let options = ExportOptions {
        area: args.area,
        px_per_square: args.grid,
        player_safe: args.player_safe,
        lossless: args.lossless,
        replaces: args.replace,
        is_for_web: args.web,
    };
    if games::invite_in(&args.file)?.is_some() {
        bail!("a hosted game is exported from its own file, on the host");
    }
    let table = games::read(&args.file)?;
    let exported =
        with_bar("Exporting", |progress| farscroll_viewer::export(table, &args.output, &options, progress))??;
    exported
        .lost
        .losses()
        .into_iter()
        .for_each(|losses| eprintln!("note: {}: {losses}", args.output.display()));
    if !args.json {
        return Ok(print::line(&exported.summary(&args.output))?);
    }
    let files: Value = exported.files.iter().map(|file| file.display().to_string()).collect();
    let area = [exported.area.min, exported.area.size()].map(|point| tidy(point).to_array()).concat();
    Ok(print::json(
        &json!({ "files": files, "area": area, "px_per_square": exported.px_per_square, "not_carried_over": exported.lost.lost }),
    )?)
}

/// Shows a progress bar while `work` runs, if standard error is a terminal. Ctrl-C cancels it.
fn with_bar<T>(verb: &str, work: impl FnOnce(&Progress) -> T) -> Result<T> {
    let progress = &Progress::default();
    let interrupt = progress.clone();
    ctrlc::set_handler(move || interrupt.cancel())?;
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(STEPS).with_style(style).with_message(verb.to_owned());
    let (working, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(Duration::from_millis(80)) == Err(RecvTimeoutError::Timeout) {
                bar.set_position((progress.fraction() * STEPS as f64) as u64);
            }
            bar.finish_and_clear();
        });
        let result = work(progress);
        drop(working);
        Ok(result)
    })
}
