//! A group while a command works on it, and putting it back.

use std::collections::BTreeMap;
use std::sync::Arc;

use farscroll_world::{Area, Built, Content, Group, GroupLayer, Square, fold};
use glam::IVec2;
use serde_json::Value;

use super::names::{self, Outcome};
use super::objects::summary;
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::language::Word;
use crate::{Body, ObjectId, limits};

/// A group and one of its layers: the one that a word names, or else the top one that shows.
pub(super) struct Work {
    pub(super) id: ObjectId,
    pub(super) group: Group,
    /// From the bottom.
    pub(super) place: usize,
    pub(super) is_named: bool,
}

/// By layer. A layer that is left out keeps what it has.
pub(super) type Contents = BTreeMap<u32, Content>;

impl Work {
    pub(super) fn on(act: &Act, word: &Word) -> Result<Self> {
        let (name, layer) =
            word.text.split_once('.').map_or((&*word.text, None), |(name, _)| (name, Some(())));
        let id = names::object(act, &Word { text: name.to_owned(), ..word.clone() }, '$')?;
        let layer = layer.map(|()| names::any(act, word)).transpose()?.and_then(|(_, layer)| layer);
        let group = act.game().group(id).filter(|group| !group.layers.is_empty()).cloned();
        let group = group.ok_or_else(|| word.wrong("that group is damaged in the game's file"))?;
        let place = group.layers.iter().position(|own| Some(own.id) == layer).unwrap_or(group.top());
        Ok(Self { id, group, place, is_named: layer.is_some() })
    }

    pub(super) fn of(act: &Act, id: ObjectId) -> Result<Self> {
        let name = act.game().objects.get(&id).map(|object| object.name.clone()).unwrap_or_default();
        Self::on(act, &Word { text: name, span: 0..0, is_quoted: true })
    }

    pub(super) fn on_group(act: &Act, word: &Word) -> Result<Self> {
        match Self::on(act, word)? {
            Self { is_named: true, .. } => Err(word.expected("a group, without a layer's name")),
            work => Ok(work),
        }
    }

    /// For a layer that is about to be given a value. If it is new, it is on top.
    pub(super) fn on_result(act: &Act, word: &Word) -> Result<Self> {
        let Some((group, name)) = word.text.split_once('.') else {
            return Err(word.expected("a layer such as $cave.water"));
        };
        let mut work = Self::on(act, &Word { text: group.to_owned(), ..word.clone() })?;
        let (known, layers) = (work.place_of(name), work.group.layers.len());
        if known.is_none() {
            work.group.layers.push(GroupLayer::new(work.group.free_id(), names::plain(act, word, name)?));
        }
        Ok(Self { place: known.unwrap_or(layers), is_named: true, ..work })
    }

    pub(super) fn place_of(&self, layer: &str) -> Option<usize> {
        self.group.layers.iter().position(|own| fold(&own.name) == fold(layer))
    }

    pub(super) fn layer(&self) -> &GroupLayer {
        &self.group.layers[self.place]
    }

    pub(super) fn layer_mut(&mut self) -> &mut GroupLayer {
        &mut self.group.layers[self.place]
    }

    /// Gives the layer all but the id and the name of another.
    pub(super) fn become_like(&mut self, other: &GroupLayer) {
        *self.layer_mut() =
            GroupLayer { id: self.layer().id, name: self.layer().name.clone(), ..other.clone() };
    }

    pub(super) fn content(&self, act: &Act) -> Content {
        act.game().content(self.id, self.layer().id)
    }

    pub(super) fn contents(&self, act: &Act) -> Contents {
        self.group.layers.iter().map(|layer| (layer.id, act.game().content(self.id, layer.id))).collect()
    }

    /// The layer alone if it was named, and otherwise all that the group shows.
    pub(super) fn built(&self, act: &mut Act) -> Result<Arc<Built>> {
        act.table.built(self.id, self.is_named.then(|| self.layer().id))
    }

    /// A square of the canvas.
    pub(super) fn square(&self, word: &Word) -> Result<IVec2> {
        let square = word.square()?;
        self.group.canvas.contains(square).then_some(square).ok_or_else(|| word.wrong(self.off_canvas()))
    }

