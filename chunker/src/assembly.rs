//! A pack in the making: each map is sliced, cut and laid beside the last.

use std::io::Write;

use farscroll_world::{
    Art, ArtId, Blocks, Chunk, Ground, Lighting, LocalId, Orientation, PAINTED_PX_PER_SQUARE, PackWriter,
    Placement, Rect, Segment, Storey, Wall, tidy_name,
};
use glam::{DVec2, dvec2};

use crate::cut::{Family, cut, settle_tags};
use crate::grid::Steps;
use crate::progress::Meter;
use crate::set::{self, Entry, Traced};
use crate::source::{Source, title};
use crate::{Cause, Cutting, Options, cutouts, pyramid};

/// Squares left empty between the maps of a pack that has several.
const GAP: f64 = 2.0;
const PAPER: [u8; 3] = [238, 232, 218];
/// The id of the walls round a floor.
const RIM: LocalId = LocalId(u32::MAX - 1);

pub(crate) struct Assembly<'a, W> {
    pub(crate) pack: PackWriter<W>,
    options: &'a Options,
    rows: Rows,
    /// The places in the options' list of the edits that have done nothing yet.
    pub(crate) idle: Vec<usize>,
}

/// Lays maps out in rows that make a rough square.
pub(crate) struct Rows {
    maps: usize,
    added: usize,
    /// Where the next map goes, and the foot of the row that it is in.
    next_at: DVec2,
    foot: f64,
}

impl Rows {
    pub(crate) fn new(maps: usize) -> Self {
        Self { maps, added: 0, next_at: DVec2::ZERO, foot: 0.0 }
    }

    /// Where the next map goes.
    pub(crate) fn make_room(&mut self, size: DVec2) -> DVec2 {
        let at = self.next_at;
        self.added += 1;
        self.foot = self.foot.max(at.y + size.y);
        let ends_row = self.added.is_multiple_of((self.maps as f64).sqrt().ceil() as usize);
        self.next_at = if ends_row { dvec2(0.0, self.foot + GAP) } else { dvec2(at.x + size.x + GAP, at.y) };
        at
    }
}

/// Walls a chunk in where its floor ends, so that nobody sees or walks across to the floor beside it. They are
/// marked as copies, since the source does not have them.
fn seal(chunk: &mut Chunk, floor: Rect) {
    let is_on_rim = |edge: &Segment| !floor.grown(-1e-4).contains(edge.middle());
    let wall = |Segment { from, to }| Wall { id: RIM, from, to, copy: true, blocks: Blocks::WALL };
    chunk.walls.extend(chunk.outline.edges().filter(is_on_rim).map(wall));
    chunk.exits.retain(|exit| exit.leads_to.is_some());
}

impl<'a, W: Write + Send> Assembly<'a, W> {
    pub(crate) fn new(out: W, title: &str, options: &'a Options, maps: usize) -> Self {
        let mut pack = PackWriter::new(out, title);
        let given = |text: &Option<String>| text.as_deref().map(tidy_name).filter(|text| !text.is_empty());
        (pack.manifest_mut().author, pack.manifest_mut().licence) =
            (given(&options.author), given(&options.licence));
        Self { pack, options, rows: Rows::new(maps), idle: (0..options.edits.len()).collect() }
    }

    fn is_empty(&self) -> bool {
        self.pack.next_chunk().0 == 0
    }

    pub(crate) fn add_cells(&mut self, mut chunk: Chunk) -> Result<(), Cause> {
        let (size, per_square) = (chunk.outline.bounds().size(), f64::from(PAINTED_PX_PER_SQUARE));
        if self.is_empty() {
            self.pack.manifest_mut().lighting = Lighting { ambient: [0; 3], baked: false };
        }
        let art = Art {
            size: (size * per_square).as_uvec2(),
            orientation: Orientation::Upright,
            px_per_square: DVec2::splat(per_square),
            origin: DVec2::ZERO,
            painted: Some(self.pack.next_chunk()),
        };
        chunk.ground = Some(Ground { art: self.pack.add_art(art).map_err(Cause::Write)?, at: DVec2::ZERO });
        chunk.tags.extend_from_slice(&self.options.tags);
        settle_tags(&mut chunk);
        self.pack.manifest_mut().is_set = true;
        let (chunk, at) = (self.pack.add_chunk(&chunk).map_err(Cause::Write)?, self.rows.make_room(size));
        self.pack.place(Placement { chunk, at, orientation: Orientation::Upright });
        Ok(())
    }

