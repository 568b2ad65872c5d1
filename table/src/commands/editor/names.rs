//! Reading a word as an object, a kind, or a name for a result.

use std::sync::Arc;

use farscroll_world::limits::{CANVAS_REACH, CANVAS_SIDE};
use farscroll_world::{Area, Kind, Paint, Slot, Stencil, fold};
use glam::IVec2;

use crate::act::{Act, check_room};
use crate::error::{Result, refuse};
use crate::game::Record;
use crate::language::{ARROW, Args, Word};
use crate::{Body, Object, ObjectId, limits};

/// Each kind's sign, what it is called, and a name for one.
const SIGNS: [(char, &str, &str); 3] =
    [('$', "group", "$cave"), ('@', "mask", "@floor"), ('%', "table of weights", "%ground")];

fn check_sign(word: &Word, sign: char) -> Result<&'static str> {
    let (_, what, example) = SIGNS.into_iter().find(|entry| entry.0 == sign).unwrap_or(SIGNS[0]);
    word.text
        .starts_with(sign)
        .then_some(what)
        .ok_or_else(|| word.expected(format!("a {what} such as {example}")))
}

/// Part of a word, as the name of something new.
pub(super) fn plain(act: &Act, word: &Word, text: &str) -> Result<String> {
    let name = Word { text: text.to_owned(), ..word.clone() }.name()?;
    // A script's own names have its depth added.
    let is_allowed = |letter: char| {
        letter.is_alphanumeric() || "-_".contains(letter) || letter == ':' && act.call.is_within_script()
    };
    match name.chars().find(|&letter| !is_allowed(letter)) {
        Some(letter) => {
            Err(word.wrong(format!("this name may have letters, digits, - and _, but not {letter:?}")))
        }
        None => Ok(name),
    }
}

pub(super) fn object(act: &Act, word: &Word, sign: char) -> Result<ObjectId> {
    let what = check_sign(word, sign)?;
    let names = act.game().objects.values().map(|object| &*object.name).filter(|name| name.starts_with(sign));
    act.game().object_named(&word.text).ok_or_else(|| word.unknown(what, names))
}

/// Of any kind, or a layer.
pub(super) fn any(act: &Act, word: &Word) -> Result<(ObjectId, Option<u32>)> {
    let unknown = || {
        let names: Vec<String> = act.game().object_names().collect();
        word.unknown(
            if word.text.contains('.') { "layer" } else { "object" },
            names.iter().map(String::as_str),
        )
    };
    act.game().find(&word.text).ok_or_else(unknown)
}

/// A name that is about to be given a value.
pub(super) struct Outcome {
    id: Option<ObjectId>,
    name: String,
}

impl Outcome {
    pub(super) fn new(act: &Act, word: &Word, sign: char) -> Result<Self> {
        check_sign(word, sign)?;
        let (id, game) = (act.game().object_named(&word.text), act.game());
        check_room(
            "groups, masks and tables of weights",
            game.objects.len() + usize::from(id.is_none()),
            limits::OBJECTS,
        )?;
        let name = match id {
            Some(id) => game.objects[&id].name.clone(),
            None => format!("{sign}{}", plain(act, word, &word.text[1..])?),
        };
        Ok(Self { id, name })
    }

    /// The one after the arrow, or else the one that a slot names.
    pub(super) fn of(act: &Act, args: &Args, slot: &'static str, sign: char) -> Result<Self> {
        Self::new(act, args.get(ARROW).unwrap_or_else(|| args.word(slot)), sign)
    }

    pub(super) fn known(&self) -> Option<ObjectId> {
        self.id
    }

    pub(super) fn give(self, act: &mut Act, body: Body) -> Result<ObjectId> {
        let id = self.id.map_or_else(|| act.new_id().map(ObjectId), Ok)?;
        act.put(Record::Object(id, Some(Object { name: self.name, body }))).map(|()| id)
    }
}

pub(super) fn mask(act: &mut Act, word: &Word) -> Result<Arc<Stencil>> {
    act.table.stencil(object(act, word, '@')?)
}

/// From 0 to 1, as a mask holds it.
pub(super) fn share(word: &Word) -> Result<u16> {
    Ok((word.number(0.0..=1.0)? * f64::from(Stencil::ONE)).round() as u16)
}

pub(super) fn paint(act: &Act, word: &Word) -> Result<Paint> {
    let (name, paints) = (fold(&word.text), act.game().paints().collect::<Vec<_>>());
    paints.iter().find(|(_, own)| fold(own) == name).map(|&(paint, _)| paint).ok_or_else(|| {
        let mut refusal = word.unknown("terrain or prop", paints.iter().map(|(_, name)| &**name));
        refusal.message.extend((!refusal.message.ends_with('?')).then_some("; `material list` names them"));
        refusal
    })
}

pub(super) fn kind(act: &Act, word: &Word) -> Result<Kind> {
    match paint(act, word)? {
        Paint::Put(_, kind) if kind != Kind::NONE => Ok(kind),
        _ => Err(word.expected("a terrain or a prop")),
    }
}

/// Or `none`.
pub(super) fn terrain(act: &Act, word: &Word) -> Result<Kind> {
    let kind = if word.is("none") { Kind::NONE } else { kind(act, word)? };
    (kind.slot() == Slot::Terrain)
        .then_some(kind)
        .ok_or_else(|| word.expected("a terrain such as rock, or none"))
}

/// WxH, with its top-left square at --at or else at `corner`.
pub(super) fn area(args: &Args, mut corner: IVec2) -> Result<Area> {
    args.set("--at", &mut corner, Word::square)?;
    checked(Area::new(corner, args.word("WxH").size()?))
}

/// For a canvas or a mask.
pub(super) fn checked(area: Area) -> Result<Area> {
    let IVec2 { x, y } = area.size();
    if x.max(y) > CANVAS_SIDE {
        refuse!("that would be {x}x{y} squares, and the limit is {CANVAS_SIDE} each way");
    } else if area.min.abs().max(area.end.abs()).max_element() > CANVAS_REACH {
        refuse!("that would reach over {CANVAS_REACH} squares from the origin");
    }
    Ok(area)
}
