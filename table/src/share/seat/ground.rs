//! The plots that someone knows, their art, and their doors as last seen.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use farscroll_world::{
    Art, ArtId, BlockKey, Built, Door, DoorKind, DoorState, Land, Mask, Outline, Pack, Plot, PlotArt,
    PlotKey, Rect, Scenery, Segment, Shelf, Spot, TileKey,
};
use glam::DVec2;

use super::outlook::Moment;
use super::scene::{Telling, touches_any};
use crate::error::Result;
use crate::share::news::{Kind, News};
use crate::{MapId, Person};

/// A tile that someone may have, once all but some of its ground is blanked.
pub struct TileOrder {
    pub source: TileSource,
    /// With its art numbered as in the pack.
    pub key: TileKey,
    /// On the art's grid.
    pub known: Vec<Outline>,
}

pub enum TileSource {
    Pack(Arc<Pack>),
    /// With its last change there. If it has another, a command is at work on it, and the order is void.
    Group(Arc<Built>, u32),
}

impl TileSource {
    pub fn art(&self, id: ArtId) -> Art {
        match self {
            Self::Pack(pack) => Art { painted: None, ..*pack.map().art(id) },
            Self::Group(built, _) => built.art(),
        }
    }
}

pub(super) struct Ground {
    map: MapId,
    who: Person,
    shelf: Shelf,
    built: Option<Arc<Built>>,
    plots: BTreeMap<PlotKey, Told>,
    count: u32,
    /// The shelf's numbers, by the connection's.
    arts: Vec<ArtId>,
    /// Those that are not shut, by where they lie.
    doors: BTreeMap<[i64; 4], DoorState>,
}

struct Told {
    id: u32,
    bounds: Rect,
    /// With its art numbered as on the shelf.
    plot: Plot,
    /// Whether it is known only as lying beyond an exit.
    is_ahead: bool,
    /// Whether its own exits have been followed: from outside it, and from within.
    followed: [bool; 2],
}

impl Ground {
    pub(super) fn new(map: MapId, who: Person, land: &Land) -> Self {
        let (plots, count, arts, doors) = Default::default();
        Self {
            map,
            who,
            shelf: land.shelf().clone(),
            built: land.built().cloned(),
            plots,
            count,
            arts,
            doors,
        }
    }

    /// Takes a land that packs have come to or gone from, if all the art that was told is as it was.
    pub(super) fn take_land(&mut self, land: &Land) -> bool {
        let shelf = land.shelf();
        let is_alike = self.built.as_ref().map(Arc::as_ptr) == land.built().map(Arc::as_ptr)
            && (self.shelf == *shelf || self.arts.iter().all(|&id| self.shelf.shares_art(shelf, id)));
        if is_alike {
            self.shelf.clone_from(shelf);
        }
        is_alike
    }

    /// Where an art of the land is from, and its number there.
    fn source(&self, art: ArtId) -> (TileSource, ArtId) {
        let of_pack = || {
            let (pack, own) = self.shelf.find_art(art);
            (TileSource::Pack(Arc::clone(pack)), own)
        };
        self.built.clone().map_or_else(of_pack, |built| (TileSource::Group(built, 0), art))
    }

    pub(super) fn count(&self) -> usize {
        self.plots.len()
    }

    pub(super) fn holds(&self, scenery: &Scenery, point: DVec2) -> Result<bool> {
        let spots = scenery.spots_within(Rect::about(point, 1e-3))?;
        // Open ground lies under any chunk that was laid on it.
        let is_chunk = |spot: &Spot| matches!(spot.key, PlotKey::Chunk(_));
        let on_top = spots.iter().filter(|spot| is_chunk(spot) || !spots.iter().any(is_chunk));
        Ok(on_top.filter_map(|spot| self.plots.get(&spot.key)).any(|told| told.plot.outline.contains(point)))
    }

    /// The outlines of the plots in an area that have not been told.
    pub(super) fn unknown(&self, scenery: &mut Scenery, area: Rect) -> Result<Vec<Outline>> {
        let spots =
            scenery.spots_within(area)?.into_iter().filter(|spot| !self.plots.contains_key(&spot.key));
        spots.map(|spot| Ok(scenery.outline_of(&spot)?)).collect()
    }

    fn state_of(&self, line: Segment) -> DoorState {
        self.doors.get(&line.key()).copied().unwrap_or_default()
    }