    pub(crate) fn add(
        &mut self,
        source: &mut Source,
        entry: &Entry,
        traced: Option<&Traced>,
        mut meter: Meter,
    ) -> Result<(), Cause> {
        let (options, is_whole, is_first) =
            (self.options, self.options.cutting == Cutting::File, self.is_empty());
        source.trim(options);
        cutouts::add(&mut source.scene, options.encoding, &mut self.pack, meter.split(0.0))?;
        let (losses, mut lighting) = (source.scene.losses(), source.scene.lighting);
        if source.scene.lights.iter().all(|light| light.off) {
            // Darkness with no light to walk by would open as a black screen.
            lighting.ambient = Lighting::default().ambient;
        }
        let (art, first_id) = (ArtId(self.pack.manifest_mut().arts.len() as u32), self.pack.next_chunk());
        let (name, at) = ((self.rows.maps > 1 || is_whole).then_some(&*entry.name), self.rows.next_at);
        let mut cut = |source: &mut Source| {
            let family = Family { art, first_id, name, tags: &options.tags };
            cut(std::mem::take(&mut source.scene), source.bounds, at, options, family, &mut self.idle)
        };
        // What cutting refuses is refused before the long work, unless the grid has yet to be found.
        let mut steps = source.grid_assumed.then(|| Steps::new(source.picture.size));
        let early = steps.is_none().then(|| cut(source)).transpose()?;
        let (_, thumbnail) = pyramid::slice(
            &mut source.picture,
            &source.art,
            options.encoding,
            &mut self.pack,
            steps.as_mut(),
            meter.split(0.95),
        )?;
        steps.into_iter().for_each(|steps| source.take_lines(steps.lines(), &title(&entry.path), options));
        let mut chunks = early.map_or_else(|| cut(source), Ok)?;
        source.notes.extend(losses);
        let whole = chunks.by_ref().take(usize::from(is_whole)).next();
        let finish = |(mut chunk, origin): (Chunk, DVec2)| {
            set::finish(&mut chunk, entry, traced).map(|is_geomorph| (is_geomorph, (chunk, origin)))
        };
        let (is_geomorph, whole) = whole.map(finish).transpose()?.unzip();

        let (manifest, size) = (self.pack.manifest_mut(), source.bounds.max.ceil());
        manifest.arts[art.0 as usize] = source.art;
        manifest.is_set |= is_geomorph == Some(true);
        manifest.grid_assumed |= source.grid_assumed;
        manifest.gridless = source.is_gridless && (is_first || manifest.gridless);
        if is_first {
            (manifest.lighting, manifest.scale) = (lighting, source.scale.clone());
        }
        manifest.backdrop =
            manifest.backdrop.or(thumbnail.filter(|whole| whole.is_ink_on_clear()).map(|_| PAPER));
        let layer = entry.floor.as_ref().and_then(|floor| floor.as_layer());
        manifest.layers.extend(layer.clone().map(|(name, elevation)| Storey { name, elevation, at, size }));
        self.rows.make_room(size);
        let count = chunks.len() as u64 + u64::from(is_whole);
        for (done, (mut chunk, origin)) in (1..).zip(whole.into_iter().chain(chunks)) {
            if layer.is_some() {
                seal(&mut chunk, Rect::new(source.bounds.min - origin, source.bounds.size()));
            }
            let chunk = self.pack.add_chunk(&chunk).map_err(Cause::Write)?;
            self.pack.place(Placement { chunk, at: at + origin, orientation: Orientation::Upright });
            meter.reach(done, count)?;
        }
        Ok(())
    }
}
