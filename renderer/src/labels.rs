//! Draws text on the map with glyphon, at the screen's own resolution whatever the zoom.

use farscroll_world::Rect;
use glam::{DVec2, dvec2};
use glyphon::{
    Attrs, Buffer, Cache, ColorMode, FontSystem, Metrics, Resolution, Shaping, SwashCache, TextArea,
    TextAtlas, TextBounds, TextRenderer, Viewport, fontdb,
};
use rustc_hash::FxHashMap;

use crate::{Colour, Gpu, Label, Mark, Picture, Place};

const PLATE: Colour = [12, 13, 16, 215];
/// Shaped texts are kept until there are this many.
const MOST_SHAPED: usize = 4096;
/// The built-in font has Latin, Greek and Cyrillic, which come before this.
const FIRST_UNCOVERED: char = '\u{530}';

pub(crate) struct LabelPainter {
    fonts: FontSystem,
    has_system_fonts: bool,
    glyphs: SwashCache,
    atlas: TextAtlas,
    viewport: Viewport,
    text: TextRenderer,
    /// By text and size: the text laid out, and its width and height.
    shaped: FxHashMap<(String, u32), (Buffer, DVec2)>,
}

fn key(label: &Label) -> (String, u32) {
    (label.text.clone(), label.size.to_bits())
}

impl LabelPainter {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let mut fonts = fontdb::Database::new();
        fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
        fonts.set_sans_serif_family("Ubuntu");
        let cache = Cache::new(&gpu.device);
        let mut atlas = TextAtlas::with_color_mode(&gpu.device, &gpu.queue, &cache, format, ColorMode::Web);
        Self {
            fonts: FontSystem::new_with_locale_and_db("en".to_owned(), fonts),
            has_system_fonts: false,
            glyphs: SwashCache::new(),
            text: TextRenderer::new(&mut atlas, &gpu.device, Default::default(), None),
            viewport: Viewport::new(&gpu.device, &cache),
            atlas,
            shaped: FxHashMap::default(),
        }
    }

    fn shape(&mut self, label: &Label) {
        // Listing the system's fonts is slow, so it waits for a label that needs them.
        if !self.has_system_fonts && label.text.chars().any(|letter| letter >= FIRST_UNCOVERED) {
            self.fonts.db_mut().load_system_fonts();
            self.has_system_fonts = true;
        }
        self.shaped.entry(key(label)).or_insert_with(|| {
            let mut buffer =
                Buffer::new(&mut self.fonts, Metrics::new(label.size, (label.size * 1.25).round()));
            buffer.set_text(
                &label.text,
                &Attrs::new().weight(glyphon::Weight::LIGHT),
                Shaping::Advanced,
                None,
            );
            buffer.shape_until_scroll(&mut self.fonts, false);
            let corners = buffer
                .layout_runs()
                .map(|run| dvec2(run.line_w.into(), (run.line_top + run.line_height).into()));
            let size = corners.fold(DVec2::ZERO, DVec2::max).ceil();
            (buffer, size)
        });
    }

    /// Returns the plates to draw under the text.
    pub(crate) fn prepare(&mut self, gpu: &Gpu, picture: &Picture) -> Vec<Mark> {
        self.atlas.trim();
        if self.shaped.len() > MOST_SHAPED {
            self.shaped.clear();
        }
        picture.labels.iter().for_each(|label| self.shape(label));
        let mut plates = Vec::new();
        let areas = picture.labels.iter().filter_map(|label| {
            let (buffer, size) = self.shaped.get(&key(label))?;
            let padding = (dvec2(0.45, 0.2) * f64::from(label.size)).round();
            let padded = size + 2.0 * padding;
            let (corner, within) = match label.place {
                Place::Within(within) => (within.min, Some(within)),
                Place::Below(point) => (point - dvec2(padded.x / 2.0, 0.0), None),
                Place::On(point) => (point - padded / 2.0, None),
            };
            let whole = Rect::new(corner.round(), padded);
            let area = whole.overlap(within.unwrap_or(whole))?;
            if !matches!(label.place, Place::On(_)) {
                plates.push(Mark::Bar { area, colour: PLATE });
            }
            let (start, min, max) =
                ((whole.min + padding).as_vec2(), area.min.as_ivec2(), area.max.as_ivec2());
            let [r, g, b, a] = label.colour;
            Some(TextArea {
                buffer,
                left: start.x,
                top: start.y,
                scale: 1.0,
                bounds: TextBounds { left: min.x, top: min.y, right: max.x, bottom: max.y },
                default_color: glyphon::Color::rgba(r, g, b, a),
                custom_glyphs: &[],
            })
        });
        self.viewport.update(&gpu.queue, Resolution { width: picture.size.x, height: picture.size.y });
        let outcome = self.text.prepare(
            &gpu.device,
            &gpu.queue,
            &mut self.fonts,
            &mut self.atlas,
            &self.viewport,
            areas,
            &mut self.glyphs,
        );
        if let Err(cause) = outcome {
            tracing::debug!("labels were left out: {cause}");
        }
        plates
    }

    pub(crate) fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Err(cause) = self.text.render(&self.atlas, &self.viewport, pass) {
            tracing::debug!("labels were left out: {cause}");
        }
    }
}
