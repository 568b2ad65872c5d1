//! A game in the window. The pointer, the keys and the panels only form commands, and each of those
//! shows in the console.

mod banner;
mod browser;
mod carry;
mod commands;
mod console;
mod editor;
mod finger;
mod gesture;
mod keys;
mod library;
mod outcome;
mod panels;
mod pointer;
mod thumbnails;
mod tools;
mod tracks;

use std::time::Duration;

use farscroll_table::{Audience, MapId, OverlayId, Person, Table, TokenId, quoted};
use farscroll_world::Rect;
use glam::{DVec2, UVec2};
use rustc_hash::FxHashMap;

use crate::dialog::Prompt;
use crate::picker::Picker;
use crate::scene::{Asked, Hand, Live, Sketch, Whereabouts};
use crate::showing::{Showing, frame_seconds};
use crate::tv::Tv;
use crate::{Framing, controls};
use banner::Banner;
use browser::Browser;
use carry::Carried;
use console::Console;
use editor::Editor;
use finger::Finger;
use gesture::Gesture;
use library::Library;
use panels::{Chat, Draft, Hosting, Panel};
use thumbnails::Thumbnails;
use tools::{Brush, Tool};

const TOAST_SECONDS: f64 = 4.0;
/// After this long with no command, the game's file is made whole.
const QUIET_SECONDS: f64 = 2.0;

/// Makes a command from the answer to a question.
type Finish = Box<dyn Fn(&str) -> String>;

/// What the inspector is on, when it is not tokens.
#[derive(Clone, Copy, PartialEq)]
enum Chosen {
    Overlay(OverlayId),
    Door(DVec2),
    Light(DVec2),
    /// The one under a point.
    Chunk(DVec2),
}

struct Toast {
    text: String,
    is_error: bool,
    until: f64,
}

pub(crate) struct Play {
    pub(crate) live: Live,
    pub(crate) tv: Option<Tv>,
    /// Whose eyes the GM looks through. As a player, the mouse has only that player's rights.
    audience: Audience,
    selection: Vec<TokenId>,
    chosen: Option<Chosen>,
    tool: Tool,
    brush: Brush,
    gesture: Option<Gesture>,
    finger: Option<Finger>,
    pub(crate) sketch: Option<Sketch>,
    follows: bool,
    /// Where the camera is to go, once its map is showing.
    look_at: Option<DVec2>,
    /// The view that each map was left at.
    views: FxHashMap<MapId, Framing>,
    /// The ground that was on the screen when the editor took it.
    left_view: Option<Rect>,
    editor: Editor,
    /// Why there is no map to show.
    trouble: Option<String>,
    panel: Option<Panel>,
    filter: String,
    browser: Option<Browser>,
    library: Library,
    thumbnails: Thumbnails,
    carried: Option<Carried>,
    draft: Option<Draft>,
    shows_survival: bool,
    shows_turns: bool,
    /// The round, and the token on top if it was this person's, in the last frame.
    last_turn: (u32, Option<String>),
    paths: Asked,
    banner: Banner,
    /// Whether the GM has changed anything, as opposed to a player walking about.
    is_edited: bool,
    console: Console,
    chat: Chat,
    hosting: Hosting,
    /// The commands that have yet to be answered, by number.
    awaited: FxHashMap<i64, commands::Awaited>,
    /// The token that whoever sits here last used.
    used: Option<TokenId>,
    prompt: Option<(Prompt, Finish)>,
    picker: Option<(Picker, Finish)>,
    toast: Option<Toast>,
    settle_at: Option<f64>,
    ui: egui::Context,
    /// For the app to take.
    pub(crate) notices: Vec<(String, bool)>,
    pub(crate) wants_a_map: bool,
}

