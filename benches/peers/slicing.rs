//! `farscroll chunk` beside `vips dzsave`.

use std::fs::{self, File};
use std::io::Read;

use anyhow::{Context, Result};
use image::RgbImage;

use crate::measure::{Bench, Run, Target, median, row};

const ROUNDS: usize = 7;

pub fn run(bench: &Bench) -> Result<()> {
    for (map, times) in
        [("16k.jpg", 2.0), ("8k.png", 2.0), ("8k.webp", 1.4), ("16k-444.jpg", 2.0), ("8k.jpg", 2.0)]
    {
        // Turn about, so that a busy spell falls on both.
        let round = |_| Ok((bench.chunk(map, "out.fspack")?, bench.dzsave(map, "out.zip", "zip")?));
        let (ours, theirs): (Vec<Run>, Vec<Run>) = (0..ROUNDS).map(round).collect::<Result<_>>()?;
        let medians = |of: fn(&Run) -> f64| [&ours, &theirs].map(|runs| median(runs.iter().map(of)));
        let compare = |what: &str, unit: &str, [ours, theirs]: [f64; 2], target| {
            row(&format!("{what} {map}"), unit, ours, Some(("vips", theirs)), target)
        };
        compare("Time to slice", "s", medians(|run| run.seconds), Target::TimesFaster(times));
        if map == "16k.jpg" {
            compare("Memory to slice", "MB", medians(|run| run.peak_mb), Target::AtMostTimes(0.5));
        }
        let megabytes = |name: &str| anyhow::Ok(fs::metadata(bench.work.join(name))?.len() as f64 / 1e6);
        compare("Pack of", "MB", [megabytes("out.fspack")?, megabytes("out.zip")?], Target::AtMostTimes(1.1));
        let source = decode_with_vips(bench, map)?;
        let levels = source.width().max(source.height()).next_power_of_two().ilog2();
        let psnrs = [
            psnr(bench, "out.fspack", "art/0/0/", &source)?,
            psnr(bench, "out.zip", &format!("_files/{levels}/"), &source)?,
        ];
        compare("PSNR of", "dB", psnrs, Target::NoLower);
    }
    let (ours, theirs) = (bench.chunk("65k.jpg", "out.fspack")?, bench.dzsave("65k.jpg", "out.zip", "zip")?);
    row("Time to slice 65k.jpg", "s", ours.seconds, Some(("vips", theirs.seconds)), Target::TimesFaster(2.0));
    row("Memory to slice 65k.jpg", "MB", ours.peak_mb, Some(("vips", theirs.peak_mb)), Target::AtMost(400.0));
    Ok(())
}

fn decode_with_vips(bench: &Bench, map: &str) -> Result<RgbImage> {
    bench.run("vips", &["rawsave", &bench.map(map), "source.raw"])?;
    let (width, height) = image::image_dimensions(bench.map(map))?;
    let pixels = fs::read(bench.work.join("source.raw"))?;
    fs::remove_file(bench.work.join("source.raw"))?;
    RgbImage::from_raw(width, height, pixels).context("the source is not RGB")
}

/// Of the full-size tiles, which are named `X_Y` in `folder`, against the source.
fn psnr(bench: &Bench, archive: &str, folder: &str, source: &RgbImage) -> Result<f64> {
    let mut zip = zip::ZipArchive::new(File::open(bench.work.join(archive))?)?;
    let (mut error, mut samples) = (0u64, 0);
    for index in 0..zip.len() {
        let mut file = zip.by_index(index)?;
        let name = file.name()?.to_string();
        let cell = name.split_once(folder).and_then(|(_, name)| name.split_once('.')?.0.split_once('_'));
        let Some((x, y)) = cell else { continue };
        let (left, top) = (x.parse::<usize>()? * 512, y.parse::<usize>()? * 512);
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let tile = image::load_from_memory(&bytes)?.into_rgb8();
        for (row, y) in tile.chunks(tile.width() as usize * 3).zip(top..) {
            let truth = &source.as_raw()[(y * source.width() as usize + left) * 3..];
            error += row.iter().zip(truth).map(|(&a, &b)| u64::from(a.abs_diff(b)).pow(2)).sum::<u64>();
        }
        samples += tile.len();
    }
    anyhow::ensure!(samples == source.len(), "{archive} does not cover the source");
    Ok(10.0 * (255.0 * 255.0 * samples as f64 / error as f64).log10())
}
