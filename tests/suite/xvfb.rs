//! A private X display with a window manager, and the hands to use it.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use image::RgbImage;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    self, ClientMessageEvent, ConnectionExt, EventMask, PropMode, SelectionNotifyEvent,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::support::eventually;

/// A program that is ended when the test is.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Display {
    pub name: String,
    x: RustConnection,
    _programs: [Running; 2],
}

impl Display {
    pub fn start(size: &str) -> Self {
        const NEEDED: &str = "Xvfb and openbox are needed; scripts/test installs them";
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", &format!("{size}x24")]);
        let mut server = Running(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(NEEDED));
        let name =
            format!(":{}", BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let manager = Running(
            Command::new("openbox")
                .env("DISPLAY", &name)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .expect(NEEDED),
        );
        let display = Self { x: x11rb::connect(Some(&name)).unwrap().0, name, _programs: [manager, server] };
        eventually("the window manager", || display.try_xdotool("get_num_desktops"));
        display
    }

    pub fn try_xdotool(&self, args: &str) -> Option<String> {
        let output = Command::new("xdotool")
            .args(args.split_whitespace())
            .env("DISPLAY", &self.name)
            .output()
            .unwrap();
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub fn xdotool(&self, args: &str) {
        self.try_xdotool(args).unwrap_or_else(|| panic!("xdotool {args} failed"));
    }

    /// Waits for a window whose title starts with `title`.
    pub fn window(&self, title: &str) -> u32 {
        eventually(title, || {
            self.try_xdotool(&format!("search --onlyvisible --name ^{title}.-.Farscroll"))?.parse().ok()
        })
    }

    /// `None` while the window is hidden or changing size.
    fn screenshot(&self, window: u32) -> Option<RgbImage> {
        let size = self.x.get_geometry(window).ok()?.reply().ok()?;
        let image = self
            .x
            .get_image(xproto::ImageFormat::Z_PIXMAP, window, 0, 0, size.width, size.height, u32::MAX)
            .ok()?
            .reply()
            .ok()?;
        RgbImage::from_raw(
            size.width.into(),
            size.height.into(),
            image.data.chunks(4).flat_map(|p| [p[2], p[1], p[0]]).collect(),
        )
    }

    /// A screenshot that stays the same for a moment, and so is not of a frame half presented.
    pub fn steady_screenshot(&self, window: u32) -> Option<RgbImage> {
        let first = self.screenshot(window)?;
        std::thread::sleep(std::time::Duration::from_millis(250));
        self.screenshot(window).filter(|second| *second == first)
    }

    /// Acts as a file manager from which `file` is dragged onto `window`.
    pub fn drop_file(&self, window: u32, file: &Path) {
        let x = &self.x;
        let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
        let (source, uris) = (x.generate_id().unwrap(), atom("text/uri-list"));
        let root = x.setup().roots[0].root;
        x.create_window(
            0,
            source,
            root,
            0,
            0,
            1,
            1,
            0,
            xproto::WindowClass::INPUT_ONLY,
            0,
            &Default::default(),
        )
        .unwrap();
        x.set_selection_owner(source, atom("XdndSelection"), x11rb::CURRENT_TIME).unwrap();
        let send = |kind: &str, data: [u32; 5]| {
            x.send_event(
                false,
                window,
                EventMask::NO_EVENT,
                ClientMessageEvent::new(32, window, atom(kind), data),
            )
            .unwrap();
            x.flush().unwrap();
        };
        send("XdndEnter", [source, 5 << 24, uris, 0, 0]);
        send("XdndPosition", [source, 0, 200 << 16 | 200, x11rb::CURRENT_TIME, atom("XdndActionCopy")]);
        let asked = eventually("the window to ask for the file", || match x.poll_for_event().unwrap()? {
            Event::SelectionRequest(asked) => Some(asked),
            _ => None,
        });
        let uri = format!("file://{}\r\n", file.display()).replace(' ', "%20");
        x.change_property8(PropMode::REPLACE, asked.requestor, asked.property, uris, uri.as_bytes()).unwrap();
        let xproto::SelectionRequestEvent { time, requestor, selection, target, property, .. } = asked;
        let answer = SelectionNotifyEvent {
            response_type: xproto::SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property,
        };
        x.send_event(false, requestor, EventMask::NO_EVENT, answer).unwrap();
        send("XdndDrop", [source, 0, x11rb::CURRENT_TIME, 0, 0]);
    }
}
