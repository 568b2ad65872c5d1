//! What all of the editor's objects have in common, tables of weights, and materials.

use std::path::Path;

use farscroll_world::{Area, GroupLayer, Kind, Slot, Stencil, fold};
use serde_json::{Value, json};

use super::names::{self, Outcome};
use super::work::{Work, put_content, put_group};
use super::{Command, command};
use crate::act::{Act, check_room};
use crate::error::Result;
use crate::game::Record;
use crate::language::{ARROW, Args, Word};
use crate::{Body, Event, Game, Material, ObjectId, Weight, limits, pictures};

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "show OBJECT",
        "Describes a group, a layer, a mask or a table of weights, and in the window opens it in a tab.",
        "show $cave",
        |act, args| {
            let (id, layer) = names::any(act, args.word("OBJECT"))?;
            let value = describe(act, id, layer)?;
            act.events.push(Event::Show { name: value["object"].as_str().unwrap_or_default().to_owned() });
            Ok(value)
        },
    ),
    command(
        "object list",
        "Lists the names of the groups, layers, masks and tables of weights.",
        "object list",
        |act, _| Ok(act.game().object_names().collect()),
    ),
    command(
        "object remove OBJECT...",
        "Removes groups, layers, masks or tables of weights. A group that a map plays has to stay.",
        "object remove @floor",
        |act, args| {
            args.all("OBJECT").try_for_each(|word| names::any(act, word).map(drop))?;
            args.all("OBJECT").try_for_each(|word| remove(act, word)).map(|()| Value::Null)
        },
    ),
    command(
        "weights new ROW... => WEIGHTS",
        "Makes a table of weights for `layer generate`. Each row is a threshold from 0 to 1, a colon, and a terrain or \
         a prop; or several, joined by +; or `empty`. A square gets the first row whose threshold its value reaches, so \
         give the highest first.",
        "weights new 0.9:moss+mushrooms 0.5:earth 0:rock => %ground",
        |act, args| {
            check_room("rows", args.all("ROW").count(), limits::WEIGHTS)?;
            let rows: Vec<Weight> = args.all("ROW").map(|word| row(act, word)).collect::<Result<_>>()?;
            if let Some((_, word)) =
                rows.array_windows().zip(args.all("ROW").skip(1)).find(|([a, b], _)| b.least >= a.least)
            {
                return Err(word.wrong("no square would get this row, since the one before takes them all; give the highest first"));
            }
            let id = Outcome::new(act, args.word(ARROW), '%')?.give(act, Body::Weights(rows))?;
            Ok(summary(act.game(), id, None))
        },
    ),
    command(
        "material add NAME FILE [--as floor|rock|feature|improvement|bonus]",
        "Adds a terrain or a prop from a picture, which the game keeps. It is an improvement unless --as says otherwise. \
         The picture of a floor or a rock covers 4 by 4 squares, and repeats. Given a material's name again, it replaces \
         that one's picture.",
        "material add throne chest.png",
        add_material,
    ),
    command(
        "material list",
        "Lists the terrains and the props, by what they are.",
        "material list",
        |act, _| {
            let of = |slot: Slot| {
                act.game().kinds().filter(move |(kind, _)| kind.slot() == slot).map(|(_, name)| name)
            };
            Ok(Slot::ALL.into_iter().map(|slot| (slot.name(), of(slot).collect::<Value>())).collect())
        },
    ),
];

pub(super) fn area_value(area: Area) -> Value {
    json!([area.min.x, area.min.y, area.size().x, area.size().y])
}

pub(super) fn share_value(value: u16) -> Value {
    (f64::from(value) / f64::from(Stencil::ONE)).into()
}

/// What a command that gives a name a value answers.
pub(super) fn summary(game: &Game, id: ObjectId, layer: Option<u32>) -> Value {
    let name = &game.objects[&id].name;
    match &game.objects[&id].body {
        Body::Group(group) => match layer.and_then(|layer| group.layer(layer)) {
            Some(layer) => json!({ "object": format!("{name}.{}", layer.name) }),
            None => json!({ "object": name, "area": area_value(group.canvas) }),
        },
        Body::Mask { area, .. } => json!({ "object": name, "area": area_value(*area) }),
        Body::Weights(_) => json!({ "object": name }),
    }
}

pub(in crate::commands) fn describe_word(act: &mut Act, word: &Word) -> Result<Value> {
    let (id, layer) = names::any(act, word)?;
    describe(act, id, layer)
}

