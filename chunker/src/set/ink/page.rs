//! A picture as ink and paper, without its margin or its frame.

use farscroll_world::{Bitmap, Rect};
use glam::{DVec2, UVec2};
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma};

use super::{DOTS, Ink};

pub(in crate::set) struct Page {
    /// Clear pixels count as paper.
    grey: GrayImage,
    /// Ink is darker than this.
    limit: u8,
    /// The part of the picture that is kept, in pixels.
    pub(in crate::set) within: Rect,
}

impl Page {
    /// `threshold` is a percentage of the paper's brightness.
    pub(in crate::set) fn new(picture: &DynamicImage, threshold: f64) -> Result<Self, &'static str> {
        let (colour, mut counts, mut vivid) = (picture.to_rgba8(), [0usize; 256], 0);
        let grey = GrayImage::from_fn(colour.width(), colour.height(), |x, y| {
            let [r, g, b, alpha] = colour[(x, y)].0.map(u32::from);
            let shade = 255 - (255 - (r * 2 + g * 5 + b) / 8) * alpha / 255;
            counts[shade as usize] += 1;
            vivid += usize::from((r.max(g).max(b) - r.min(g).min(b)) * alpha > 70 * 255 && shade > 110);
            Luma([shade as u8])
        });
        let darker_than = |shade: usize| counts[..shade].iter().sum::<usize>();
        let paper = (0..=255).find(|&shade| darker_than(shade + 1) * 100 >= grey.len() * 96).unwrap_or(255);
        let white = grey.len() - darker_than(paper * 88 / 100);
        if paper < 150 || white * 100 < grey.len() * 10 || vivid * 100 > grey.len() * 15 {
            return Err("it is not ink on white");
        }
        let (limit, size) = ((paper as f64 * threshold / 100.0) as u8, UVec2::from(grey.dimensions()));
        let (mut first, mut end) = (UVec2::ZERO, size);
        // A margin has no ink, and a frame nothing else. Either is on both of two opposite sides.
        for (is_border, most) in [(0.0..=0.004, 8), (0.93..=1.0, 25)] {
            for axis in 0..2 {
                let is_trimmed = |line: &u32| {
                    let at = |along: u32| if axis == 0 { (*line, along) } else { (along, *line) };
                    let along = first[1 - axis]..end[1 - axis];
                    let inked = along.clone().filter(|&along| grey[at(along)][0] < limit).count();
                    is_border.contains(&(inked as f64 / along.len() as f64))
                };
                let lines = first[axis]..end[axis];
                let [near, far] = [
                    lines.clone().take_while(is_trimmed).count(),
                    lines.clone().rev().take_while(is_trimmed).count(),
                ];
                let cut = [near, far].map(|own| own.min(near.min(far) * 2) as u32);
                if near.min(far) < lines.len() / most {
                    (first[axis], end[axis]) = (first[axis] + cut[0], end[axis] - cut[1]);
                }
            }
        }
        let grey = imageops::crop_imm(&grey, first.x, first.y, end.x - first.x, end.y - first.y).to_image();
        Ok(Self { grey, limit, within: Rect::between(first.as_dvec2(), end.as_dvec2()) })
    }

    /// Its ink, if it is `squares` large.
    pub(in crate::set) fn ink(&self, squares: DVec2) -> Ink {
        let size = squares.as_ivec2() * DOTS;
        let scaled = imageops::resize(&self.grey, size.x as u32, size.y as u32, FilterType::CatmullRom);
        let [all, bold, faint] = [1.0, 0.72, 1.28].map(|share| {
            let limit = (f64::from(self.limit) * share) as u8;
            Bitmap::from_fn(size, |at| scaled[(at.x as u32, at.y as u32)][0] < limit)
        });
        Ink { all, bold, faint }
    }
}