    fn tell_door(&mut self, out: &mut Vec<News>, line: Segment, state: DoorState) {
        if self.state_of(line) != state {
            out.push(News::Door { line, state });
            if state == DoorState::Closed {
                self.doors.remove(&line.key())
            } else {
                self.doors.insert(line.key(), state)
            };
        }
    }

    /// Tells of the doors that are seen to have changed. Returns the places of the secret ones among them.
    pub(super) fn see_doors(&mut self, telling: &mut Telling, moment: &Moment) -> Result<Vec<Rect>> {
        let lit = moment.vision.lamps.iter().map(|lamp| lamp.reach.bounds());
        let mut areas: Vec<Rect> = moment.in_sight().collect();
        if let [only] = &mut areas[..] {
            *only = lit.fold(*only, Rect::union);
        } else {
            areas.extend(lit);
        }
        let mut secrets = Vec::new();
        for area in areas {
            for (_, door) in telling.table.scenery(self.map)?.doors(area.grown(0.1))? {
                let state = if door.state == DoorState::Open { door.state } else { DoorState::Closed };
                if state != self.state_of(door.segment()) && moment.shows(&door) {
                    self.tell_door(telling.out, door.segment(), state);
                    secrets.extend((door.kind == DoorKind::Secret).then(|| door.segment().bounds()));
                }
            }
        }
        Ok(secrets)
    }

    fn read(&self, scenery: &mut Scenery, spot: &Spot) -> Result<Plot> {
        let is_known =
            |door: &Door| self.who == Person::Gm || self.state_of(door.segment()) == DoorState::Open;
        Ok(scenery.plot(spot, is_known)?)
    }

    fn tell(&mut self, out: &mut Vec<News>, key: PlotKey, plot: Plot, is_ahead: bool) {
        let art = plot.art.map(|art| {
            let id =
                ArtId(self.arts.iter().position(|&known| known == art.id).unwrap_or(self.arts.len()) as u32);
            if id.0 as usize == self.arts.len() {
                let (source, own) = self.source(art.id);
                out.push(News::Art { id, art: source.art(own) });
                self.arts.push(art.id);
            }
            PlotArt { id, ..art }
        });
        let (id, bounds) = (self.count, plot.outline.bounds());
        self.count += 1;
        let old =
            self.plots.insert(key, Told { id, bounds, plot: plot.clone(), is_ahead, followed: [false; 2] });
        out.extend(old.map(|old| News::Removed { kind: Kind::Ground, id: old.id }));
        out.push(News::Ground { id, plot: Plot { art, ..plot }.into() });
    }

    fn forget(&mut self, out: &mut Vec<News>, is_gone: impl Fn(PlotKey, &Told) -> bool) {
        let gone: Vec<Told> =
            self.plots.extract_if(.., |&key, told| is_gone(key, told)).map(|(_, told)| told).collect();
        out.extend(gone.iter().map(|told| News::Removed { kind: Kind::Ground, id: told.id }));
        for line in gone.iter().flat_map(|told| &told.plot.doors).map(Door::segment) {
            let has_it = |told: &Told| {
                told.bounds.touches(line.bounds())
                    && told.plot.doors.iter().any(|door| door.segment() == line)
            };
            if self.doors.contains_key(&line.key()) && !self.plots.values().any(has_it) {
                self.tell_door(out, line, DoorState::Closed);
            }
        }
    }

    pub(super) fn retain(&mut self, out: &mut Vec<News>, is_held: impl Fn(Rect) -> bool) {
        self.forget(out, |_, told| !is_held(told.bounds));
    }

    /// Ground near an area is no longer known merely for lying beyond an exit.
    pub(super) fn doubt(&mut self, area: Rect) {
        for told in self.plots.values_mut().filter(|told| told.bounds.touches(area)) {
            (told.is_ahead, told.followed) = (false, [false; 2]);
        }
    }

