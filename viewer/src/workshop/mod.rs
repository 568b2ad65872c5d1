//! Where a creator sees how a raw map will be cut, changes that, and saves the pack.
//!
//! The art on screen is the map's plain pack in the cache. The cuts are made again from its walls after each
//! change, by the code that saving uses, and every change is an entry in the recipe.

mod align;
mod marks;
mod panel;
mod recipe;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Event, PointerButton, Response};
use farscroll_chunker::{Cutting, Draft, Edit, Options, file_stem, write_recipe};
use farscroll_renderer::Picture;
use farscroll_world::{Camera, Pack, Segment};
use glam::DVec2;

pub(crate) use panel::WIDTH;
pub(crate) use recipe::Recipe;

use crate::controls::{self, Grab};
use crate::dialog::{Answer, Prompt};
use crate::task::Task;
use crate::{Error, keep, opening};
use align::Alignment;
use marks::Proposed;

/// In logical pixels: how far a press may wander and still be a click.
const SLOP: f64 = 4.0;

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Select,
    Split,
    Paint,
    Grid,
}

/// What the window has to do for it.
pub(crate) enum Request {
    /// Opens the map again, since its grid has changed.
    Reopen(PathBuf, Box<Options>),
    Saved(PathBuf, Vec<String>),
}

pub(crate) struct Workshop {
    recipe: Recipe,
    pack: Arc<Pack>,
    pub(crate) is_shown: bool,
    reading: Option<Task<Draft>>,
    draft: Option<Draft>,
    chunks: Vec<Proposed>,
    chosen: Vec<usize>,
    /// The options as they were before each change.
    past: Vec<Options>,
    tool: Tool,
    /// How far Paint sees, in squares.
    reach: f64,
    /// With one map only.
    alignment: Option<Alignment>,
    /// From the press to the pointer, and whether Shift was held.
    drag: Option<(Segment, bool)>,
    asking: Option<Prompt>,
    saving: Option<Task<Vec<String>>>,
    /// What went wrong with the last change.
    trouble: Option<String>,
    request: Option<Request>,
}

impl Workshop {
    pub(crate) fn new(ui: &Context, recipe: Recipe, pack: Arc<Pack>) -> Self {
        let (own, shared) = (recipe.clone(), Arc::clone(&pack));
        let reading =
            Task::start(ui, recipe.map.clone(), move |_| Ok(Draft::open(&own.map, &own.uncut(), &shared)?));
        let grounds =
            pack.map().layer().placements().iter().filter_map(|placed| pack.map().head(placed.chunk).ground);
        let arts = grounds.clone().map(|ground| ground.art);
        let art = arts.clone().min().filter(|&first| Some(first) == arts.max());
        Self {
            alignment: art.map(|art| Alignment::of(*pack.map().art(art))),
            recipe,
            pack,
            is_shown: true,
            reading: Some(reading),
            draft: None,
            chunks: Vec::new(),
            chosen: Vec::new(),
            past: Vec::new(),
            tool: Tool::Select,
            reach: 15.0,
            drag: None,
            asking: None,
            saving: None,
            trouble: None,
            request: None,
        }
    }

    pub(crate) fn grab(&self) -> Grab {
        Grab { left_button: !self.is_shown || matches!(self.tool, Tool::Select | Tool::Paint), ..Grab::ALL }
    }

    fn chunk_at(&self, point: DVec2) -> Option<usize> {
        self.chunks.iter().position(|chunk| chunk.bounds.contains(point) && chunk.outline.contains(point))
    }

    /// Returns the places of the edits that did nothing.
    fn cut(&mut self) -> Vec<usize> {
        let Some(draft) = &self.draft else { return Vec::new() };
        let hearts: Vec<DVec2> = self.chosen.iter().map(|&chunk| self.chunks[chunk].heart).collect();
        let cuts = draft.cut(&self.recipe.options);
        self.trouble = cuts.as_ref().err().map(|cause| crate::panels::sentence(&cause.to_string()));
        let cuts = cuts.unwrap_or_default();
        self.chunks = marks::propose(cuts.chunks);
        self.chosen = hearts.into_iter().filter_map(|heart| self.chunk_at(heart)).collect();
        self.chosen.dedup();
        cuts.idle
    }

