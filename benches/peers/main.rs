//! Measures Farscroll beside its peers in one run, and prints a Markdown table. `scripts/bench`
//! prepares the inputs and runs it; `docs/performance.md` gives the method.

mod browsing;
mod creating;
mod crowd;
mod editing;
mod floor;
mod gm;
mod hosting;
mod labyrinth;
mod measure;
mod playing;
mod sight;
mod slicing;
mod sweep;
mod tracking;
mod viewing;
mod worlds;

use std::path::PathBuf;

use anyhow::{Context, Result};

fn main() -> Result<()> {
    if let [_, word, game] = &std::env::args().collect::<Vec<_>>()[..]
        && word == labyrinth::WALK
    {
        return labyrinth::walk(game.as_ref());
    }
    let maps =
        PathBuf::from(std::env::var_os("FARSCROLL_BENCH_MAPS").context("run this through scripts/bench")?);
    let work = tempfile::tempdir_in(&maps)?;
    let corpus = std::env::var_os("FARSCROLL_BENCH_CORPUS").context("run this through scripts/bench")?.into();
    let bench = measure::Bench { maps, corpus, work: work.path().to_owned() };
    let asked: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_asked = |part: &str| asked.is_empty() || asked.iter().any(|name| name == part);
    println!("| What | Farscroll | Beside it | Ratio | Target |\n|---|---|---|---|---|");
    if is_asked("slicing") {
        slicing::run(&bench)?;
    }
    if is_asked("creating") {
        creating::run(&bench)?;
    }
    if is_asked("editing") {
        editing::run(&bench)?;
    }
    if is_asked("viewing") {
        viewing::run(&bench)?;
    }
    if is_asked("worlds") {
        worlds::run(&bench)?;
    }
    if is_asked("sight") {
        sight::run(&bench)?;
    }
    if is_asked("lit") {
        viewing::lit(&bench)?;
    }
    if is_asked("playing") {
        playing::run(&bench)?;
    }
    if is_asked("tracking") {
        tracking::run(&bench)?;
    }
    if is_asked("labyrinth") {
        labyrinth::run(&bench)?;
    }
    if is_asked("walks") {
        labyrinth::long_walks(&bench)?;
    }
    if is_asked("hosting") {
        hosting::run(&bench)?;
    }
    if is_asked("browsing") {
        browsing::run(&bench)?;
    }
    if is_asked("sweep") {
        sweep::run(&bench)?;
    }
    if is_asked("gm") {
        gm::run(&bench)?;
    }
    Ok(())
}
