//! Making groups, and changing their canvases.

use farscroll_world::{Area, Content, Group, GroupLayer, Lighting, fold};
use glam::IVec2;
use serde_json::Value;

use super::names::{self, Outcome};
use super::objects::{self, summary};
use super::work::{Contents, Work, put_group};
use super::{Command, command, layers};
use crate::act::Act;
use crate::commands::maps;
use crate::error::Result;
use crate::language::{ARROW, Args, Word};

pub(in crate::commands) const COMMANDS: &[Command] = &[
    command(
        "group new WxH [--at X,Y] [--terrain KIND] [--ambient COLOUR|day|dusk|dark] => GROUP",
        "Makes a group with one layer, `ground`. --at is its top-left square, by default 0,0. --terrain is that layer's \
         default terrain. It is in daylight unless --ambient says otherwise.",
        "group new 40x30 --terrain rock => $cave",
        |act, args| {
            let (mut layer, mut lighting) = (GroupLayer::new(0, "ground".to_owned()), Lighting::default());
            args.set("--terrain", &mut layer.terrain, |word| names::terrain(act, word))?;
            args.set("--ambient", &mut lighting.ambient, |word| {
                Ok(maps::ambient(word)?.unwrap_or([u8::MAX; 3]))
            })?;
            let group = Group { canvas: names::area(args, IVec2::ZERO)?, lighting, layers: vec![layer] };
            give(act, Outcome::new(act, args.word(ARROW), '$')?, group, [(0, Content::default())].into())
        },
    ),
    command(
        "group copy GROUP => GROUP",
        "Copies a group, with all of its layers.",
        "group copy $cave => $flooded",
        |act, args| {
            Work::on_group(act, args.word("GROUP"))?;
            Outcome::new(act, args.word(ARROW), '$')?;
            objects::copy(act, args.word("GROUP"), args.word(ARROW))
        },
    ),
    command(
        "group crop GROUP WxH [--at X,Y] [=> GROUP]",
        "Cuts the canvas down to a rectangle. --at is that one's top-left square, by default the canvas's. Nothing moves, \
         and the layers keep what is now off the canvas.",
        "group crop $cave 20x20 --at 5,5",
        |act, args| resize(act, args, Area::overlap),
    ),
    command(
        "group expand GROUP WxH [--at X,Y] [=> GROUP]",
        "Grows the canvas to take in a rectangle, which is given as for `group crop`.",
        "group expand $cave 60x40 --at -10,0",
        |act, args| resize(act, args, |canvas, area| Some(canvas.union(area))),
    ),
    command(
        "group combine GROUP UPPER [--by X,Y] [=> GROUP]",
        "Stacks the layers of a second group on those of the first, moved by --by. The canvas takes in both. A layer \
         whose name is taken gets a number.",
        "group combine $cave $cave --by 40,0 => $caves",
        combine,
    ),
    command(
        "group flatten GROUP [=> GROUP]",
        "Merges the layers that show into one, with the same picture and the same sight. Hidden layers are kept as they are.",
        "group flatten $cave => $flat",
        |act, args| {
            let mut work = Work::on_group(act, args.word("GROUP"))?;
            let shown: Vec<u32> =
                work.group.layers.iter().filter(|layer| !layer.hidden).map(|layer| layer.id).collect();
            let mut contents = work.contents(act);
            layers::merge_some(&mut work.group, &mut contents, &shown)?;
            give(act, Outcome::of(act, args, "GROUP", '$')?, work.group, contents)
        },
    ),
];

pub(super) fn give(act: &mut Act, outcome: Outcome, group: Group, contents: Contents) -> Result<Value> {
    put_group(act, outcome, group, contents).map(|id| summary(act.game(), id, None))
}

fn resize(act: &mut Act, args: &Args, change: fn(Area, Area) -> Option<Area>) -> Result<Value> {
    let (work, outcome) = (Work::on_group(act, args.word("GROUP"))?, Outcome::of(act, args, "GROUP", '$')?);
    let canvas = change(work.group.canvas, names::area(args, work.group.canvas.min)?);
    let canvas =
        names::checked(canvas.ok_or_else(|| args.word("WxH").wrong("none of that is on the canvas"))?)?;
    let contents = if outcome.known() == Some(work.id) { Contents::new() } else { work.contents(act) };
    give(act, outcome, Group { canvas, ..work.group }, contents)
}

fn combine(act: &mut Act, args: &Args) -> Result<Value> {
    let [lower, upper] = ["GROUP", "UPPER"].map(|slot| Work::on_group(act, args.word(slot)));
    let (lower, upper, by) =
        (lower?, upper?, args.get("--by").map(Word::square).transpose()?.unwrap_or_default());
    let canvas = lower.group.canvas.union(Area::new(upper.group.canvas.min + by, upper.group.canvas.size()));
    let mut group =
        Group { canvas: names::checked(canvas)?, lighting: lower.group.lighting, layers: Vec::new() };
    let mut contents = Contents::new();
    for (work, by) in [(&lower, IVec2::ZERO), (&upper, by)] {
        for mut layer in work.group.layers.clone() {
            let mut content = act.game().content(work.id, layer.id);
            if work.group.canvas.size() != canvas.size() {
                // A default terrain would spread over the other's part of the canvas.
                layer.bake(&mut content, work.group.canvas);
            }
            let mut names = [layer.name.clone()]
                .into_iter()
                .chain((2..).map(|number| format!("{}-{number}", layer.name)));
            let name = names.find(|name| group.layers.iter().all(|other| fold(&other.name) != fold(name)));
            let id = if group.layers.len() < lower.group.layers.len() { layer.id } else { group.free_id() };
            group.layers.push(GroupLayer { id, name: name.unwrap_or_default(), at: layer.at + by, ..layer });
            contents.insert(id, content);
        }
    }
    give(act, Outcome::of(act, args, "GROUP", '$')?, group, contents)
}