fn describe(act: &mut Act, id: ObjectId, layer: Option<u32>) -> Result<Value> {
    let (game, mut value) = (act.game(), summary(act.game(), id, layer));
    match &game.objects[&id].body {
        Body::Group(group) => match layer.and_then(|layer| group.layer(layer)) {
            Some(layer @ &GroupLayer { hidden, opacity, terrain, orientation, .. }) => {
                let content = game.content(id, layer.id);
                value = json!({
                    "object": value["object"],
                    "area": area_value(layer.bounds(&content, group.canvas)),
                    "orientation": orientation,
                    "hidden": hidden,
                    "opacity": opacity,
                    "terrain": game.kind_name(terrain),
                    "placeables": content.placeables.len(),
                });
            }
            None => value["layers"] = group.layers.iter().map(|layer| &*layer.name).collect(),
        },
        Body::Weights(rows) => value["rows"] = rows.iter().map(|row| row.text(game)).collect(),
        Body::Mask { .. } => value["count"] = act.table.stencil(id)?.count().into(),
    }
    Ok(value)
}

/// Gives a name the value of another of its kind.
pub(in crate::commands) fn copy(act: &mut Act, from: &Word, to: &Word) -> Result<Value> {
    let (id, layer) = names::any(act, from)?;
    let object = act.game().objects[&id].clone();
    let id = match object.body {
        Body::Group(_) if layer.is_some() || to.text.contains('.') => {
            let (source, mut copy) = (Work::on(act, from)?, Work::on_result(act, to)?);
            copy.become_like(source.layer());
            return copy.save(act, Some(source.content(act)));
        }
        Body::Group(group) => {
            let contents = Work::on(act, from)?.contents(act);
            put_group(act, Outcome::new(act, to, '$')?, group, contents)?
        }
        body => Outcome::new(act, to, object.name.chars().next().unwrap_or_default())?.give(act, body)?,
    };
    Ok(summary(act.game(), id, None))
}

pub(in crate::commands) fn remove(act: &mut Act, word: &Word) -> Result<()> {
    let (id, layer) = names::any(act, word)?;
    if layer.is_some() {
        return super::layers::remove(act, word).map(drop);
    }
    if let Some(map) = act.game().maps_of(id).next() {
        return Err(word.wrong(format!("the map {} plays it; remove that first", act.game().maps[&map].name)));
    }
    let layers: Vec<u32> =
        act.game().group(id).iter().flat_map(|group| &group.layers).map(|layer| layer.id).collect();
    act.put(Record::Object(id, None))?;
    layers.into_iter().try_for_each(|layer| put_content(act, id, layer, Default::default()))
}

fn row(act: &Act, word: &Word) -> Result<Weight> {
    let part = |text: &str| Word { text: text.to_owned(), ..word.clone() };
    let (least, kinds) =
        word.text.split_once([':', '=']).ok_or_else(|| word.expected("a row such as 0.5:earth"))?;
    let kinds =
        kinds.split('+').map(part).filter(|kind| !kind.is("empty")).map(|kind| names::kind(act, &kind));
    let kinds: Vec<Kind> = kinds.collect::<Result<_>>()?;
    match Slot::ALL.into_iter().find(|&slot| kinds.iter().filter(|kind| kind.slot() == slot).count() > 1) {
        Some(slot) => Err(word.wrong(format!("a square has only one {}", slot.name()))),
        None => Ok(Weight { least: names::share(&part(least))?, kinds }),
    }
}

impl Weight {
    /// As `weights new` takes it.
    pub fn text(&self, game: &Game) -> String {
        let kinds: Vec<&str> = self.kinds.iter().map(|&kind| game.kind_name(kind)).collect();
        let least = f64::from(self.least) / f64::from(Stencil::ONE);
        format!("{least}:{}", if kinds.is_empty() { "empty".to_owned() } else { kinds.join("+") })
    }
}

fn add_material(act: &mut Act, args: &Args) -> Result<Value> {
    let (word, materials) = (args.word("NAME"), &act.game().materials);
    let name = names::plain(act, word, &word.text)?;
    let class = args.get("--as").map(|class| &*class.text);
    let number = |class: &str| Kind::CLASSES.iter().position(|&own| own == class).unwrap_or(0) as u16;
    let kind = match materials.iter().find(|(_, known)| fold(&known.name) == fold(&name)) {
        Some((&kind, _)) if class.is_none_or(|class| kind.0 % 8 == number(class)) => kind,
        _ if word.is("none") || names::paint(act, word).is_ok() => {
            return Err(
                word.wrong(format!("{} already means something else; choose another name", word.shown()))
            );
        }
        _ => {
            check_room("materials", materials.len() + 1, limits::MATERIALS)?;
            let mut kinds = (0..).map(|place| Kind::own(place, number(class.unwrap_or("improvement"))));
            kinds.find(|kind| !materials.contains_key(kind)).unwrap_or_default()
        }
    };
    let picture = pictures::import_skin(
        &act.table.store,
        Path::new(&args.word("FILE").text),
        kind.slot() == Slot::Terrain,
    )?;
    let value = json!({ "material": name });
    act.put(Record::Material(kind, Some(Material { name, picture }))).map(|()| value)
}
