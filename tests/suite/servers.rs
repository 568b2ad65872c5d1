//! Real servers on loopback, which stop when a test ends.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use farscroll_link::Guest;
use farscroll_table::Runner;
use serde_json::Value;

use crate::support::*;

/// It is killed outright.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// `farscroll host game.fsgame`.
pub struct Served {
    _process: Running,
    pub said: Value,
}

impl Served {
    pub fn new(desk: &Desk) -> Self {
        Self::with(desk, "--listen 127.0.0.1:0")
    }

    pub fn with(desk: &Desk, options: &str) -> Self {
        let mut command = desk.farscroll(&format!("host game.fsgame --json {options}"));
        let (mut process, mut line) =
            (Running(command.stdout(Stdio::piped()).spawn().unwrap()), String::new());
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        Self { _process: process, said: serde_json::from_str(&line).unwrap() }
    }

    pub fn address(&self) -> &str {
        self.said["listening"].as_str().unwrap()
    }

    pub fn invite(&self, name: &str) -> &str {
        if name == "gm" { &self.said["gm"] } else { &self.said["players"][name] }.as_str().unwrap()
    }

    pub fn join(&self, desk: &Desk, name: &str) -> Guest {
        Guest::join(&self.invite(name).parse().unwrap(), desk.path("tiles"), || {}).unwrap()
    }
}

/// The last line's value.
#[track_caller]
pub fn give(guest: &mut Guest, script: &str) -> Value {
    let mut replies = guest.run_lines(&script.lines().collect::<Vec<_>>(), false);
    replies.pop().unwrap().outcome.unwrap_or_else(|refusal| panic!("{script}: {refusal}"))
}

pub fn fed(command: &mut Command, input: &str) -> Output {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

/// The message of a command that must fail.
#[track_caller]
pub fn failure(command: &mut Command) -> String {
    let output = fed(command, "");
    assert_eq!(output.status.code(), Some(1), "{command:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// Every message that Python's `websockets` gets when it gives some lines.
pub fn stock_client(invite: &str, lines: &str) -> Vec<Value> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stock_client.py");
    let output = fed(Command::new("/usr/bin/python3").args([script, invite]), lines);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A host whose public URL is `/play/` at nginx, set up as the manual has it. Requests are logged in `seen.log`.
pub fn proxied(desk: &Desk, port: u16) -> (Served, Running) {
    let served =
        Served::with(desk, &format!("--listen 127.0.0.1:0 --public-url https://localhost:{port}/play/"));
    let upgrade = "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;";
    let location = format!(
        "access_log seen.log; location /play/ {{ proxy_pass http://{}; {upgrade} }}",
        served.address()
    );
    (served, nginx(desk, port, true, &location))
}

/// nginx with one server on a port, and in its TLS a certificate for localhost that `authority.pem` signed.
pub fn nginx(desk: &Desk, port: u16, is_tls: bool, server: &str) -> Running {
    let openssl = |args: &str| {
        let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
        let made = Command::new("openssl")
            .args(format!("{new} {args}").split(' '))
            .current_dir(desk.path(""))
            .output();
        assert!(made.unwrap().status.success());
    };
    openssl("-subj /CN=authority -keyout authority.key -out authority.pem");
    openssl(
        "-subj /CN=localhost -CA authority.pem -CAkey authority.key -keyout own.key -out own.pem -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    );
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path nginx-temp;"))
        .concat();
    let settings = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}} http {{ {temporary} log_format sizes $body_bytes_sent;
        access_log access.log sizes; server {{ listen 127.0.0.1:{port} {}; ssl_certificate own.pem; ssl_certificate_key own.key; {server} }} }}",
        if is_tls { "ssl" } else { "" }
    );
    let mut command = Command::new("nginx");
    command.arg("-p").arg(desk.path("")).args(["-e", "stderr", "-c"]).arg(desk.write("nginx.conf", settings));
    let running = Running(command.spawn().unwrap());
    eventually("nginx", || {
        TcpStream::connect_timeout(&([127, 0, 0, 1], port).into(), Duration::from_secs(1)).ok()
    });
    running
}