    /// One step that can be undone.
    fn change(&mut self, change: impl FnOnce(&mut Options)) {
        let before = self.recipe.options.clone();
        change(&mut self.recipe.options);
        if self.recipe.options == before {
            return;
        }
        let (is_edit, last) = (
            self.recipe.options.edits.len() > before.edits.len(),
            self.recipe.options.edits.len().saturating_sub(1),
        );
        self.past.push(before);
        if self.cut().contains(&last) && is_edit {
            self.undo();
            self.trouble = Some(
                if self.tool == Tool::Split {
                    "Drag right across a chunk, from edge to edge."
                } else {
                    "That changes nothing."
                }
                .to_owned(),
            );
        }
        self.recipe.remember();
    }

    /// Past this sitting's changes, it takes back the recipe's edits.
    fn undo(&mut self) {
        match self.past.pop() {
            Some(before) => self.recipe.options = before,
            None => _ = self.recipe.options.edits.pop(),
        }
        self.cut();
        self.recipe.remember();
    }

    fn edit(&mut self, edit: Edit) {
        self.change(|options| options.edits.push(edit.moved(short)));
    }

    fn merge(&mut self) {
        if self.chosen.len() > 1 {
            self.edit(Edit::Merge(self.chosen.iter().map(|&chunk| self.chunks[chunk].heart).collect()));
        }
    }

    /// With `None`, it goes back to the map's own grid.
    fn take_alignment(&mut self, alignment: Option<Alignment>) {
        let options = &mut self.recipe.options;
        (options.grid, options.grid_offset) =
            alignment.map(|new| ((new.pitch * 1e3).round() / 1e3, new.offset())).unzip();
        options.edits.iter_mut().for_each(|edit| {
            *edit = edit.moved(|point| alignment.map_or(point, |new| short(new.moved(point))))
        });
        self.recipe.remember();
        self.request = Some(Request::Reopen(self.recipe.map.clone(), self.recipe.options.clone().into()));
    }

