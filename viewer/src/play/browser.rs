//! The GM's list of a pack's chunks, with thumbnails and a filter. A thread reads them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use egui::{Response, Ui, vec2};
use farscroll_table::quoted;
use farscroll_world::{ChunkId, Pack, fold};
use glam::DVec2;

use super::carry::Carried;
use super::library::Source;
use super::thumbnails::Thumbnails;
use super::{Chosen, Play};
use crate::showing::Showing;

const THUMBNAIL: f32 = 76.0;
const COLUMNS: usize = 3;
const MOST_TAGS_OFFERED: usize = 24;
/// Chunks that are handed over at a time.
const BATCH: usize = 64;
/// A command finds a chunk by reading them in turn, so those of a larger pack go by number.
const MOST_NAMED: usize = 500;

struct Entry {
    id: ChunkId,
    name: String,
    tags: Vec<String>,
    /// The middle of each of its placements.
    places: Vec<DVec2>,
}

pub(super) struct Browser {
    source: Source,
    news: Receiver<Vec<Entry>>,
    entries: Vec<Entry>,
    tags: BTreeSet<String>,
    filter: String,
    /// The entries that pass it, and how many have been tried.
    matches: (Vec<usize>, usize),
}

/// Ends when the browser is dropped. A chunk that cannot be read is left out; the map reports it.
fn read(pack: &Pack, send: impl Fn(Vec<Entry>) -> Option<()>) -> Option<()> {
    let mut places = vec![Vec::new(); pack.manifest().chunks as usize];
    for placement in pack.map().layer().placements() {
        let middle = pack.map().head(placement.chunk).bounds.centre();
        places[placement.chunk.0 as usize].push(placement.world_from_chunk().transform_point2(middle));
    }
    let entry = |(id, places)| {
        pack.chunk(id).ok().map(|chunk| Entry { id, name: chunk.name, tags: chunk.tags, places })
    };
    let mut unread = (0..).map(ChunkId).zip(places).peekable();
    while unread.peek().is_some() {
        send(unread.by_ref().take(BATCH).filter_map(entry).collect())?;
    }
    Some(())
}

impl Entry {
    /// Each word must be in its name or one of its tags; one that starts with `-` must not.
    fn passes(&self, filter: &str) -> bool {
        let has =
            |word: &str| self.tags.iter().chain([&self.name]).any(|text| text.to_lowercase().contains(word));
        filter.split_whitespace().all(|word| {
            word.strip_prefix('-').map_or_else(|| has(word), |word| word.is_empty() || !has(word))
        })
    }
}

/// The browser, with a choice of packs above it.
pub(super) fn show(play: &mut Play, showing: &Showing, ui: &mut Ui, height: f32) {
    let (sources, land) = (play.sources(), showing.stage.land());
    let position = |pack: &Arc<Pack>| sources.iter().position(|source| Arc::ptr_eq(&source.pack, pack));
    let showing_now = play
        .browser
        .as_ref()
        .and_then(|browser| sources.iter().position(|source| source.word == browser.source.word));
    let own = land.shelf().packs().next().and_then(position);
    let mut chosen = showing_now.or(own).unwrap_or(sources.len().saturating_sub(1));
    let list = egui::ComboBox::from_id_salt("pack").width(ui.available_width()).truncate();
    list.show_index(ui, &mut chosen, sources.len(), |index| sources.get(index).map_or("", Source::title));
    let Some(source) = play.offer_more_packs(ui).or(sources.get(chosen).cloned()) else { return };
    let mut browser = match play.browser.take() {
        Some(browser)
            if browser.source.word == source.word
                && browser.source.pack.manifest() == source.pack.manifest() =>
        {
            browser
        }
        _ => Browser::start(source.clone(), ui.ctx().clone()),
    };
    let is_laid_out = land.pack().is_some_and(|pack| Arc::ptr_eq(pack, &source.pack));
    let verb =
        if land.labyrinth().is_some() { "onto a tile to swap it in" } else { "onto the map to lay it" };
    match browser.list(ui, &mut play.thumbnails, height, &format!("Drag one {verb}.")) {
        Some((index, true)) => {
            let entry = &browser.entries[index];
            play.carried = source
                .pack
                .chunk(entry.id)
                .ok()
                .map(|chunk| Carried::new(browser.words(index), source, entry.id, chunk));
        }
        // A chunk that is placed more than once goes to its next placement.
        Some((index, false)) if is_laid_out => {
            let (places, here) = (&browser.entries[index].places, showing.rig.camera().centre);
            play.look_at = places
                .iter()
                .skip_while(|place| place.distance(here) > 0.5)
                .nth(1)
                .or(places.first())
                .copied();
        }
        Some((index, false)) => match play.chosen.filter(|_| land.labyrinth().is_some()) {
            Some(Chosen::Chunk(at)) => {
                let [chunk, pack] = browser.words(index);
                play.command(&format!("maze swap {} {chunk} --pack {pack}", farscroll_table::point_text(at)));
            }
            _ => play.say(format!("Drag it {verb}"), false),
        },
        None => {}
    }
    play.browser = Some(browser);
}

