//! The GM's list of a map's chunks, with thumbnails and a filter. A thread reads them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use egui::{ColorImage, TextureHandle, Ui, vec2};
use farscroll_world::{ChunkId, Pack};
use glam::DVec2;
use rustc_hash::FxHashMap;

const THUMBNAIL: f32 = 76.0;
const COLUMNS: usize = 3;
const MOST_THUMBNAILS: usize = 600;
const MOST_TAGS_OFFERED: usize = 24;
/// Chunks read between two looks for wanted thumbnails.
const BATCH: usize = 64;

struct Entry {
    id: ChunkId,
    name: String,
    tags: Vec<String>,
    /// The middle of each of its placements.
    places: Vec<DVec2>,
}

enum News {
    Entries(Vec<Entry>),
    Thumbnail(ChunkId, ColorImage),
}

pub(super) struct Browser {
    pack: Arc<Pack>,
    news: Receiver<News>,
    wanted: Sender<ChunkId>,
    entries: Vec<Entry>,
    tags: BTreeSet<String>,
    filter: String,
    /// The entries that pass it, and how many have been tried.
    matches: (Vec<usize>, usize),
    /// `None` until it arrives.
    thumbnails: FxHashMap<ChunkId, Option<TextureHandle>>,
}

/// Ends when the browser is dropped. A chunk that cannot be read is left out; the map reports it.
fn read(pack: &Pack, wanted: &Receiver<ChunkId>, send: impl Fn(News) -> Option<()>) -> Option<()> {
    let mut places = vec![Vec::new(); pack.manifest().chunks as usize];
    for placement in pack.map().layer().placements() {
        let middle = pack.map().head(placement.chunk).bounds.centre();
        places[placement.chunk.0 as usize].push(placement.world_from_chunk().transform_point2(middle));
    }
    let mut unread = (0..).map(ChunkId).zip(places).filter(|(_, places)| !places.is_empty()).peekable();
    let mut queue = VecDeque::new();
    loop {
        queue.extend(wanted.try_iter());
        // The newest are those on the screen.
        if let Some(id) = queue.pop_back() {
            if let Ok(picture) = pack.chunk(id).and_then(|chunk| pack.thumbnail(&chunk, 2 * THUMBNAIL as u32))
            {
                let size = [picture.width(), picture.height()].map(|side| side as usize);
                send(News::Thumbnail(id, ColorImage::from_rgba_premultiplied(size, &picture)))?;
            }
        } else if unread.peek().is_some() {
            let entry = |(id, places)| {
                pack.chunk(id).ok().map(|chunk| Entry { id, name: chunk.name, tags: chunk.tags, places })
            };
            send(News::Entries(unread.by_ref().take(BATCH).filter_map(entry).collect()))?;
        } else {
            queue.push_back(wanted.recv().ok()?);
        }
    }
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

impl Browser {
    /// Shows the browser in `slot`, and returns the place to jump to if a chunk was clicked. A chunk
    /// that is placed more than once goes to its next placement after `here`.
    pub(super) fn show(
        slot: &mut Option<Self>,
        pack: &Arc<Pack>,
        here: DVec2,
        ui: &mut Ui,
        height: f32,
    ) -> Option<DVec2> {
        slot.take_if(|browser| !Arc::ptr_eq(&browser.pack, pack));
        let browser = slot.get_or_insert_with(|| Self::start(pack, ui.ctx().clone()));
        browser.take_news(ui.ctx());
        browser.edit_filter(ui);
        let (matches, tried) = &mut browser.matches;
        let filter = browser.filter.to_lowercase();
        matches
            .extend((*tried..browser.entries.len()).filter(|&index| browser.entries[index].passes(&filter)));
        *tried = browser.entries.len();
        ui.weak(format!("{} of {} chunks", matches.len(), browser.entries.len()));

        let (rows, mut clicked) = (matches.len().div_ceil(COLUMNS), None);
        let area = egui::ScrollArea::vertical()
            .max_height(height - ui.min_rect().height())
            .min_scrolled_height(height - ui.min_rect().height());
        area.show_rows(ui, THUMBNAIL + 18.0, rows, |ui, rows| {
            for row in rows {
                ui.horizontal(|ui| {
                    for place in row * COLUMNS..((row + 1) * COLUMNS).min(browser.matches.0.len()) {
                        let index = browser.matches.0[place];
                        clicked = clicked.or(browser.card(ui, index).then_some(index));
                    }
                });
            }
        });
        let places = &browser.entries[clicked?].places;
        places.iter().skip_while(|place| place.distance(here) > 0.5).nth(1).or(places.first()).copied()
    }

    fn start(pack: &Arc<Pack>, ui: egui::Context) -> Self {
        let ((tell, news), (wanted, asked), shared) = (mpsc::channel(), mpsc::channel(), Arc::clone(pack));
        std::thread::spawn(move || {
            read(&shared, &asked, |news| tell.send(news).ok().map(|()| ui.request_repaint()))
        });
        let (entries, tags, filter, matches, thumbnails) = Default::default();
        Self { pack: Arc::clone(pack), news, wanted, entries, tags, filter, matches, thumbnails }
    }

    fn take_news(&mut self, ui: &egui::Context) {
        if self.thumbnails.len() > MOST_THUMBNAILS {
            self.thumbnails.clear();
        }
        for news in self.news.try_iter() {
            match news {
                News::Entries(entries) => {
                    self.tags.extend(entries.iter().flat_map(|entry| entry.tags.iter().cloned()));
                    self.entries.extend(entries);
                }
                News::Thumbnail(id, picture) => {
                    self.thumbnails
                        .insert(id, Some(ui.load_texture("chunk", picture, egui::TextureOptions::LINEAR)));
                }
            }
        }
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

    /// Returns whether it was clicked.
    fn card(&mut self, ui: &mut Ui, index: usize) -> bool {
        let entry = &self.entries[index];
        let (area, response) = ui.allocate_exact_size(vec2(THUMBNAIL, THUMBNAIL + 18.0), egui::Sense::CLICK);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &entry.name));
        let (painter, frame) =
            (ui.painter_at(area), egui::Rect::from_min_size(area.min, vec2(THUMBNAIL, THUMBNAIL)));
        painter.rect_filled(area, 3.0, ui.style().interact(&response).weak_bg_fill);
        let thumbnail = self.thumbnails.entry(entry.id).or_insert_with(|| {
            // The thread outlives the browser.
            _ = self.wanted.send(entry.id);
            None
        });
        if let Some(texture) = thumbnail {
            let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, vec2(1.0, 1.0));
            painter.image(
                texture.id(),
                egui::Rect::from_center_size(frame.center(), texture.size_vec2() / 2.0),
                whole,
                egui::Color32::WHITE,
            );
        }
        let font = egui::FontId::proportional(12.0);
        painter.text(
            frame.left_bottom() + vec2(4.0, 2.0),
            egui::Align2::LEFT_TOP,
            &entry.name,
            font,
            crate::panels::TEXT,
        );
        let count = if entry.places.len() > 1 {
            format!("\nPlaced {} times; click again for the next", entry.places.len())
        } else {
            String::new()
        };
        response.on_hover_text(format!("{}\n{}{count}", entry.name, entry.tags.join(", ")).trim()).clicked()
    }
}
