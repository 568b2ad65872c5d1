//! Text on the map, at the screen's own resolution whatever the zoom.
//!
//! glyphon draws each label once, onto a sheet, and frames copy it from there. It draws every letter
//! as an instance, and on a software adapter sixty labels a frame would cost a fifth of the frame.

use farscroll_world::Rect;
use glam::{DVec2, UVec2, dvec2};
use glyphon::{
    Attrs, Buffer, Cache, ColorMode, FontSystem, Metrics, Resolution, Shaping, SwashCache, TextArea,
    TextAtlas, TextBounds, TextRenderer, Viewport, fontdb,
};
use rustc_hash::FxHashMap;

use crate::textures::{Bindings, begin_pass, texture};
use crate::{Colour, Gpu, Label, Mark, Place};

const PLATE: Colour = [12, 13, 16, 215];
/// The sheet's side, in pixels.
const SIDE: u32 = 2048;
/// The built-in font has Latin, Greek and Cyrillic, which come before this.
const FIRST_UNCOVERED: char = '\u{530}';

pub(crate) struct LabelSheet {
    fonts: FontSystem,
    has_system_fonts: bool,
    glyphs: SwashCache,
    atlas: TextAtlas,
    viewport: Viewport,
    text: TextRenderer,
    view: wgpu::TextureView,
    pub(crate) binding: wgpu::BindGroup,
    /// By text, size and colour: where it is on the sheet, with its padding.
    written: FxHashMap<(String, u32, Colour), Rect>,
    /// The row that is being filled: its top, its height, and where it is free from.
    row: Rect,
}

/// A part of the screen, and the part of the sheet that goes there, from 0 to 1.
pub(crate) type Stamp = (Rect, Rect);

fn key(label: &Label) -> (String, u32, Colour) {
    (label.text.clone(), label.size.to_bits(), label.colour)
}

fn padding(label: &Label) -> DVec2 {
    (dvec2(0.45, 0.2) * f64::from(label.size)).round()
}

impl LabelSheet {
    pub(crate) fn new(gpu: &Gpu, bindings: &Bindings) -> Self {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        fonts.set_sans_serif_family("Ubuntu");
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        let (cache, sheet) = (
            Cache::new(&gpu.device),
            texture(gpu, "labels", UVec2::splat(SIDE), wgpu::TextureFormat::Rgba8Unorm, usage),
        );
        let mut atlas =
            TextAtlas::with_color_mode(&gpu.device, &gpu.queue, &cache, sheet.format(), ColorMode::Web);
        let mut viewport = Viewport::new(&gpu.device, &cache);
        viewport.update(&gpu.queue, Resolution { width: SIDE, height: SIDE });
        Self {
            fonts: FontSystem::new_with_locale_and_db("en".to_owned(), fonts),
            has_system_fonts: false,
            glyphs: SwashCache::new(),
            text: TextRenderer::new(&mut atlas, &gpu.device, Default::default(), None),
            viewport,
            atlas,
            view: sheet.create_view(&Default::default()),
            binding: bindings.bind(gpu, &sheet, None),
            written: FxHashMap::default(),
            row: Rect::default(),
        }
    }

