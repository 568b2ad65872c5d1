//! A headless Chromium, and the hands to use it, through its DevTools protocol.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use image::RgbImage;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use crate::servers::Running;
use crate::support::*;

pub const SCREEN: [u32; 2] = [1000, 700];

pub struct Browser {
    socket: WebSocket<TcpStream>,
    session: Option<Value>,
    calls: u64,
    /// What the page has complained of, and the URLs that it has asked for.
    pub errors: Vec<String>,
    pub requests: Vec<String>,
    process: Running,
    _profile: Desk,
}

const TOUCH: &str = "Input.dispatchTouchEvent";

fn touching(kind: &str, fingers: &[[f64; 2]]) -> Value {
    let points: Value =
        fingers.iter().zip(0..).map(|([x, y], id)| json!({ "x": x, "y": y, "id": id })).collect();
    json!({ "type": format!("touch{kind}"), "touchPoints": points })
}

impl Browser {
    pub fn start(flags: &str) -> Self {
        const PLAIN: &str = "--headless --remote-debugging-port=0 --no-first-run --disable-quic --disable-background-networking \
            --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server --use-angle=swiftshader --enable-unsafe-swiftshader";
        let (profile, mut command) = (Desk::new(), Command::new("chromium"));
        command.args(PLAIN.split_whitespace().chain(flags.split_whitespace()));
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1");
        command.arg(format!("--user-data-dir={}", profile.path("").display()));
        // As root it does not start in its sandbox.
        if std::os::unix::fs::MetadataExt::uid(&profile.path("").metadata().unwrap()) == 0 {
            command.arg("--no-sandbox");
        }
        let mut process = Running(
            command.stderr(Stdio::piped()).spawn().expect("Chromium is needed; scripts/test installs it"),
        );
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url =
            log.find_map(|line| line.strip_prefix("DevTools listening on ").map(str::to_owned)).unwrap();
        std::thread::spawn(move || log.count());
        let stream = TcpStream::connect(url.split('/').nth(2).unwrap()).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let socket = tungstenite::client(url, stream).unwrap().0;
        let mut browser = Self {
            socket,
            session: None,
            calls: 0,
            errors: Vec::new(),
            requests: Vec::new(),
            process,
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].clone();
        browser.session = Some(
            browser.call("Target.attachToTarget", json!({ "targetId": tab, "flatten": true }))["sessionId"]
                .clone(),
        );
        ["Runtime.enable", "Log.enable", "Network.enable"]
            .into_iter()
            .for_each(|domain| _ = browser.call(domain, json!({})));
        let [width, height] = SCREEN;
        browser.call(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| call["sessionId"] = session.clone());
        self.socket.send(Message::text(call.to_string())).unwrap();
    }

    /// `Null` if it fails, as some calls do while a page loads.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        loop {
            let heard: Value = serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap();
            let of = &heard["params"];
            match heard["method"].as_str() {
                None if heard["id"] == self.calls => return heard["result"].clone(),
                Some("Network.requestWillBeSent") => {
                    self.requests.push(of["request"]["url"].as_str().unwrap().to_owned())
                }
                Some("Runtime.exceptionThrown") => self.errors.push(of.to_string()),
                Some("Runtime.consoleAPICalled") if of["type"] == "error" => {
                    self.errors.push(of["args"].to_string())
                }
                Some("Log.entryAdded")
                    if of["entry"]["level"] == "error"
                        || of["entry"]["text"].to_string().contains("INVALID_") =>
                {
                    self.errors.push(of["entry"]["text"].to_string())
                }
                _ => {}
            }
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        self.call(
            "Runtime.evaluate",
            json!({ "expression": script, "returnByValue": true, "awaitPromise": true }),
        )["result"]["value"]
            .clone()
    }

    pub fn status(&mut self) -> String {
        self.evaluate("document.getElementById('status').textContent").as_str().unwrap_or_default().to_owned()
    }

    /// Waits until the page has drawn all that it will.
    pub fn settle(&mut self) {
        let script = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(!window.isOld && document.body.ariaBusy))))";
        eventually("the page to settle", || {
            assert!(!self.errors.iter().any(|error| error.contains("panicked")), "{:?}", self.errors);
            (self.evaluate(script) == "false").then_some(())
        });
    }

    pub fn open(&mut self, url: &str) {
        self.evaluate("window.isOld = true");
        self.call("Page.navigate", json!({ "url": url }));
        self.settle();
    }

    pub fn reload(&mut self) {
        self.evaluate("window.isOld = true");
        self.call("Page.reload", json!({}));
        self.settle();
    }

    pub fn picture(&mut self) -> RgbImage {
        self.settle();
        let png = base64_simd::STANDARD
            .decode_to_vec(self.call("Page.captureScreenshot", json!({}))["data"].as_str().unwrap())
            .unwrap();
        image::load_from_memory(&png).unwrap().into_rgb8()
    }

    /// A letter is typed, too.
    pub fn key(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
        self.settle();
    }

    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y], buttons) in [
            ("mouseMoved", from, 0),
            ("mousePressed", from, 1),
            ("mouseMoved", to, 1),
            ("mouseReleased", to, 0),
        ] {
            let button = if kind == "mouseMoved" && buttons == 0 { "none" } else { "left" };
            self.call("Input.dispatchMouseEvent", json!({ "type": kind, "x": x, "y": y, "button": button, "buttons": buttons, "clickCount": 1 }));
        }
        self.settle();
    }

    /// `kind` is "Start", "Move" or "End".
    pub fn touch(&mut self, kind: &str, fingers: &[[f64; 2]]) {
        self.call(TOUCH, touching(kind, fingers));
        self.settle();
    }

    /// The fingers rest before they lift, so that nothing is flung.
    pub fn swipe(&mut self, from: &[[f64; 2]], to: &[[f64; 2]]) {
        match from {
            // On a slow machine, waiting for a frame would make it a long press.
            [_] => self.send(TOUCH, touching("Start", from)),
            _ => self.touch("Start", from),
        }
        self.touch("Move", to);
        std::thread::sleep(Duration::from_millis(400));
        self.touch("End", &[]);
    }
}

impl Drop for Browser {
    /// Killing it would leave its other processes writing to its profile.
    fn drop(&mut self) {
        if self.socket.send(Message::text(json!({ "id": 0, "method": "Browser.close" }).to_string())).is_ok()
        {
            _ = self.process.0.wait();
        }
    }
}
