//! What a press on a tab's ground can mean.

use egui::Key;
use farscroll_world::{Kind, Paint};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Paint(Paint),
    Wall,
    Door,
    Light,
    Note,
    Prop,
    Exit,
    Move,
    Retype,
    Remove,
}

/// How paint is laid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    Brush,
    Rectangle,
    Fill,
}

/// Each with its label, its key and its help.
pub(super) const WAYS: [(Way, &str, Key, &str); 3] = [
    (Way::Brush, "Brush", Key::B, "Click or drag.\nCommand: cell paint"),
    (Way::Rectangle, "Rect", Key::R, "Drag from corner to corner.\nCommand: cell rect"),
    (Way::Fill, "Fill", Key::F, "Click a patch of one terrain. Walls stop the fill.\nCommand: cell flood"),
];

/// The keys of those that the game's map has too are the same as there.
pub(super) const PLACING: [(Tool, &str, Key, &str); 9] = [
    (Tool::Wall, "Wall", Key::X, "Drag from end to end. Shift ignores the grid.\nCommand: place wall"),
    (Tool::Door, "Door", Key::Y, "Drag from end to end. It cuts its own gap in a wall.\nCommand: place door"),
    (Tool::Light, "Light", Key::J, "Click to put a light.\nCommand: place light"),
    (Tool::Note, "Note", Key::N, "Click to put a note, which only the GM sees.\nCommand: place note"),
    (Tool::Prop, "Prop", Key::I, "Click to put a prop, free of the squares.\nCommand: place prop"),
    (
        Tool::Exit,
        "Exit",
        Key::U,
        "Click or drag along the edge, where a geomorph joins others.\nCommand: place exit",
    ),
    (Tool::Move, "Move", Key::M, "Drag what was placed, or the end of a wall.\nCommand: place move"),
    (Tool::Retype, "Retype", Key::T, "Click a wall or a door to make it this kind.\nCommand: place retype"),
    (Tool::Remove, "Remove", Key::Z, "Click what was placed to remove it.\nCommand: place remove"),
];

/// The kinds of wall, and then those of door.
pub(super) const BARRIERS: [&str; 8] =
    ["wall", "window", "terrain", "one-way", "curtain", "door", "secret", "locked"];
pub(super) const FIRST_DOOR: usize = 5;

/// One tab's tool, and the settings of each.
#[derive(Clone)]
pub(super) struct Tools {
    pub(super) tool: Option<Tool>,
    pub(super) way: Way,
    /// Of the brush, in squares.
    pub(super) side: i32,
    pub(super) wall: &'static str,
    pub(super) door: &'static str,
    pub(super) retyped: &'static str,
    /// Bright and dim, in squares.
    pub(super) radii: [f64; 2],
    pub(super) colour: Option<[u8; 3]>,
    pub(super) prop: Option<Kind>,
    /// In squares, and in degrees.
    pub(super) prop_size: f64,
    pub(super) prop_turn: f64,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: None,
            way: Way::Brush,
            side: 1,
            wall: "wall",
            door: "door",
            retyped: "window",
            radii: [farscroll_table::Torch::PLAIN.bright, farscroll_table::Torch::PLAIN.dim],
            colour: None,
            prop: Kind::named("table"),
            prop_size: 1.0,
            prop_turn: 0.0,
        }
    }
}

impl Tools {
    /// Takes it up, or puts it down if it is in hand.
    pub(super) fn toggle(&mut self, tool: Tool) {
        self.tool = (self.tool != Some(tool)).then_some(tool);
    }

    pub(super) fn is_erasing(&self) -> bool {
        matches!(self.tool, Some(Tool::Paint(Paint::Erase | Paint::Put(_, Kind::NONE))))
    }

    pub(super) fn is_placing(&self) -> bool {
        !matches!(self.tool, None | Some(Tool::Paint(_)))
    }
}
