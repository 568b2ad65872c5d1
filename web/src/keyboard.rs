//! Keys, typing and the clipboard, as egui's events.
//!
//! While egui wants text, a hidden field has the focus. That raises a tablet's keyboard, and takes what keys do not
//! tell of: accents, other scripts and autocorrection.

use std::cell::{Cell, RefCell};

use egui::{Event, Key, Modifiers, OutputCommand, PlatformOutput};
use web_sys::{ClipboardEvent, FocusEvent, HtmlInputElement, InputEvent, KeyboardEvent};

use crate::{dom, inbox};

thread_local! {
    static IS_TYPING: Cell<bool> = const { Cell::new(false) };
    /// What egui has been told of the hidden field's text.
    static TOLD: RefCell<String> = RefCell::default();
}

fn field() -> HtmlInputElement {
    dom::part("typing")
}

fn clear_field() {
    field().set_value("");
    TOLD.take();
}

pub(crate) fn listen() {
    let window = dom::window();
    dom::on(&window, &["keydown", "keyup"], |event: KeyboardEvent| press(&event));
    dom::on(&field(), &["input"], |_: InputEvent| retype());
    dom::on(&window, &["paste"], |event: ClipboardEvent| {
        event.prevent_default();
        let text = event.clipboard_data().and_then(|data| data.get_data("text").ok());
        text.map(Event::Paste).into_iter().for_each(inbox::push);
    });
    dom::on(&window, &["focus", "blur"], |event: FocusEvent| {
        inbox::modifiers([false; 4]);
        inbox::push(Event::WindowFocused(event.type_() == "focus"));
    });
}

/// Safari raises its keyboard only from within a tap.
pub(crate) fn raise() {
    IS_TYPING.get().then(|| field().focus());
}

/// Does what a frame asked of the keyboard and the clipboard.
pub(crate) fn follow(output: &PlatformOutput) {
    if let Some(ime) = &output.ime {
        // An input method shows its choices by the field.
        let at = ime.cursor_rect.left_top() * inbox::shrinking();
        [("left", at.x), ("top", at.y)]
            .into_iter()
            .for_each(|(side, at)| dom::set_style(&field(), side, &format!("{at}px")));
    }
    if IS_TYPING.replace(output.ime.is_some()) != output.ime.is_some() {
        clear_field();
        _ = if output.ime.is_some() { field().focus() } else { field().blur() };
    }
    for command in &output.commands {
        // A page that is not secure has no clipboard.
        if let (OutputCommand::CopyText(text), true) = (command, dom::window().is_secure_context()) {
            _ = dom::window().navigator().clipboard().write_text(text);
        }
    }
}

fn key_event(key: Key, pressed: bool, repeat: bool, modifiers: Modifiers) -> Event {
    Event::Key { key, physical_key: None, pressed, repeat, modifiers }
}

/// Rubs out what has changed in the field, and types what is there now.
fn retype() {
    let (text, told) = (field().value(), TOLD.replace(field().value()));
    let same = text.chars().zip(told.chars()).take_while(|(new, old)| new == old).count();
    let rubbings = told.chars().skip(same).flat_map(|_| [true, false]);
    rubbings.for_each(|pressed| inbox::push(key_event(Key::Backspace, pressed, false, Modifiers::NONE)));
    Some(text.chars().skip(same).collect::<String>())
        .filter(|new| !new.is_empty())
        .map(Event::Text)
        .into_iter()
        .for_each(inbox::push);
}

fn press(event: &KeyboardEvent) {
    /// The code of any key that an input method has taken.
    const TAKEN: u32 = 229;
    let (name, pressed) = (event.key(), event.type_() == "keydown");
    let held = inbox::modifiers([event.alt_key(), event.ctrl_key(), event.shift_key(), event.meta_key()]);
    // Windows gives AltGr as Ctrl and Alt.
    let (is_shortcut, is_typing) = (held.command && !held.alt, IS_TYPING.get());
    // On a layout with other letters, a key goes by its place.
    let key = Key::from_name(&name).or_else(|| Key::from_name(event.code().strip_prefix("Key")?));
    let is_the_browsers = match key {
        _ if event.is_composing() || event.key_code() == TAKEN || name == "Dead" => true,
        Some(Key::F5 | Key::F11) => true,
        Some(Key::Tab) => !is_typing,
        Some(Key::A | Key::C | Key::D | Key::X | Key::Y | Key::Z) if is_shortcut => false,
        Some(Key::Backspace | Key::Delete | Key::ArrowLeft | Key::ArrowRight | Key::Home | Key::End)
            if is_typing =>
        {
            false
        }
        _ => is_shortcut || held.alt && !is_typing,
    };
    let text = (name.chars().count() == 1 && pressed && !is_shortcut).then_some(name);
    if pressed && (is_the_browsers || key.is_none() && text.is_none()) {
        return;
    }
    if pressed {
        event.prevent_default();
        clear_field();
    }
    let event = key.map(|key| match key {
        Key::C if pressed && is_shortcut => Event::Copy,
        Key::X if pressed && is_shortcut => Event::Cut,
        _ => key_event(key, pressed, event.repeat(), held),
    });
    event.into_iter().chain(text.map(Event::Text)).for_each(inbox::push);
}
