//! Running programs, and reporting what they cost.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub const FARSCROLL: &str = env!("CARGO_BIN_EXE_farscroll");

pub struct Bench {
    pub maps: PathBuf,
    /// Other people's maps.
    pub corpus: PathBuf,
    pub work: PathBuf,
}

pub struct Run {
    pub seconds: f64,
    pub peak_mb: f64,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Run {
    /// A number in the JSON that the program printed.
    pub fn figure(&self, name: &str) -> f64 {
        serde_json::from_slice::<Value>(&self.stdout)
            .ok()
            .and_then(|json| json[name].as_f64())
            .unwrap_or(f64::NAN)
    }
}

impl Bench {
    pub fn map(&self, name: &str) -> String {
        self.maps.join(name).display().to_string()
    }

    /// Runs a program in the work folder, under GNU time for its peak resident memory.
    pub fn run(&self, program: &str, args: &[&str]) -> Result<Run> {
        let started = Instant::now();
        let output = Command::new("time")
            .args(["-f", "%M", program])
            .args(args)
            .current_dir(&self.work)
            .output()
            .context("GNU time")?;
        let (seconds, stderr) = (started.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
        ensure!(output.status.success(), "{program} {args:?} failed: {stderr}");
        let peak_kb: f64 = stderr.lines().last().unwrap_or_default().parse()?;
        Ok(Run { seconds, peak_mb: peak_kb / 1024.0, stderr: stderr.into_owned(), stdout: output.stdout })
    }

    /// Deletes an earlier output, so that no timed run pays for that.
    fn clear(&self, output: &str) {
        _ = std::fs::remove_file(self.work.join(output));
    }

    pub fn chunk(&self, map: &str, pack: &str) -> Result<Run> {
        self.clear(pack);
        self.run(FARSCROLL, &["chunk", &self.map(map), "-o", pack])
    }

    pub fn dzsave(&self, map: &str, out: &str, container: &str) -> Result<Run> {
        self.clear(out);
        self.run(
            "vips",
            &[
                "dzsave",
                &self.map(map),
                out,
                "--container",
                container,
                "--tile-size",
                "512",
                "--overlap",
                "0",
                "--Q",
                "85",
            ],
        )
    }

    /// Opens the real window. Returns the milliseconds from starting the program to its first sharp
    /// frame, and the milliseconds of CPU that it then uses in `rest`.
    pub fn open_window(&self, args: &[&str], rest: Duration) -> Result<(f64, f64)> {
        let started = Instant::now();
        let mut command = Command::new(FARSCROLL);
        command.args(args).current_dir(&self.work).env("FARSCROLL_LOG", "farscroll=info");
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let mut log = BufReader::new(child.stderr.take().context("no log")?).lines().map_while(Result::ok);
        let is_sharp = log.any(|line| line.contains("first sharp frame"));
        let first_ms = started.elapsed().as_secs_f64() * 1e3;
        std::thread::sleep(rest.min(Duration::from_secs(2)));
        let before = cpu_ms(child.id());
        std::thread::sleep(rest);
        let at_rest = cpu_ms(child.id()).and_then(|after| Ok(after - before?));
        child.kill()?;
        child.wait()?;
        ensure!(is_sharp, "the window never drew a sharp frame");
        Ok((first_ms, at_rest?))
    }
}

fn cpu_ms(process: u32) -> Result<f64> {
    let mut nanoseconds = 0.0;
    for thread in std::fs::read_dir(Path::new("/proc").join(process.to_string()).join("task"))? {
        let figures = std::fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += figures.split(' ').next().unwrap_or_default().parse::<f64>()?;
    }
    Ok(nanoseconds / 1e6)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most that Farscroll's figure may be, as a multiple of the other or by itself, or the least.
#[derive(Clone, Copy)]
pub enum Target {
    TimesFaster(f64),
    AtMostTimes(f64),
    NoLower,
    AtMost(f64),
    None,
}

fn figure(value: f64, unit: &str) -> String {
    let decimals = match value {
        100.0.. => 0,
        _ if unit == "dB" => 3,
        10.0.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$} {unit}")
}

pub fn row(what: &str, unit: &str, ours: f64, beside: Option<(&str, f64)>, target: Target) {
    let theirs = beside.map_or(f64::NAN, |(_, value)| value);
    let (goal, is_met) = match target {
        Target::TimesFaster(times) => (format!("{times}x as fast"), theirs / ours >= times),
        Target::AtMostTimes(times) => (format!("at most {times:.2}x"), ours / theirs <= times),
        Target::NoLower => ("no lower".to_owned(), ours >= theirs),
        Target::AtMost(most) => (format!("at most {most} {unit}"), ours <= most),
        Target::None => (String::new(), true),
    };
    let ratio = match target {
        _ if beside.is_none() => String::new(),
        Target::TimesFaster(_) => format!("{:.2}x as fast", theirs / ours),
        Target::NoLower => format!("{:+.3} {unit}", ours - theirs),
        _ => format!("{:.2}x", ours / theirs),
    };
    let beside = beside.map_or(String::new(), |(name, value)| format!("{name} {}", figure(value, unit)));
    println!(
        "| {what} | {} | {beside} | {ratio} | {goal}{} |",
        figure(ours, unit),
        if is_met { "" } else { " (**missed**)" }
    );
}