    /// Tells of the plots in some areas that have been seen. Each area comes with whether those already
    /// told may have changed.
    pub(super) fn survey(&mut self, telling: &mut Telling, areas: &[(Rect, bool)], fog: &Mask) -> Result<()> {
        let (is_gm, mut checked) = (self.who == Person::Gm, BTreeMap::new());
        for &(area, is_relaid) in areas {
            let scenery = telling.table.scenery(self.map)?;
            // A labyrinth would make ground that nobody is looking at.
            let spots = if is_gm || is_relaid && self.has_any(area) || fog.touches(area) {
                scenery.spots_within(area)?
            } else {
                Vec::new()
            };
            for spot in &spots {
                let told = self.plots.get(&spot.key);
                if told.is_some() && !is_relaid || checked.contains_key(&spot.key) {
                    continue;
                }
                let is_seen = is_gm || fog.touches(spot.bounds) && fog.enters(&scenery.outline_of(spot)?);
                let is_ahead = told.is_some_and(|told| told.is_ahead);
                let plot = (is_seen || is_ahead).then(|| self.read(scenery, spot)).transpose()?;
                let is_same = plot.as_ref() == told.map(|told| &told.plot);
                checked.insert(spot.key, is_seen || is_same);
                if let Some(plot) = plot.filter(|_| is_seen && !is_same) {
                    self.tell(telling.out, spot.key, plot, false);
                }
            }
            if is_relaid {
                let is_there = |key: PlotKey| {
                    spots.iter().any(|spot| spot.key == key) && checked.get(&key) != Some(&false)
                };
                self.forget(telling.out, |key, told| {
                    told.bounds.grown(-1e-4).overlap(area).is_some() && !is_there(key)
                });
            }
            for (_, door) in is_gm.then(|| scenery.doors(area)).transpose()?.unwrap_or_default() {
                self.tell_door(telling.out, door.segment(), door.state);
            }
        }
        Ok(())
    }

    fn has_any(&self, area: Rect) -> bool {
        self.plots.values().any(|told| told.bounds.touches(area))
    }

    /// Tells of what lies beyond the exits of the chunks in sight, so that its art is there when it is
    /// wanted. The exits are found from the walls as they were told, so they give nothing away.
    pub(super) fn look_ahead(
        &mut self,
        telling: &mut Telling,
        fog: &Mask,
        in_sight: &[Rect],
        held: &BTreeSet<BlockKey>,
    ) -> Result<()> {
        let standing =
            telling.table.game.tokens_on(self.map).filter(|(_, token)| token.is_open_to(self.who.into()));
        let standing: Vec<DVec2> = standing.map(|(_, token)| token.at).collect();
        let (scenery, mut beyond) = (telling.table.scenery(self.map)?, Vec::new());
        for &area in in_sight {
            for spot in
                scenery.spots_within(area)?.iter().filter(|spot| matches!(spot.key, PlotKey::Chunk(_)))
            {
                let Some(told) = self.plots.get_mut(&spot.key) else { continue };
                let followed =
                    &mut told.followed[usize::from(standing.iter().any(|&at| told.bounds.contains(at)))];
                if !*followed && fog.enters(&told.plot.outline) {
                    *followed = true;
                    beyond.extend(told.plot.ways_out(fog));
                }
            }
        }
        for point in beyond {
            for spot in scenery.spots_within(Rect::about(point, 1e-3))? {
                let is_new = matches!(spot.key, PlotKey::Chunk(_)) && !self.plots.contains_key(&spot.key);
                if is_new && touches_any(held, spot.bounds) && scenery.outline_of(&spot)?.contains(point) {
                    let plot = self.read(scenery, &spot)?;
                    self.tell(telling.out, spot.key, plot, true);
                }
            }
        }
        Ok(())
    }

    pub(super) fn tile(&self, key: TileKey) -> Option<TileOrder> {
        let id = *self.arts.get(key.art.0 as usize)?;
        let (mut source, art) = self.source(id);
        let key = Some(TileKey { art, ..key }).filter(|&key| source.art(art).has_tile(key))?;
        let (tile, mut known) = (source.art(art).tile_on_grid(key), Vec::new());
        if let TileSource::Group(built, coat) = &mut source {
            *coat = built.last_change(built.tile_area(key));
        }
        let mut shapes = rustc_hash::FxHashSet::default();
        for Told { plot, .. } in self.plots.values() {
            let outline = plot.art.filter(|art| art.id == id).map(|art| art.on_grid(&plot.outline));
            known.extend(
                outline.filter(|outline| outline.bounds().touches(tile) && shapes.insert(outline.key())),
            );
        }
        Some(TileOrder { source, key, known })
    }
}