impl Browser {
    fn start(source: Source, ui: egui::Context) -> Self {
        let ((tell, news), pack) = (mpsc::channel(), Arc::clone(&source.pack));
        std::thread::spawn(move || {
            read(&pack, |entries| tell.send(entries).ok().map(|()| ui.request_repaint()))
        });
        let (entries, tags, filter, matches) = Default::default();
        Self { source, news, entries, tags, filter, matches }
    }

    /// What a command calls an entry, and its pack.
    fn words(&self, index: usize) -> [String; 2] {
        let Entry { id, name, .. } = &self.entries[index];
        let is_plain = index < MOST_NAMED
            && !name.starts_with('@')
            && self.entries[..index].iter().all(|other| fold(&other.name) != fold(name));
        [if is_plain { quoted(name) } else { format!("@{}", id.0) }, quoted(&self.source.word)]
    }

    /// Returns the entry that was clicked or is being taken up, and whether it is the latter.
    fn list(
        &mut self,
        ui: &mut Ui,
        thumbnails: &mut Thumbnails,
        height: f32,
        hint: &str,
    ) -> Option<(usize, bool)> {
        for entries in self.news.try_iter() {
            self.tags.extend(entries.iter().flat_map(|entry| entry.tags.iter().cloned()));
            self.entries.extend(entries);
        }
        self.edit_filter(ui);
        let ((matches, tried), filter) = (&mut self.matches, self.filter.to_lowercase());
        matches.extend((*tried..self.entries.len()).filter(|&index| self.entries[index].passes(&filter)));
        *tried = self.entries.len();
        ui.weak(format!("{} of {} chunks", matches.len(), self.entries.len()));
        ui.weak(hint);
        let (rows, room, mut taken) =
            (matches.len().div_ceil(COLUMNS), height - ui.min_rect().height(), None);
        let area = egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room);
        area.show_rows(ui, THUMBNAIL + 18.0, rows, |ui, rows| {
            for row in self.matches.0.chunks(COLUMNS).take(rows.end).skip(rows.start) {
                ui.horizontal(|ui| {
                    for &index in row {
                        let card = self.card(ui, thumbnails, &self.entries[index]);
                        taken = taken
                            .or((card.clicked() || card.drag_started())
                                .then_some((index, card.drag_started())));
                    }
                });
            }
        });
        taken
    }

    fn edit_filter(&mut self, ui: &mut Ui) {
        let before = self.filter.clone();
        let field = egui::TextEdit::singleline(&mut self.filter).hint_text("Tags or names; -word leaves out");
        ui.add(field.desired_width(f32::INFINITY));
        ui.horizontal_wrapped(|ui| {
            for tag in self.tags.iter().take(MOST_TAGS_OFFERED) {
                let is_on = self.filter.contains(tag.as_str());
                if ui.add(egui::Button::new(tag).small().selected(is_on)).clicked() {
                    let filter = if is_on {
                        self.filter.replacen(tag.as_str(), "", 1)
                    } else {
                        format!("{} {tag}", self.filter)
                    };
                    self.filter = filter.trim().to_owned();
                }
            }
        });
        if self.filter != before {
            self.matches = Default::default();
        }
    }

    fn card(&self, ui: &mut Ui, thumbnails: &mut Thumbnails, entry: &Entry) -> Response {
        let (area, response) =
            ui.allocate_exact_size(vec2(THUMBNAIL, THUMBNAIL + 18.0), egui::Sense::CLICK | egui::Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &entry.name));
        let (painter, frame) =
            (ui.painter_at(area), egui::Rect::from_min_size(area.min, vec2(THUMBNAIL, THUMBNAIL)));
        painter.rect_filled(area, 3.0, ui.style().interact(&response).weak_bg_fill);
        if let Some(thumbnail) = thumbnails.get(&self.source.pack, entry.id, 2 * THUMBNAIL as u32) {
            let (whole, texture) =
                (egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0)), &thumbnail.texture);
            painter.image(
                texture.id(),
                egui::Rect::from_center_size(frame.center(), texture.resolution_vec2() / 2.0),
                whole,
                egui::Color32::WHITE,
            );
        }
        let font = egui::FontId::proportional(12.0);
        painter.text(
            frame.left_bottom() + vec2(4.0, 2.0),
            egui::Align2::LEFT_TOP,
            farscroll_table::shortened(&entry.name, 11),
            font,
            crate::panels::TEXT,
        );
        let count = match entry.places.len() {
            ..2 => String::new(),
            count => format!("\nPlaced {count} times; click again for the next"),
        };
        response.on_hover_text(format!("{}\n{}{count}", entry.name, entry.tags.join(", ")).trim())
    }
}