    /// Follows single events, since a whole drag can fall within one slow frame.
    fn follow_pointer(&mut self, map: &Response, camera: &Camera) {
        let (input, scale) = (map.ctx.input(egui::InputState::clone), map.ctx.pixels_per_point());
        let place = |at: egui::Pos2| camera.world_from_screen(controls::physical(at.to_vec2(), scale));
        for event in &input.events {
            match (event, &mut self.drag) {
                (
                    &Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, modifiers },
                    _,
                ) if controls::is_on_map(map, pos)
                    && !input.key_down(egui::Key::Space)
                    && map.ctx.memory(|memory| memory.top_modal_layer().is_none()) =>
                {
                    self.drag = Some((
                        Segment { from: place(pos), to: place(pos) },
                        modifiers.shift || modifiers.command,
                    ));
                    map.ctx.data_mut(|data| data.insert_temp(map.id, pos));
                }
                (&Event::PointerMoved(to), Some((drag, _))) => drag.to = place(to),
                (
                    &Event::PointerButton { pos, button: PointerButton::Primary, pressed: false, .. },
                    &mut Some((drag, has_shift)),
                ) => {
                    // The ground may have moved with the pointer, so a click is told on the screen.
                    let is_click = map
                        .ctx
                        .data(|data| data.get_temp(map.id))
                        .is_some_and(|press| f64::from(pos.distance(press)) <= SLOP);
                    self.drag = None;
                    self.release(drag, is_click, has_shift);
                }
                _ => {}
            }
        }
    }

    fn release(&mut self, drag: Segment, is_click: bool, has_shift: bool) {
        match (self.tool, is_click) {
            (Tool::Select, true) => {
                let chunk = self.chunk_at(drag.from);
                let was_chosen =
                    self.chosen.extract_if(.., |own| !has_shift || Some(*own) == chunk).count() > 0;
                self.chosen.extend(chunk.filter(|_| !(has_shift && was_chosen)));
            }
            (Tool::Paint, true) => {
                self.edit(Edit::Paint(drag.from, self.reach));
                self.chosen = self.chunk_at(drag.from).into_iter().collect();
            }
            (Tool::Split, false) => {
                let Segment { from, to } = snapped(drag, has_shift);
                self.edit(Edit::Split(from, to));
            }
            (Tool::Grid, false) => {
                self.alignment = self.alignment.map(|alignment| alignment.dragged(drag, has_shift))
            }
            _ => {}
        }
    }

    fn title(&self) -> &str {
        self.recipe.options.title.as_deref().unwrap_or(&self.pack.manifest().title)
    }

    fn ask_where(&mut self) {
        let stem = |recipe: &Path| {
            recipe.file_stem().unwrap_or_default().to_string_lossy().trim_end_matches(".recipe").to_owned()
        };
        let path = match &self.recipe.file {
            Some(recipe) => recipe.with_file_name(stem(recipe) + ".fspack"),
            None => keep::free_path(
                &std::path::absolute(&self.recipe.map).unwrap_or_default().with_file_name(""),
                &file_stem(self.title()),
                "fspack",
            ),
        };
        self.asking = Some(
            Prompt::for_file("Save the pack here, with its recipe beside it", "Save", &path, "fspack")
                .careful(),
        );
    }

    fn follow_saving(&mut self, ui: &Context) {
        let recipe_of = |pack: &Path| pack.with_extension("recipe.ron");
        if let Some(task) = self.saving.take() {
            match task.finished() {
                None => self.saving = (!task.show(ui, "Saving")).then_some(task),
                Some(Err(error)) => {
                    self.asking.iter_mut().for_each(|prompt| prompt.trouble = Some(error.to_string()))
                }
                Some(Ok(notes)) => {
                    (self.asking, self.recipe.file) = (None, Some(recipe_of(&task.path)));
                    self.request = Some(Request::Saved(task.path.clone(), notes));
                }
            }
            return ui.request_repaint_after(std::time::Duration::from_millis(150));
        }
        match self.asking.as_mut().map_or(Answer::Waiting, |prompt| prompt.show(ui)) {
            Answer::Waiting => {}
            Answer::Cancelled => self.asking = None,
            Answer::Given(path) => {
                let (Recipe { map, options, .. }, path) = (self.recipe.clone(), PathBuf::from(path));
                self.saving = Some(Task::start(ui, path.clone(), move |progress| -> Result<_, Error> {
                    let (notes, _) = opening::chunk(&map, &path, &options, progress)?;
                    write_recipe(&recipe_of(&path), &map, &options)?;
                    let saved = format!(
                        "Saved {}. To cut the map again, open {} or give it to `farscroll chunk`.",
                        path.display(),
                        recipe_of(&path).file_name().unwrap_or_default().display()
                    );
                    Ok(notes.iter().map(|note| crate::panels::sentence(note)).chain([saved]).collect())
                }));
            }
        }
    }

    pub(crate) fn update(&mut self, map: &Response, camera: &Camera) -> Option<Request> {
        if let Some(read) = self.reading.as_ref().and_then(Task::finished) {
            (self.trouble, self.reading) = (read.as_ref().err().map(Error::to_string), None);
            self.draft = read.ok();
            if !self.recipe.is_chosen && self.draft.as_ref().is_some_and(Draft::has_walls) {
                self.recipe.options.cutting = Cutting::ROOMS;
            }
            let idle = self.cut().len();
            self.trouble = self
                .trouble
                .take()
                .or((idle > 0).then(|| format!("Edits that no longer change anything: {idle}.")));
        }
        if self.is_shown {
            self.show_panel(&map.ctx);
            self.follow_pointer(map, camera);
        }
        self.follow_saving(&map.ctx);
        self.request.take()
    }

    /// Returns whether all of the cuts in view are drawn.
    pub(crate) fn draw(&self, camera: &Camera, scale: f32, picture: &mut Picture) -> bool {
        if let Some(alignment) = self.alignment.filter(|_| self.tool == Tool::Grid) {
            let now = self.drag.map_or(alignment, |(drag, stretches)| alignment.dragged(drag, stretches));
            now.draw(camera, self.pack.map().layer().bounds(), scale, picture);
            return true;
        }
        let is_whole = marks::draw(&self.chunks, &self.chosen, camera, scale, picture);
        if let Some((drag, is_free)) = self.drag.filter(|_| self.tool == Tool::Split) {
            marks::line(snapped(drag, is_free), camera, scale, picture);
        }
        is_whole
    }
}

/// To a thousandth of a square, so that a recipe reads well.
fn short(point: DVec2) -> DVec2 {
    (point * 1e3).round() / 1e3
}

fn snapped(line: Segment, is_free: bool) -> Segment {
    if is_free { line } else { line.map(DVec2::round) }
}