    pub(super) fn off_canvas(&self) -> String {
        let (at, size) = (self.group.canvas.min, self.group.canvas.size());
        format!(
            "that is off the canvas, which is {}x{} at {},{}; `group expand` makes room",
            size.x, size.y, at.x, at.y
        )
    }

    /// Changes the layer's squares in some areas, as far as those are on the canvas. It costs nothing for the rest.
    pub(super) fn paint(
        &self,
        act: &mut Act,
        areas: impl IntoIterator<Item = Area>,
        paint: impl Fn(IVec2, Square) -> Square + Sync,
    ) -> Result<Value> {
        let (layer, cells) = (self.layer(), &act.game().cells);
        let areas = areas.into_iter().filter_map(|area| area.overlap(self.group.canvas));
        let blocks = layer.repainted(|key| cells.get(&(self.id, layer.id, key.into())), areas, paint);
        blocks
            .into_iter()
            .try_for_each(|(key, block)| act.put(Record::Cells((self.id, layer.id, key.into()), block)))?;
        check_totals(act).map(|()| Value::Null)
    }

    /// Saves the group's settings, and the layer's `content` if that has changed.
    pub(super) fn save(self, act: &mut Act, content: Option<Content>) -> Result<Value> {
        let (layer, contents) = (self.layer().id, content.map(|content| (self.layer().id, content)));
        let id = self.save_all(act, contents.into_iter().collect())?;
        Ok(summary(act.game(), id, Some(layer)))
    }

    pub(super) fn save_all(self, act: &mut Act, contents: Contents) -> Result<ObjectId> {
        let name = Word { text: act.game().objects[&self.id].name.clone(), span: 0..0, is_quoted: true };
        put_group(act, Outcome::new(act, &name, '$')?, self.group, contents)
    }
}

fn check_totals(act: &Act) -> Result<()> {
    check_room("blocks of 64 by 64 squares", act.game().cells.len(), limits::CELL_BLOCKS)?;
    check_room("placeables", act.game().placeables.len(), limits::PLACEABLES)
}

pub(super) fn put_group(
    act: &mut Act,
    outcome: Outcome,
    group: Group,
    mut contents: Contents,
) -> Result<ObjectId> {
    check_room("layers in one group", group.layers.len(), limits::LAYERS)?;
    check_room(
        "pictures laid in one group",
        group.layers.iter().map(|layer| layer.stamps.len()).sum(),
        limits::STAMPS,
    )?;
    check_room(
        "placeables",
        contents.values().map(|content| content.placeables.len()).sum(),
        limits::PLACEABLES,
    )?;
    let old = outcome.known().and_then(|id| act.game().group(id)).into_iter().flat_map(|old| &old.layers);
    contents
        .extend(old.filter(|old| group.layer(old.id).is_none()).map(|gone| (gone.id, Content::default())));
    let id = outcome.give(act, Body::Group(group))?;
    contents.into_iter().try_for_each(|(layer, content)| put_content(act, id, layer, content))?;
    check_totals(act).map(|()| id)
}

pub(super) fn put_content(act: &mut Act, id: ObjectId, layer: u32, new: Content) -> Result<()> {
    let old = act.game().content(id, layer);
    let gone =
        old.blocks.into_keys().filter(|key| !new.blocks.contains_key(key)).map(|key| (key.into(), None));
    let mut blocks: BTreeMap<[i32; 2], _> = gone.collect();
    blocks.extend(new.blocks.into_iter().map(|(key, block)| (key.into(), Some(block))));
    blocks.into_iter().try_for_each(|(key, block)| act.put(Record::Cells((id, layer, key), block)))?;
    let mut things: BTreeMap<u32, _> = old.placeables.into_keys().map(|number| (number, None)).collect();
    things.extend(new.placeables.into_iter().map(|(number, thing)| (number, Some(thing))));
    things.into_iter().try_for_each(|(number, thing)| act.put(Record::Placeable((id, layer, number), thing)))
}