impl Play {
    pub(crate) fn new(ui: &egui::Context, mut known: Whereabouts, framing: Framing) -> Self {
        let (game, audience, is_joined) =
            (known.game(), Audience::from(known.person()), known.guest().is_some());
        let (last, here) = (game.token_of(audience), game.map_of(audience));
        let away = last
            .map(|id| &game.tokens[&id])
            .filter(|token| Some(token.map) != here)
            .map(|token| quoted(&token.name));
        // If this fails, the game opens where the GM last was.
        known.table_mut().zip(away).map(|(table, name)| table.run(Person::Gm, &format!("token use {name}")));
        let (here, missing) = (known.game().map_of(audience), known.table_mut().map(Table::missing_packs));
        let elsewhere = missing.into_iter().flatten().filter(|(map, _)| Some(*map) != here);
        Self {
            notices: elsewhere.map(|(_, problem)| (problem, true)).collect(),
            chat: Chat::new(is_joined),
            hosting: Hosting::of(known.game()),
            awaited: FxHashMap::default(),
            used: last,
            live: Live::new(known),
            tv: None,
            audience,
            selection: last.into_iter().collect(),
            chosen: None,
            tool: Tool::Select,
            brush: Brush::default(),
            gesture: None,
            finger: None,
            sketch: None,
            follows: is_joined && audience != Audience::Gm,
            look_at: None,
            views: here.map(|map| (map, framing)).into_iter().collect(),
            left_view: None,
            editor: Editor::default(),
            trouble: None,
            panel: None,
            filter: String::new(),
            browser: None,
            library: Library::default(),
            thumbnails: Thumbnails::new(ui),
            carried: None,
            draft: None,
            shows_survival: false,
            shows_turns: false,
            last_turn: (0, None),
            paths: Asked { all: framing.overlays.paths, ..Asked::default() },
            banner: Banner::default(),
            is_edited: false,
            console: Console::default(),
            prompt: None,
            picker: None,
            toast: None,
            settle_at: None,
            ui: ui.clone(),
            wants_a_map: false,
        }
    }

    fn game(&self) -> &farscroll_table::Game {
        self.live.known.game()
    }

    /// Whose rights the mouse has.
    fn who(&self) -> Person {
        match self.audience {
            Audience::Player(player) => Person::Player(player),
            _ => Person::Gm,
        }
    }

    fn is_gm(&self) -> bool {
        self.who() == Person::Gm
    }

    fn map(&self) -> Option<MapId> {
        self.game().map_of(self.who().into())
    }

    fn now(&self) -> f64 {
        self.ui.input(|input| input.time)
    }

    /// Starts as a player, and says how to walk.
    pub(crate) fn welcome(&mut self, player: &str) {
        self.look_through(self.game().player_named(player).map_or(Audience::Gm, Audience::Player));
        self.follows = true;
        let text =
            "Walk with the arrow keys, or drag the token. Click a door to open it. M shows the GM's view.";
        self.toast =
            Some(Toast { text: text.to_owned(), is_error: false, until: self.now() + 3.0 * TOAST_SECONDS });
    }

