//! Groups and masks as they are looked at and worked on, kept in step with their records.

use std::hash::BuildHasher;
use std::sync::Arc;

use farscroll_world::{Area, Built, Kind, Kit, Memo, Rect, Skin, Stencil};
use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::error::{Result, refuse};
use crate::fog::everywhere;
use crate::game::{Record, Setting};
use crate::{Body, MapId, ObjectId, Refusal, Table};

/// Built groups that no map or tab is using, which are kept for the next command.
const MOST_IDLE: usize = 4;
/// Unused bands are dropped once they could be half of all, and this many kilobytes.
const LEAST_SWEPT: u32 = 16 << 10;

/// A group, the one layer that shows, and whether it is a tab's. Paint that is still wet is only in those.
type View = (ObjectId, Option<u32>, bool);

pub(crate) struct Easel {
    /// The one used last is last.
    builts: Vec<(View, Arc<Built>)>,
    /// By the hash of a mask's record.
    stencils: Memo<u64, Arc<Stencil>>,
    hasher: std::hash::RandomState,
    skins: Option<FxHashMap<Kind, Arc<Skin>>>,
}

impl Default for Easel {
    fn default() -> Self {
        Self {
            builts: Vec::new(),
            stencils: Memo::new(farscroll_world::budget::MASKS.bytes()),
            hasher: Default::default(),
            skins: None,
        }
    }
}

impl Easel {
    fn stencil(
        &mut self,
        area: Area,
        bands: &[i64],
        make: impl FnOnce() -> Result<Stencil>,
    ) -> Result<Arc<Stencil>> {
        let key = self.hasher.hash_one((area.min, area.end, bands));
        self.stencils.get(key, || Ok((make()?.into(), 64 + 2 * area.count())))
    }
}

impl Table {
    pub(crate) fn kit(&mut self, id: ObjectId) -> Result<Kit> {
        let stamps =
            self.game.group(id).into_iter().flat_map(|group| &group.layers).flat_map(|layer| &layer.stamps);
        let sources: FxHashMap<_, _> = stamps
            .filter_map(|stamp| Some((stamp.source, self.game.sources.get(&stamp.source)?.clone())))
            .collect();
        let map = self.game.maps_of(id).next().unwrap_or(self.game.gm_map());
        let name = self.game.maps[&map].name.clone();
        let packs = sources.into_iter().map(|(source, saved)| Ok((source, self.open_pack(&saved, &name)?)));
        let packs = packs.collect::<Result<_>>()?;
        if self.easel.skins.is_none() {
            let materials = self.game.materials.iter();
            let skins =
                materials.map(|(&kind, own)| Ok((kind, Skin::new(self.picture_file(own.picture)?).into())));
            self.easel.skins = Some(skins.collect::<Result<_>>()?);
        }
        Ok(Kit { packs, skins: self.easel.skins.clone().unwrap_or_default() })
    }

    fn view(&mut self, view @ (id, only, _): View) -> Result<Arc<Built>> {
        let known = self.easel.builts.extract_if(.., |(own, _)| *own == view).next();
        let built = match known {
            Some((_, built)) => built,
            None => {
                let kit = self.kit(id)?;
                let Some(group) = self.game.group(id) else { refuse!("that group is no longer in the game") };
                Built::new(group, only, kit, |layer| self.game.content(id, layer)).into()
            }
        };
        let is_idle = |(_, built): &(View, Arc<Built>)| Arc::strong_count(built) == 1;
        let spare = self.easel.builts.iter().filter(|entry| is_idle(entry)).count().saturating_sub(MOST_IDLE);
        self.easel.builts.extract_if(.., |entry| is_idle(entry)).take(spare).for_each(drop);
        self.easel.builts.push((view, Arc::clone(&built)));
        Ok(built)
    }

    /// A group, or `only` one layer of it. It follows each edit until a change to its canvas or its packs, when
    /// another takes its place.
    pub fn built(&mut self, id: ObjectId, only: Option<u32>) -> Result<Arc<Built>> {
        self.view((id, only, false))
    }

