//! The GM's panel for a labyrinth: how new ground is made, with a preview, and the survival checks.

use egui::{Color32, Mesh, Pos2, Ui, pos2, vec2};
use farscroll_table::{MapId, quoted};
use farscroll_world::{Labyrinth, Layout, Maze, Rect};
use glam::DVec2;

use super::{fields, survival};
use crate::dialog::Prompt;
use crate::panels::ERROR;
use crate::play::Play;
use crate::play::library::Source;

/// In cells.
const PREVIEW: DVec2 = DVec2::new(8.0, 5.0);
const PREVIEW_PX_PER_CELL: f64 = 48.0;
const MOST_TAGS_OFFERED: usize = 18;

/// Settings that are not applied yet.
pub(in crate::play) struct Draft {
    map: MapId,
    /// The game's, when this was made from them.
    applied: Maze,
    maze: Maze,
    seed: String,
    /// The words for the packs to draw from.
    packs: Vec<String>,
    /// With the settings and the packs that it is of.
    preview: Option<(Maze, Vec<String>, Result<Labyrinth, String>)>,
}

pub(super) fn show(play: &mut Play, ui: &mut Ui, centre: DVec2) {
    if let Some(map) = play.map().and_then(|map| play.game().labyrinth_for(map)) {
        play.shows_survival |= play.live.known.table().is_none();
        ui.horizontal(|ui| {
            let tab = ui.add_enabled_ui(play.live.known.table().is_some(), |ui| {
                ui.selectable_value(&mut play.shows_survival, false, "Ground")
            });
            tab.inner
                .on_disabled_hover_text("Its preview needs the host's packs. Use `maze set` in the console.");
            ui.selectable_value(&mut play.shows_survival, true, "Survival checks");
        });
        match play.shows_survival {
            true => survival::show(play, ui, map),
            false => _ = ground(play, ui, map, centre),
        }
        ui.separator();
    } else {
        ui.label("A labyrinth is a map with no end, which is made of tiles as the party explores it.");
    }
    if ui.button("New labyrinth…").on_hover_text("Command: maze add").clicked() {
        let name = if play.game().map_named("Labyrinth").is_some() { "" } else { "Labyrinth" };
        play.ask(Prompt::new("The labyrinth's name", "Add", name.to_owned()), |name| {
            format!("maze add {}", quoted(name))
        });
    }
}

fn words_in_use(play: &Play, map: MapId, maze: &Maze) -> Vec<String> {
    let shelf: Vec<String> = play.game().packs_of(map).map(|saved| saved.word()).collect();
    maze.packs.iter().filter_map(|&slot| shelf.get(slot as usize).cloned()).collect()
}

fn ground(play: &mut Play, ui: &mut Ui, map: MapId, centre: DVec2) -> Option<()> {
    let applied = play.game().maps.get(&map)?.maze.clone()?;
    let (in_use, sources) = (words_in_use(play, map, &applied), play.sources());
    let mut draft =
        play.draft.take().filter(|draft| draft.map == map && draft.applied == applied).unwrap_or_else(|| {
            let (seed, packs) = (applied.seed.to_string(), in_use.clone());
            Draft { map, maze: applied.clone(), applied, seed, packs, preview: None }
        });
    let chosen: Vec<Source> = draft
        .packs
        .iter()
        .filter_map(|word| sources.iter().find(|source| source.word == *word))
        .cloned()
        .collect();
    if draft.preview.as_ref().is_none_or(|(maze, packs, _)| (maze, packs) != (&draft.maze, &draft.packs)) {
        let mut maze = draft.maze.clone();
        maze.packs = (0..chosen.len() as u32).collect();
        let made = play.live.known.table()?.try_out(
            map,
            chosen.iter().map(|source| source.pack.clone()).collect(),
            maze,
        );
        draft.preview =
            Some((draft.maze.clone(), draft.packs.clone(), made.map_err(|refusal| refusal.message)));
    }
    let (area, _) = ui.allocate_exact_size(
        vec2(1.0, (PREVIEW.y / PREVIEW.x) as f32) * ui.available_width(),
        egui::Sense::empty(),
    );
    ui.painter().rect_filled(area, 0.0, Color32::from_gray(16));
    let made = draft.preview.as_ref().map(|(.., made)| made)?;
    match made {
        Ok(labyrinth) => {
            _ = preview(play, ui, area, labyrinth, if play.map() == Some(map) { centre } else { DVec2::ZERO })
        }
        Err(why) => {
            _ = ui.place(area.shrink(8.0), egui::Label::new(egui::RichText::new(why).color(ERROR)).wrap())
        }
    }
    let (is_sound, before) = (made.is_ok(), (draft.maze.clone(), draft.packs.clone()));
    let line = command(&draft, &in_use);
    ui.horizontal(|ui| {
        let apply =
            ui.add_enabled(is_sound && line.is_some(), egui::Button::new("Apply").selected(line.is_some()));
        if let Some(line) =
            line.as_ref().filter(|line| apply.on_hover_text(format!("Command: {line}")).clicked())
        {
            play.command(line);
        }
        if ui.add_enabled(line.is_some(), egui::Button::new("Revert")).clicked() {
            (draft.maze, draft.packs, draft.seed) =
                (draft.applied.clone(), in_use.clone(), draft.applied.seed.to_string());
        }
        ui.weak("Seen ground stays.");
    });
    edit(ui, &mut draft, &chosen);
    ui.collapsing("Packs", |ui| {
        for source in &sources {
            let mut is_used = draft.packs.contains(&source.word);
            if ui.checkbox(&mut is_used, source.title()).changed() {
                draft.packs.retain(|word| *word != source.word);
                draft.packs.extend(is_used.then(|| source.word.clone()));
            }
        }
        let opened = play.offer_more_packs(ui).map(|source| source.word);
        draft.packs.extend(opened.filter(|word| !draft.packs.contains(word)));
    });
    if before != (draft.maze.clone(), draft.packs.clone()) {
        ui.ctx().request_repaint();
    }
    play.draft = Some(draft);
    Some(())
}

