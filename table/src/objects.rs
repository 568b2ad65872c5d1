//! What the editor's commands name: groups, masks and tables of weights, and a user's own materials.

use std::collections::BTreeMap;

use farscroll_world::{Area, Content, Group, Kind, Paint, Placeable, Slot, fold};
use serde::{Deserialize, Serialize};

use crate::game::Record;
use crate::history::Change;
use crate::{Game, MapId, ObjectId, PictureId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// With its sign.
    pub name: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    /// What its layers hold is in records of their own.
    Group(Group),
    /// Its values are in the game's file.
    Mask {
        area: Area,
        bands: Vec<i64>,
    },
    Weights(Vec<Weight>),
}

/// What a square gets whose value is `least` or more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weight {
    pub least: u16,
    pub kinds: Vec<Kind>,
}

/// A terrain or a prop from a user's picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    pub name: String,
    pub picture: PictureId,
}

impl Record {
    /// The object that it is, or is part of.
    pub(crate) fn object(&self) -> Option<ObjectId> {
        match *self {
            Self::Object(id, _) | Self::Cells((id, ..), _) | Self::Placeable((id, ..), _) => Some(id),
            _ => None,
        }
    }
}

/// The objects that some changes are to, with the name of any that they removed.
pub(crate) fn changed(changes: &[Change]) -> BTreeMap<ObjectId, Option<&str>> {
    let mut found = BTreeMap::new();
    for change in changes {
        match &change.before {
            Record::Object(id, Some(old)) => _ = found.insert(*id, Some(&*old.name)),
            other => other.object().into_iter().for_each(|id| _ = found.entry(id).or_default()),
        }
    }
    found
}

impl Game {
    pub(crate) fn object_named(&self, name: &str) -> Option<ObjectId> {
        let name = fold(name);
        self.objects.iter().find(|(_, object)| fold(&object.name) == name).map(|(&id, _)| id)
    }

    /// An object, and for a name such as `$keep.roof` the id of that layer of it.
    pub fn find(&self, name: &str) -> Option<(ObjectId, Option<u32>)> {
        let Some((group, layer)) = name.split_once('.') else {
            return Some((self.object_named(name)?, None));
        };
        let (id, layer) = (self.object_named(group)?, fold(layer));
        Some((id, Some(self.group(id)?.layers.iter().find(|own| fold(&own.name) == layer)?.id)))
    }

    pub fn group(&self, id: ObjectId) -> Option<&Group> {
        if let Body::Group(group) = &self.objects.get(&id)?.body { Some(group) } else { None }
    }

    /// Those of the objects, each group's followed by its layers' from the top down.
    pub fn object_names(&self) -> impl Iterator<Item = String> {
        self.objects.iter().flat_map(|(&id, Object { name, .. })| {
            let layers = self.group(id).into_iter().flat_map(|group| group.layers.iter().rev());
            [name.clone()].into_iter().chain(layers.map(move |layer| format!("{name}.{}", layer.name)))
        })
    }

    /// The maps that play a group.
    pub fn maps_of(&self, group: ObjectId) -> impl Iterator<Item = MapId> {
        self.maps.iter().filter(move |(_, board)| board.group == Some(group)).map(|(&id, _)| id)
    }

    /// In the layer's own coordinates.
    pub fn placeables_of(
        &self,
        group: ObjectId,
        layer: u32,
    ) -> impl DoubleEndedIterator<Item = (u32, &Placeable)> {
        self.placeables
            .range((group, layer, 0)..=(group, layer, u32::MAX))
            .map(|(&(.., id), thing)| (id, thing))
    }

    pub fn content(&self, group: ObjectId, layer: u32) -> Content {
        let blocks = self.cells.range((group, layer, [i32::MIN; 2])..=(group, layer, [i32::MAX; 2]));
        Content {
            blocks: blocks.map(|(&(.., key), block)| (key.into(), block.clone())).collect(),
            placeables: self.placeables_of(group, layer).map(|(id, thing)| (id, thing.clone())).collect(),
        }
    }

    /// Those that are built in, and then the game's own.
    pub fn kinds(&self) -> impl Iterator<Item = (Kind, &str)> {
        let own = self.materials.iter().map(|(&kind, material)| (kind, &*material.name));
        Kind::built_in().map(|(kind, name)| (kind, name as &str)).chain(own)
    }

    pub fn kind_name(&self, kind: Kind) -> &str {
        self.kinds().find(|&(own, _)| own == kind).map_or("none", |(_, name)| name)
    }

    /// All that a brush can do, each with its word.
    pub fn paints(&self) -> impl Iterator<Item = (Paint, String)> {
        let clearing = Slot::ALL.map(|slot| (Paint::Put(slot, Kind::NONE), format!("no-{}", slot.name())));
        let kinds = self.kinds().map(|(kind, name)| (Paint::of(kind), name.to_owned()));
        kinds.chain([(Paint::Erase, "empty".to_owned())]).chain(clearing)
    }
}