    /// The same for a tab, which may paint on it ahead of a command. Players never see that.
    pub fn built_for_tab(&mut self, id: ObjectId, only: Option<u32>) -> Result<Arc<Built>> {
        self.view((id, only, true))
    }

    /// Puts some blocks of a tab's layer back as the game has them.
    pub fn dry(&self, built: &Built, id: ObjectId, layer: u32, blocks: impl IntoIterator<Item = IVec2>) {
        for key in blocks {
            built.set_block(layer, key, self.game.cells.get(&(id, layer, key.into())).cloned());
        }
    }

    /// A mask's values.
    pub fn stencil(&mut self, id: ObjectId) -> Result<Arc<Stencil>> {
        let Some(Body::Mask { area, bands }) = self.game.objects.get(&id).map(|object| &object.body) else {
            refuse!("that mask is no longer in the game")
        };
        self.easel.stencil(*area, bands, || {
            let bands = bands.iter().map(|&band| self.store.band(band)).collect::<Result<Vec<_>>>()?;
            Stencil::unpacked(*area, &bands)
                .ok_or_else(|| Refusal::new("that mask is damaged in the game's file"))
        })
    }

    pub(crate) fn keep_stencil(&mut self, stencil: Stencil) -> Result<Body> {
        let (area, packed, mut bands) = (stencil.area(), stencil.packed(), Vec::new());
        for run in packed.chunk_by(|a, b| a == b) {
            bands.extend(std::iter::repeat_n(self.store.keep_band(&run[0])?, run.len()));
        }
        self.easel.stencil(area, &bands, || Ok(stencil))?;
        Ok(Body::Mask { area, bands })
    }

    /// For when a command's step is on its stack.
    pub(crate) fn tidy_masks(&mut self) -> Result<()> {
        if self.store.kilobytes_of_bands()? / 2 > self.game.setting(Setting::MaskKilobytes).max(LEAST_SWEPT) {
            self.store.sweep_bands()?;
            // The ids of those that went will be used again.
            self.easel.hasher = Default::default();
            self.put(Record::Setting(Setting::MaskKilobytes, Some(self.store.kilobytes_of_bands()?)))?;
        }
        Ok(())
    }

    /// Tells the built groups, and the maps that play them, of a record that `game` does not have yet.
    pub(crate) fn show_edit(&mut self, record: &Record) {
        let is_for_all = match record {
            Record::Material(..) => self.easel.skins.take().is_some(),
            Record::Source(id, _) => self.game.sources.contains_key(id),
            _ => false,
        };
        if !is_for_all && record.object().is_none() {
            return;
        }
        self.easel.builts.retain(|&((id, only, is_tabs), ref built)| {
            // With no outcome, it has to be built afresh.
            let outcome: Option<Option<Rect>> = match record {
                _ if is_for_all => None,
                _ if record.object() != Some(id) => Some(None),
                Record::Cells((_, layer, key), block) => {
                    Some(built.set_block(*layer, (*key).into(), block.clone()))
                }
                Record::Placeable((_, layer, number), thing) => {
                    Some(built.set_placeable(*layer, *number, thing.clone()))
                }
                Record::Object(_, Some(crate::Object { body: Body::Group(group), .. }))
                    if built.suits(group) =>
                {
                    Some(built.set_layers(&group.layers))
                }
                _ => None,
            };
            let changed = outcome.unwrap_or(Some(everywhere())).filter(|_| only.is_none() && !is_tabs);
            let maps =
                changed.into_iter().flat_map(|area| self.game.maps_of(id).map(move |map: MapId| (map, area)));
            for (map, area) in maps {
                match self.sceneries.get_mut(&map) {
                    Some(scenery) if outcome.is_some() => scenery.rebuild(|other| other.touches(area)),
                    _ => _ = self.sceneries.remove(&map),
                }
                self.journal.relaid.push((map, area));
            }
            outcome.is_some()
        });
    }
}