fn edit(ui: &mut Ui, Draft { maze, seed, .. }: &mut Draft, sources: &[Source]) {
    ui.horizontal(|ui| {
        let label = ui.label("Tags");
        let field = egui::TextEdit::singleline(&mut maze.tags).hint_text("every tile");
        ui.add(field.desired_width(f32::INFINITY))
            .labelled_by(label.id)
            .on_hover_text("Tags joined by and, or and not, as in: (cave or crypt) and not water");
    });
    let sets: Vec<_> = sources.iter().filter_map(|source| source.pack.geomorphs().ok()).collect();
    let tags: std::collections::BTreeSet<&str> =
        sets.iter().flat_map(|tiles| tiles.iter()).flat_map(|tile| tile.themes()).collect();
    ui.horizontal_wrapped(|ui| {
        for tag in tags.into_iter().take(MOST_TAGS_OFFERED) {
            let mut choices: Vec<&str> =
                maze.tags.split(" or ").map(str::trim).filter(|choice| !choice.is_empty()).collect();
            let is_on = choices.contains(&tag);
            if ui.add(egui::Button::new(tag).small().selected(is_on)).clicked() {
                choices.retain(|choice| *choice != tag);
                choices.extend((!is_on).then_some(tag));
                maze.tags = choices.join(" or ");
            }
        }
    });
    let dials = [
        ("Twisty", &mut maze.twisty, "How often a passage turns."),
        (
            "Connected",
            &mut maze.connected,
            "How many loops there are. Below 50, spare ways are also closed off.",
        ),
    ];
    for (name, value, tip) in dials {
        ui.horizontal(|ui| {
            let label = fields::label(ui, name);
            ui.add(egui::Slider::new(value, 0..=100)).labelled_by(label.id).on_hover_text(tip);
        });
    }
    ui.horizontal(|ui| {
        let label = fields::label(ui, "Seed");
        if ui.add(egui::TextEdit::singleline(seed).desired_width(96.0)).labelled_by(label.id).changed() {
            seed.retain(|letter| letter.is_ascii_digit());
            maze.seed = seed.parse().unwrap_or(0);
        }
        if ui.button("Next").on_hover_text("Try another seed.").clicked() {
            maze.seed = maze.seed.wrapping_add(1);
            *seed = maze.seed.to_string();
        }
    });
    ui.checkbox(&mut maze.shifting, "Shifting")
        .on_hover_text("Ground that no token sees or is near is forgotten, and comes back different.");
}

/// The command that applies a draft, if it differs at all.
fn command(Draft { maze, applied, packs, .. }: &Draft, in_use: &[String]) -> Option<String> {
    let options = [
        (maze.tags.trim() != applied.tags).then(|| format!(" --tags {}", quoted(maze.tags.trim()))),
        (maze.seed != applied.seed).then(|| format!(" --seed {}", maze.seed)),
        (maze.twisty != applied.twisty).then(|| format!(" --twisty {}", maze.twisty)),
        (maze.connected != applied.connected).then(|| format!(" --connected {}", maze.connected)),
        (maze.shifting != applied.shifting)
            .then(|| if maze.shifting { " --shifting" } else { " --fixed" }.to_owned()),
        (packs != in_use).then(|| packs.iter().map(|word| format!(" --pack {}", quoted(word))).collect()),
    ];
    Some(options.into_iter().flatten().collect::<String>())
        .filter(|options| !options.is_empty())
        .map(|options| format!("maze set{options}"))
}

/// The ground round `centre`, as it would be if none had been seen.
fn preview(play: &mut Play, ui: &Ui, area: egui::Rect, labyrinth: &Labyrinth, centre: DVec2) -> Option<()> {
    let cell = labyrinth.cell_side();
    let shown = Rect::new((centre / cell - PREVIEW / 2.0).round() * cell, PREVIEW * cell);
    let at = |point: DVec2| {
        area.min + area.size() * egui::Vec2::from(((point - shown.min) / shown.size()).as_vec2().to_array())
    };
    let (painter, tiles) = (ui.painter_at(area), labyrinth.within(shown).ok()?);
    for tile in &tiles {
        let (pack, id) = labyrinth.shelf().find(tile.placement.chunk);
        let own = Layout::head(pack.map(), id).bounds;
        let Some(thumbnail) =
            play.thumbnails.get(pack, id, (own.size().max_element() / cell * PREVIEW_PX_PER_CELL) as u32)
        else {
            continue;
        };
        let mut mesh = Mesh::with_texture(thumbnail.texture.id());
        for (corner, uv) in
            own.corners().into_iter().zip([Pos2::ZERO, pos2(1.0, 0.0), pos2(1.0, 1.0), pos2(0.0, 1.0)])
        {
            let pos = at(tile.placement.world_from_chunk().transform_point2(corner));
            mesh.vertices.push(egui::epaint::Vertex { pos, uv, color: Color32::WHITE });
        }
        mesh.indices = vec![0, 1, 2, 0, 2, 3];
        painter.add(mesh);
    }
    for blocked in tiles.iter().flat_map(|tile| labyrinth.blockages(tile)).flatten() {
        painter.line_segment([at(blocked.from), at(blocked.to)], (2.5, Color32::from_rgb(220, 70, 50)));
    }
    Some(())
}