    /// Lays a label out, and finds it room if there is any.
    fn place(&mut self, label: &Label) -> Option<(Buffer, Rect)> {
        // Listing the system's fonts is slow, so it waits for a label that needs them.
        if !self.has_system_fonts
            && label.text.chars().any(|letter| letter >= FIRST_UNCOVERED && letter != '…')
        {
            self.fonts.db_mut().load_system_fonts();
            self.has_system_fonts = true;
        }
        let mut buffer = Buffer::new(&mut self.fonts, Metrics::new(label.size, (label.size * 1.25).round()));
        buffer.set_text(&label.text, &Attrs::new().weight(glyphon::Weight::LIGHT), Shaping::Advanced, None);
        buffer.shape_until_scroll(&mut self.fonts, false);
        let corners =
            buffer.layout_runs().map(|run| dvec2(run.line_w.into(), (run.line_top + run.line_height).into()));
        let size = (corners.fold(DVec2::ZERO, DVec2::max).ceil() + 2.0 * padding(label))
            .min(DVec2::splat(SIDE.into()));
        if self.row.max.x + size.x > SIDE.into() {
            self.row = Rect::new(dvec2(0.0, self.row.max.y), DVec2::ZERO);
        }
        let area = Some(Rect::new(dvec2(self.row.max.x, self.row.min.y), size))
            .filter(|area| area.max.y <= SIDE.into())?;
        self.row = self.row.union(area);
        self.written.insert(key(label), area);
        Some((buffer, area))
    }

    /// Writes the labels that the sheet lacks. A full sheet is wiped; if one frame's labels alone
    /// overfill it, the last are left out.
    fn write(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, labels: &[Label]) {
        let is_blank = self.written.is_empty();
        let mut new = Vec::new();
        for label in labels {
            if !self.written.contains_key(&key(label)) {
                match self.place(label) {
                    Some((buffer, area)) => new.push((label, buffer, area)),
                    None if is_blank => break,
                    None => {
                        (self.written, self.row) = Default::default();
                        return self.write(gpu, encoder, labels);
                    }
                }
            }
        }
        if new.is_empty() {
            return;
        }
        let areas = new.iter().map(|(label, buffer, area)| {
            let (start, min, max) =
                ((area.min + padding(label)).as_vec2(), area.min.as_ivec2(), area.max.as_ivec2());
            let [r, g, b, a] = label.colour;
            TextArea {
                buffer,
                left: start.x,
                top: start.y,
                scale: 1.0,
                bounds: TextBounds { left: min.x, top: min.y, right: max.x, bottom: max.y },
                default_color: glyphon::Color::rgba(r, g, b, a),
                custom_glyphs: &[],
            }
        });
        self.atlas.trim();
        let Self { text, fonts, atlas, viewport, glyphs, .. } = self;
        let prepared = text.prepare(&gpu.device, &gpu.queue, fonts, atlas, viewport, areas, glyphs);
        let load = if is_blank { wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT) } else { wgpu::LoadOp::Load };
        let drawn = text.render(atlas, viewport, &mut begin_pass(encoder, &self.view, load));
        if prepared.is_err() || drawn.is_err() {
            tracing::debug!("labels were left out: {prepared:?}, {drawn:?}");
        }
    }

    /// Returns the plates, and what to stamp over them.
    pub(crate) fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        labels: &[Label],
    ) -> (Vec<Mark>, Vec<Stamp>) {
        self.write(gpu, encoder, labels);
        let mut plates = Vec::new();
        let stamps = labels.iter().filter_map(|label| {
            let on_sheet = *self.written.get(&key(label))?;
            let (corner, within) = match label.place {
                Place::Within(within) => (within.min, Some(within)),
                Place::Below(point) => (point - dvec2(on_sheet.size().x / 2.0, 0.0), None),
                Place::On(point) => (point - on_sheet.size() / 2.0, None),
            };
            let whole = Rect::new(corner.round(), on_sheet.size());
            let area = whole.overlap(within.unwrap_or(whole))?;
            plates
                .extend((!matches!(label.place, Place::On(_))).then_some(Mark::Bar { area, colour: PLATE }));
            // The padding is clear, but for a letter that overhangs a little.
            let inked = area.overlap(Rect {
                min: whole.min + padding(label) - 2.0,
                max: whole.max - padding(label) + 2.0,
            })?;
            let [min, max] =
                [inked.min, inked.max].map(|point| (point - whole.min + on_sheet.min) / f64::from(SIDE));
            Some((inked, Rect { min, max }))
        });
        let stamps = stamps.collect();
        (plates, stamps)
    }
}