    /// Whether it has a file, or holds work of the GM's.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        self.is_edited || self.live.known.table().is_some_and(|table| table.path().is_some())
    }

    /// Carries on in a copy of the game.
    pub(crate) fn go_on_in(&mut self, table: Table) {
        self.say(
            format!("It now saves itself in {}", table.path().unwrap_or(table.folder()).display()),
            false,
        );
        self.live
            .known
            .here()
            .into_iter()
            .zip([table])
            .for_each(|(here, table)| here.hall_mut().replace(table));
        self.draft = None;
    }

    fn say(&mut self, text: String, is_error: bool) {
        self.toast =
            Some(Toast { text: crate::panels::sentence(&text), is_error, until: self.now() + TOAST_SECONDS });
    }

    fn select(&mut self, tokens: Vec<TokenId>) {
        (self.selection, self.chosen) = (tokens, None);
    }

    /// Switches to a token, on whatever map.
    fn go_to(&mut self, id: TokenId) {
        self.go_with(id, vec![id]);
    }

    /// The same, with others selected too.
    fn go_with(&mut self, id: TokenId, selection: Vec<TokenId>) {
        // Ids do not outlive a connection, and the answer may come on the next.
        let name = |id: TokenId| self.game().tokens.get(&id).map(|token| token.name.clone());
        let (lead, selection): (_, Vec<String>) =
            (name(id), selection.into_iter().filter_map(name).collect());
        self.command_then(&format!("token use {}", self.names(&[id])), move |play, _| {
            play.select(selection.iter().filter_map(|name| play.game().token_named(name)).collect());
            play.look_at = lead.and_then(|name| play.live.destination(play.game().token_named(&name)?));
        });
    }

    pub(crate) fn show_labyrinth(&mut self) {
        self.panel = Some(Panel::Labyrinth);
    }

    pub(crate) fn is_talking(&self) -> bool {
        self.chat.is_open || self.console.is_open
    }

    pub(crate) fn shows_chat(&self) -> bool {
        self.chat.is_open
    }

    pub(crate) fn look_through(&mut self, audience: Audience) {
        (self.audience, self.tool, self.gesture, self.chosen) = (audience, Tool::Select, None, None);
        self.panel.take_if(|panel| audience != Audience::Gm && *panel != Panel::Tokens);
        if let Some(id) = self.game().token_of(audience).filter(|_| audience != Audience::Gm) {
            self.select(vec![id]);
            self.go_home();
        }
    }

    /// Adds a pack that is ready, and goes to its map.
    pub(crate) fn add_map(&mut self, pack: &std::path::Path) {
        self.set_editing(false);
        self.look_through(Audience::Gm);
        self.command_then(&format!("pack add {}", quoted(&pack.to_string_lossy())), |play, value| {
            let name = value["map"].as_str().unwrap_or_default();
            play.command(&format!("map use {}", quoted(name)));
            play.say(format!("{name} is added. Players see none of it until you bring them here."), false);
            play.panel = Some(Panel::Maps);
        });
    }

    /// Sends the camera to the token in use. Returns whether there is one here.
    pub(crate) fn go_home(&mut self) -> bool {
        let id = self.selection.first().copied().or(self.game().token_of(self.audience));
        let token =
            id.and_then(|id| self.game().tokens.get(&id)).filter(|token| Some(token.map) == self.map());
        self.look_at = token.map(|token| token.at).filter(|_| !self.is_editing());
        self.look_at.is_some()
    }

    /// What of the pointer and the keys is left for the camera.
    pub(crate) fn grab(&self) -> controls::Grab {
        controls::Grab {
            left_button: false,
            other_buttons: self.gesture.is_none() && self.carried.is_none(),
            arrows: self.selection.is_empty(),
        }
    }

    /// The live game, and what the hand adds to its picture.
    pub(crate) fn parts(&mut self) -> (&mut Live, Hand<'_>) {
        let hand = Hand {
            tokens: &self.selection,
            overlay: if let Some(Chosen::Overlay(id)) = self.chosen { Some(id) } else { None },
            sketch: self.sketch.as_ref(),
            shows_fog: matches!(self.tool, Tool::Reveal | Tool::Hide),
            shows_lights: matches!(self.tool, Tool::Light | Tool::Erase)
                || matches!(self.chosen, Some(Chosen::Light(_))),
            paths: self.paths.clone(),
            shows_pins: self.tool == Tool::Tile || self.panel == Some(Panel::Labyrinth),
        };
        (&mut self.live, hand)
    }

    /// Whether the map's workings may be shown, which they are only to the GM.
    pub(crate) fn sees_all(&self) -> bool {
        self.audience == Audience::Gm
    }

    pub(crate) fn shows_walls(&self) -> bool {
        matches!(self.tool, Tool::Wall | Tool::Door | Tool::Erase)
    }

    /// The device that held the panels' pictures is gone.
    pub(crate) fn forget_pictures(&mut self) {
        self.thumbnails = Thumbnails::new(&self.ui);
        self.editor.forget_pictures();
    }

    /// Takes one frame's input. `map` is the part of the window that no panel covers.
    pub(crate) fn update(&mut self, map: &egui::Response, showing: &mut Option<Showing>, screen: UVec2) {
        let walker = self.selection.first().copied().filter(|&id| self.live.on_its_way(id).is_some());
        if self.live.advance(frame_seconds(&self.ui)) {
            self.ui.request_repaint();
            self.tv.iter().for_each(Tv::wake);
        }
        self.follow_the_game(showing, screen);
        if self.is_editing() {
            self.edit(map, showing, screen)
        } else {
            self.play(map, showing, screen, walker)
        }
        self.banner.show(&self.ui);
        self.keep_time();
    }

    /// `walker` is the selected token, if it was on its way.
    fn play(
        &mut self,
        map: &egui::Response,
        showing: &mut Option<Showing>,
        screen: UVec2,
        walker: Option<TokenId>,
    ) {
        let was_typing = crate::panels::is_typing(&self.ui) || self.prompt.is_some();
        self.follow_dialogs();
        self.follow_turns();
        panels::show(self, showing.as_ref());
        self.follow_the_game(showing, screen);
        if !was_typing {
            keys::press(self, showing.as_ref());
        }
        if let Some(showing) = showing.as_ref().filter(|_| self.prompt.is_none()) {
            gesture::follow_pointer(self, showing, map);
        }
        self.follow_the_game(showing, screen);
        if let Some(showing) = showing.as_mut().filter(|_| !self.is_editing()) {
            self.look_at.take().into_iter().for_each(|point| showing.rig.head_for(point));
            if let Some(at) =
                walker.filter(|id| self.selection.contains(id)).and_then(|id| self.live.place_of(id))
            {
                showing.rig.keep_in_view(at, if self.follows { 0.0 } else { 0.9 });
            }
            if let Whereabouts::Afar(guest) = &mut self.live.known {
                guest.client.look_at(showing.rig.camera().world_rect());
            }
        }
    }

    /// For the start of each frame: takes in what has happened since the last.
    pub(crate) fn catch_up(&mut self, showing: &mut Option<Showing>, screen: UVec2) {
        self.live.catch_up();
        self.take_heard();
        self.follow_the_game(showing, screen);
    }

    /// Any command may have taken away what is chosen or shown.
    pub(crate) fn follow_the_game(&mut self, showing: &mut Option<Showing>, screen: UVec2) {
        let is_gone =
            matches!(self.audience, Audience::Player(player) if !self.game().players.contains_key(&player));
        if is_gone || self.live.known.guest().is_some() {
            self.audience = self.live.known.person().into();
        }
        let (map, audience, game) = (self.map(), Audience::from(self.who()), self.live.known.game());
        self.selection.retain(|id| {
            game.tokens.get(id).is_some_and(|token| Some(token.map) == map && token.is_open_to(audience))
        });
        self.chosen
            .take_if(|chosen| matches!(chosen, Chosen::Overlay(id) if !game.overlays.contains_key(id)));
        if let Some((lens, camera)) =
            showing.as_ref().and_then(|shown| Some((shown.lens.as_ref()?, shown.rig.camera())))
            && (Some(lens.map) != map || self.is_editing())
        {
            // A joined player comes back to wherever their token now is.
            let centre = (self.live.known.person() == Person::Gm).then_some(camera.centre);
            self.views.insert(lens.map, Framing { centre, zoom: Some(camera.zoom), ..Framing::default() });
            (self.chosen, self.gesture, self.sketch, self.browser) = (None, None, None, None);
            self.left_view = Some(camera.world_rect());
        }
        if self.is_editing() {
            return self.follow_the_tab(showing, screen);
        }
        let Some(map) = map else {
            let text = match self.live.known.guest() {
                Some(_) => "You have joined. The map shows once the GM gives you a token.",
                None => "This player has no token, so they see nothing.",
            };
            (*showing, self.trouble) = (None, Some(text.to_owned()));
            return;
        };
        let framing = self.views.get(&map).copied().unwrap_or_default();
        let shown =
            Showing::point_at(showing, &self.ui, &mut self.live, (map, self.audience), framing, screen);
        self.trouble = shown.err().map(|refusal| refusal.message);
    }

    fn keep_time(&mut self) {
        let now = self.now();
        self.toast.take_if(|toast| toast.until <= now);
        if self.settle_at.take_if(|when| *when <= now).is_some() {
            self.live.known.table().into_iter().for_each(Table::settle);
        }
        for when in self.settle_at.into_iter().chain(self.toast.as_ref().map(|toast| toast.until)) {
            self.ui.request_repaint_after(Duration::from_secs_f64(when - now + 0.05));
        }
    }
}
