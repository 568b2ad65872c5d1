//! A group as ground to look at and play on, kept in step with its edits.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use glam::{DVec2, IVec2};
use rstar::RTree;
use rustc_hash::FxHashMap;

use super::compose::Stack;
use super::{CellBlock, Content, Group, GroupLayer, Placeable, Repainted};
use crate::fixtures::{Entry, entry};
use crate::terrain::{FURTHEST_LIGHT, Grid};
use crate::{
    Area, Art, ArtId, Chunk, ChunkId, Door, Fixture, Ground, Kind, Light, Lighting, LocalId, Memo,
    Orientation, PAINTED_PX_PER_SQUARE, Pack, Paint, Placed, Placement, PlacementId, Rect, Site, Skin,
    Square, Stencil, TileImage, TileKey,
};

/// The side of the parts in which walls are traced from rock, and how far round one its squares count.
const PART: i32 = 16;
const MARGIN: i32 = 6;
const MOST_CHANGES: usize = 1024;
const BUDGET: usize = 64 << 20;

/// What a group's squares name: packs by their source, and the pictures of a user's own kinds.
#[derive(Clone, Default)]
pub struct Kit {
    pub packs: FxHashMap<u32, Arc<Pack>>,
    pub skins: FxHashMap<Kind, Arc<Skin>>,
}

/// Its canvas and its lighting never change; a group whose do is built afresh.
pub struct Built {
    pub(super) canvas: Area,
    lighting: Lighting,
    /// The one layer that shows, even if it is hidden.
    only: Option<u32>,
    pub(super) kit: Kit,
    /// What is drawn in place of any layers.
    pub(super) heat: Option<Arc<Stencil>>,
    state: RwLock<State>,
    furnished: Mutex<Memo<[i32; 2], Arc<[Fixture]>>>,
    pub(super) tiles: Mutex<Memo<(u32, TileKey), Arc<TileImage>>>,
    /// Its own tiles, each with the age that it shows.
    pub(super) painted: Mutex<Memo<TileKey, (u32, Arc<TileImage>)>>,
}

#[derive(Default)]
pub(super) struct State {
    layers: Vec<GroupLayer>,
    contents: FxHashMap<u32, (Content, RTree<Entry<u32>>)>,
    /// Of the layers for which they are known.
    bounds: FxHashMap<u32, Area>,
    /// The ground that each of the last changes spoiled, and the count of them all.
    changes: VecDeque<Rect>,
    age: u32,
}

impl State {
    fn spoil(&mut self, area: Rect) {
        self.changes.push_back(area);
        self.changes.drain(..self.changes.len().saturating_sub(MOST_CHANGES));
        self.age += 1;
    }
}

impl Built {
    pub fn new(
        group: &Group,
        only: Option<u32>,
        kit: Kit,
        mut content_of: impl FnMut(u32) -> Content,
    ) -> Self {
        let indexed = |layer: &GroupLayer| {
            let content = content_of(layer.id);
            let tree = RTree::bulk_load(
                content.placeables.iter().map(|(&id, thing)| entry(thing.bounds(), id)).collect(),
            );
            (layer.id, (content, tree))
        };
        let state = State {
            layers: group.layers.clone(),
            contents: group.layers.iter().map(indexed).collect(),
            ..State::default()
        };
        let (furnished, tiles) = (Memo::new(BUDGET).into(), Memo::new(BUDGET).into());
        Self {
            canvas: group.canvas,
            lighting: group.lighting,
            only,
            kit,
            heat: None,
            state: state.into(),
            furnished,
            painted: Memo::new(BUDGET).into(),
            tiles,
        }
    }

    /// A mask, as a heat map.
    pub fn of_stencil(stencil: Arc<Stencil>) -> Self {
        let canvas = if stencil.area().count() == 0 { Area::of(IVec2::ZERO) } else { stencil.area() };
        let group = Group { canvas, lighting: Lighting::default(), layers: Vec::new() };
        Self { heat: Some(stencil), ..Self::new(&group, None, Kit::default(), |_| Content::default()) }
    }

    pub fn canvas(&self) -> Area {
        self.canvas
    }

    pub fn packs(&self) -> impl Iterator<Item = &Arc<Pack>> {
        self.kit.packs.values()
    }

