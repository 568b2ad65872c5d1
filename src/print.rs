//! Results as people and scripts read them.

use std::io::{self, Write};

use farscroll_table::Failure;
use farscroll_viewer::BenchReport;
use farscroll_world::{SetSummary, Summary};
use serde::Serialize;

/// A reader that has gone away, as `head` does, is not a failure.
pub fn line(text: &str) -> io::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    line(&serde_json::to_string(value)?)
}

pub fn table(rows: &[(&str, String)]) -> io::Result<()> {
    let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
    rows.iter().try_for_each(|(name, value)| line(&format!("{name:width$}  {value}")))
}

fn short(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

pub fn summary(summary: &Summary) -> io::Result<()> {
    let [x, y, width, height] = summary.bounds.map(short);
    let assumed = match (summary.grid_assumed, summary.gridless) {
        (true, _) => " (assumed; no grid was found)",
        (false, true) => " (no square grid, so tokens do not snap)",
        (false, false) => "",
    };
    let plain = |text: &Option<String>| text.as_deref().unwrap_or_default().replace(char::is_control, " ");
    let layers: Vec<String> = summary
        .layers
        .iter()
        .map(|layer| format!("{} at {},{}", layer.name, layer.at.x, layer.at.y))
        .collect();
    let extras: Vec<String> = summary.extras.iter().map(|(kind, count)| format!("{kind}: {count}")).collect();
    let secret = if summary.secret_doors > 0 {
        format!(", {} of them secret", summary.secret_doors)
    } else {
        String::new()
    };
    let tags: Vec<String> = summary.tags.iter().map(|tag| tag.escape_debug().to_string()).collect();
    let rows = [
        ("Title", summary.title.replace(char::is_control, " ")),
        ("Author", plain(&summary.author)),
        ("Licence", plain(&summary.licence)),
        ("Size", format!("{width} x {height} squares, from {x},{y}")),
        (
            "Grid",
            summary
                .px_per_square
                .map_or("no art".to_owned(), |px| format!("{} px to a square{assumed}", short(px))),
        ),
        (
            "Chunks",
            format!(
                "{}, in {} placement{}",
                summary.chunks,
                summary.placements,
                if summary.placements == 1 { "" } else { "s" }
            ),
        ),
        ("Walls", format!("{} squares", short(summary.wall_length))),
        ("Doors", format!("{}{secret}", summary.doors - summary.windows)),
        ("Windows", summary.windows.to_string()),
        ("Lights", summary.lights.to_string()),
        ("Also", extras.join(", ")),
        ("Layers", some_of(&layers)),
        ("Tags", if tags.is_empty() { "none".to_owned() } else { tags.join(", ") }),
    ];
    table(&rows.into_iter().filter(|(_, text)| !text.is_empty()).collect::<Vec<_>>())
}

/// The first few of some names.
pub fn some_of(names: &[impl AsRef<str>]) -> String {
    const MOST: usize = 12;
    let first: Vec<String> =
        names.iter().take(MOST).map(|name| name.as_ref().replace(char::is_control, " ")).collect();
    first.join(", ")
        + &if names.len() > MOST { format!(", and {} more", names.len() - MOST) } else { String::new() }
}

pub fn set(set: &SetSummary) -> io::Result<()> {
    for (heading, counts) in
        [("Tiles by tag", &set.tag_counts), ("Tiles by size and exits", &set.exit_patterns)]
    {
        line(&format!("\n{heading}"))?;
        counts.iter().try_for_each(|(what, count)| {
            line(&format!("{count:5}  {}", what.replace(char::is_control, " ")))
        })?;
    }
    let untraced = set.tiles.iter().filter(|tile| tile.tags.iter().any(|tag| tag == "untraced"));
    let untraced: Vec<&str> = untraced.map(|tile| &*tile.name).collect();
    let rows = [
        ("Lacks", if set.lacks.is_empty() { "nothing".to_owned() } else { set.lacks.join(", ") }),
        ("Untraced", some_of(&untraced)),
        ("Labyrinth", set.refusal.clone().unwrap_or("these tiles can make one".to_owned())),
        ("Left out", some_of(&set.left_out)),
    ];
    line("")?;
    table(&rows.into_iter().filter(|(_, text)| !text.is_empty()).collect::<Vec<_>>())
}

/// The line that was refused, with a mark under the wrong word.
pub fn failure(script: &str, failure: &Failure) {
    const LONGEST_SHOWN: usize = 200;
    let Failure { line_number, line, message, span } = failure;
    eprintln!("farscroll: {script}:{line_number}: {message}");
    if let Some(span) = span.clone().filter(|_| line.len() <= LONGEST_SHOWN) {
        let [before, wrong] = [&line[..span.start], &line[span]].map(|part| part.chars().count());
        eprintln!(
            "    {}\n    {}{}",
            line.replace(char::is_control, " "),
            " ".repeat(before),
            "^".repeat(wrong.max(1))
        );
    }
}

pub fn bench(report: &BenchReport) -> io::Result<()> {
    table(&[
        ("Adapter", report.adapter.clone()),
        ("Frames", report.frames.to_string()),
        ("Frame, median", format!("{:.2} ms", report.frame_ms_p50)),
        ("Frame, p99", format!("{:.2} ms", report.frame_ms_p99)),
        ("Blurry frames", report.blurry_frames.to_string()),
        ("Blurry while panning", format!("{} of {}", report.blurry_pan_frames, report.pan_frames)),
        ("First sharp frame", report.first_sharp_ms.map_or("none".to_owned(), |ms| format!("{ms:.0} ms"))),
    ])
}