    pub fn skins(&self) -> &FxHashMap<Kind, Arc<Skin>> {
        &self.kit.skins
    }

    pub fn lighting(&self) -> Lighting {
        self.lighting
    }

    pub(super) fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn state_mut(&self) -> RwLockWriteGuard<'_, State> {
        self.state.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn shows(&self, layer: &GroupLayer) -> bool {
        self.only.map_or(!layer.hidden, |only| only == layer.id)
    }

    /// Of the layers that show, those that are `wanted`.
    pub(super) fn stack<'a>(&self, state: &'a State, wanted: impl Fn(&GroupLayer) -> bool) -> Stack<'a> {
        let layers = state.layers.iter().filter(|layer| self.shows(layer) && wanted(layer));
        Stack::new(self.canvas, layers.filter_map(|layer| Some((layer, &state.contents.get(&layer.id)?.0))))
    }

    /// Whether it can be brought up to date with a group as that now is.
    pub fn suits(&self, group: &Group) -> bool {
        let mut stamps = group.layers.iter().flat_map(|layer| &layer.stamps);
        (group.canvas, group.lighting) == (self.canvas, self.lighting)
            && stamps.all(|stamp| self.kit.packs.contains_key(&stamp.source))
    }

    /// This and the next two return the ground that they have changed.
    pub fn set_layers(&self, layers: &[GroupLayer]) -> Option<Rect> {
        let state = &mut *self.state_mut();
        let looks = |layers: &[GroupLayer]| -> Vec<GroupLayer> {
            layers
                .iter()
                .filter(|layer| self.shows(layer))
                .map(|layer| GroupLayer { name: String::new(), ..layer.clone() })
                .collect()
        };
        let is_alike = looks(&state.layers) == looks(layers);
        layers.iter().for_each(|layer| _ = state.contents.entry(layer.id).or_default());
        state.layers = layers.to_vec();
        state.bounds.clear();
        (!is_alike).then(|| self.spoil(state, self.canvas.rect()))
    }

    pub fn set_block(&self, layer: u32, key: IVec2, block: Option<CellBlock>) -> Option<Rect> {
        let state = &mut *self.state_mut();
        let old = state.contents.entry(layer).or_default().0.set_block(key, block.clone());
        let own = state.layers.iter().find(|own| own.id == layer)?;
        let changed =
            Some(CellBlock::difference(key, old.as_ref(), block.as_ref())).filter(|area| area.count() > 0)?;
        let changed = changed.transformed(&own.world_from_layer());
        state.bounds.retain(|&id, bounds| id != layer || bounds.union(changed.grown(1)) == *bounds);
        let changed = self.shows(own).then_some(changed.rect())?;
        // What it now hides or shows may reach further.
        let beneath = state
            .layers
            .iter()
            .filter_map(|own| Some((own.world_from_layer(), &state.contents.get(&own.id)?.1)));
        let reach = beneath.flat_map(|(world, tree)| {
            let near = tree.locate_in_envelope_intersecting(changed.transformed(&world.inverse()).envelope());
            near.map(move |thing| {
                Rect::between(thing.geom().lower().into(), thing.geom().upper().into()).transformed(&world)
            })
        });
        let whole = reach.fold(changed, Rect::union);
        Some(self.spoil(state, whole))
    }

    pub fn set_placeable(&self, layer: u32, id: u32, thing: Option<Placeable>) -> Option<Rect> {
        let state = &mut *self.state_mut();
        let (content, tree) = state.contents.entry(layer).or_default();
        let old = content.placeables.remove(&id);
        state.bounds.remove(&layer);
        old.as_ref().map(|old| tree.remove(&entry(old.bounds(), id)));
        thing.iter().for_each(|new| tree.insert(entry(new.bounds(), id)));
        content.placeables.extend(thing.clone().map(|thing| (id, thing)));
        let world = state.layers.iter().find(|own| own.id == layer && self.shows(own))?.world_from_layer();
        // A player is told of each change to art that they have, so what is not in the art must leave it alone.
        let ground_of = |is_wanted: fn(&&Placeable) -> bool| {
            let all = old.iter().chain(&thing).filter(is_wanted).map(Placeable::bounds).reduce(Rect::union);
            all.map(|all| all.transformed(&world).grown(1.0))
        };
        ground_of(|thing| thing.is_painted()).into_iter().for_each(|area| state.spoil(area));
        ground_of(|thing| matches!(thing, Placeable::Fixture(_) | Placeable::Prop { .. }))
    }

    /// For a change to the squares of an area.
    fn spoil(&self, state: &mut State, area: Rect) -> Rect {
        state.spoil(area.grown(2.0));
        let area = area.grown(f64::from(MARGIN + PART));
        let furnished = &mut self.furnished.lock().unwrap_or_else(PoisonError::into_inner).kept;
        match Area::around(area).overlap(self.canvas) {
            Some(near) if near.count() > 1 << 20 => furnished.retain(|_| false),
            near => near
                .into_iter()
                .flat_map(|near| near.blocks(PART))
                .for_each(|(key, _)| furnished.remove(key.to_array())),
        }
        area
    }

    /// Paints some squares here alone, ahead of the command that will. Returns the keys of the blocks that changed.
    pub fn try_paint(&self, layer: u32, areas: impl IntoIterator<Item = Area>, paint: Paint) -> Vec<IVec2> {
        let (areas, canvas) = (areas.into_iter(), self.canvas);
        let new: Repainted = {
            let state = self.state();
            let Some((own, (content, _))) =
                state.layers.iter().find(|own| own.id == layer).zip(state.contents.get(&layer))
            else {
                return Vec::new();
            };
            let areas = areas.filter_map(|area| area.overlap(canvas));
            own.repainted(|key| content.blocks.get(&key), areas, |_, square| paint.on(square))
        };
        let keys = new.iter().map(|&(key, _)| key).collect();
        new.into_iter().for_each(|(key, block)| _ = self.set_block(layer, key, block));
        keys
    }

    /// As [`GroupLayer::bounds`].
    pub fn bounds_of(&self, layer: u32) -> Area {
        let State { layers, contents, bounds, .. } = &mut *self.state_mut();
        let found = layers.iter().find(|own| own.id == layer).zip(contents.get(&layer));
        found
            .map(|(own, (content, _))| {
                *bounds.entry(layer).or_insert_with(|| own.bounds(content, self.canvas))
            })
            .unwrap_or_default()
    }

    /// A number that rises with each change.
    pub fn age(&self) -> u32 {
        self.state().age
    }

    /// The age just after some ground last changed, or later if that is long ago.
    pub fn last_change(&self, area: Rect) -> u32 {
        let state = self.state();
        state.age - state.changes.iter().rev().take_while(|changed| !changed.touches(area)).count() as u32
    }

    /// What has changed of an area since some age, unless that is too long ago to tell.
    pub(super) fn changed_since(&self, age: u32, area: Rect) -> Option<Area> {
        let state = self.state();
        let since = state.changes.range(state.changes.len().checked_sub((state.age - age) as usize)?..);
        Some(
            since
                .filter_map(|changed| changed.overlap(area))
                .map(Area::around)
                .fold(Area::default(), Area::union),
        )
    }

    /// Where a tile of its art lies.
    pub fn tile_area(&self, key: TileKey) -> Rect {
        let Rect { min, max } = self.art().tile_on_grid(key);
        let canvas = self.canvas.rect();
        Rect { min: min + canvas.min, max: canvas.nearest(max + canvas.min) }
    }

    /// Its grid starts at the canvas's corner.
    pub fn art(&self) -> Art {
        let (size, px_per_square) = (
            self.canvas.size().as_uvec2() * PAINTED_PX_PER_SQUARE,
            DVec2::splat(PAINTED_PX_PER_SQUARE.into()),
        );
        Art { size, orientation: Orientation::Upright, px_per_square, origin: DVec2::ZERO, painted: None }
    }

    /// It streams as one chunk, which has only its art.
    pub(crate) fn chunk(&self) -> Chunk {
        let ground = Some(Ground { art: ArtId(0), at: DVec2::ZERO });
        Chunk { ground, ..Chunk::new("", Rect::new(DVec2::ZERO, self.canvas.size().as_dvec2())) }
    }

    pub(crate) fn placed(&self) -> Placed {
        let placement = Placement {
            chunk: ChunkId(0),
            at: self.canvas.min.as_dvec2(),
            orientation: Orientation::Upright,
        };
        Placed { site: Site::Layout(PlacementId(0)), placement, bounds: self.canvas.rect() }
    }

    /// Row by row.
    pub fn squares(&self, area: Area) -> Vec<Square> {
        self.stack(&self.state(), |_| true).squares(area.min, area.size(), 1)
    }

    /// The centres of the squares that are slow to cross.
    pub(crate) fn difficult(&self, area: Area) -> impl Iterator<Item = DVec2> + use<> {
        area.squares()
            .zip(self.squares(area))
            .filter(|(_, square)| square.is_difficult())
            .map(|(at, _)| at.as_dvec2() + 0.5)
    }

    /// Those that show, and whose bounds touch an area, in the world's coordinates. Each has its layer and its id there.
    pub fn placeables(&self, area: Rect) -> Vec<(u32, u32, Placeable)> {
        let (state, canvas, mut found) = (self.state(), self.canvas.rect(), Vec::new());
        let stack = self.stack(&state, |_| true);
        for (place, (layer, content, _)) in stack.layers.iter().enumerate() {
            let near = state.contents[&layer.id].1.locate_in_envelope_intersecting(
                area.transformed(&layer.world_from_layer().inverse()).envelope(),
            );
            let mut ids: Vec<u32> = near.map(|entry| entry.data).collect();
            ids.sort_unstable();
            let parts = ids.into_iter().flat_map(|id| {
                stack.shown(place, &content.placeables[&id]).into_iter().map(move |part| (id, part))
            });
            found.extend(parts.filter_map(|(id, part)| match &part {
                _ if !part.bounds().touches(area) || !part.bounds().touches(canvas) => None,
                Placeable::Fixture(Fixture::Wall(wall)) => Some((
                    layer.id,
                    id,
                    part.clone().with_line(canvas.clip(wall.segment())?.map(crate::tidy)),
                )),
                _ => Some((layer.id, id, part)),
            }));
        }
        found
    }

    fn furnish(&self, key: IVec2, part: Area) -> Arc<[Fixture]> {
        let (state, held) = (self.state(), part.grown(MARGIN).overlap(self.canvas).unwrap_or(part));
        let make = || {
            let grid =
                Grid::of(held, self.canvas, self.stack(&state, |_| true).squares(held.min, held.size(), 1));
            let fixtures: Arc<[Fixture]> = grid.furnish(part).into();
            Ok::<_, ()>((Arc::clone(&fixtures), 64 + size_of_val(&*fixtures)))
        };
        self.furnished
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(key.to_array(), make)
            .unwrap_or_default()
    }

    /// The walls and doors, or else the lights, whose bounds touch an area: those that were placed, and those that
    /// follow from its squares. A door's or a light's id lasts until the editor changes it.
    pub fn fixtures(&self, area: Rect, of_lights: bool) -> Vec<Fixture> {
        let near =
            Area::around(area.grown(if of_lights { FURTHEST_LIGHT } else { 2.0 })).overlap(self.canvas);
        let parts = near
            .into_iter()
            .flat_map(|near| near.blocks(PART))
            .filter_map(|(key, part)| Some(self.furnish(key, part.overlap(self.canvas)?)));
        let placed = self.placeables(area).into_iter().filter_map(|(.., thing)| {
            if let Placeable::Fixture(fixture) = thing { Some(fixture) } else { None }
        });
        let is_wanted = |fixture: &Fixture| {
            matches!(fixture, Fixture::Light(_)) == of_lights && fixture.bounds().touches(area)
        };
        let mut found: Vec<Fixture> = placed.filter(is_wanted).collect();
        parts.for_each(|part| found.extend(part.iter().filter(|fixture| is_wanted(fixture)).cloned()));
        for fixture in &mut found {
            let mut hasher = crc32fast::Hasher::new();
            match fixture {
                Fixture::Wall(_) => {}
                Fixture::Door(door) => [door.segment().key(), [door.kind as i64, door.state as i64, 0, 0]]
                    .as_flattened()
                    .iter()
                    .for_each(|number| hasher.update(&number.to_le_bytes())),
                Fixture::Light(light) => [light.at.x, light.at.y, light.bright, light.dim]
                    .iter()
                    .for_each(|number| hasher.update(&number.to_le_bytes())),
            }
            if let Fixture::Door(Door { id, .. }) | Fixture::Light(Light { id, .. }) = fixture {
                *id = LocalId(hasher.finalize() | 1 << 31);
            }
        }
        found
    }
}
