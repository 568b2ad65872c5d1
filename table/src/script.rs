//! Commands from a file or a pipe.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Person, Refusal, Reply, Table, language, limits};

/// The most commands that share one wait for the disk, and about the longest that they may take.
const MOST_AT_ONCE: usize = 4096;
const LONGEST_BATCH: Duration = Duration::from_millis(100);
const QUIET: Duration = Duration::from_secs(1);

/// What a script's lines are given to.
pub trait Runner {
    /// As [`Table::run_all`].
    fn run_lines(&mut self, lines: &[&str], keep_going: bool) -> Vec<Reply>;

    /// For when no line has come for a while.
    fn rest(&mut self) {}
}

/// It runs them as the GM.
impl Runner for Table {
    fn run_lines(&mut self, lines: &[&str], keep_going: bool) -> Vec<Reply> {
        self.run_all(Person::Gm, lines, keep_going)
    }

    fn rest(&mut self) {
        self.settle();
    }
}

/// A command that was refused.
pub struct Failure<'a> {
    /// From 1.
    pub line_number: usize,
    pub line: &'a str,
    pub message: &'a str,
    /// In bytes.
    pub span: Option<Range<usize>>,
}

/// Reads text as people save it: with any line ending, and as UTF-8, or UTF-16 with its mark. A line
/// past the limit is cut there.
pub(crate) fn lines(input: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut input =
        BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
    let mut after_return = false;
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        loop {
            let bytes = match input.fill_buf() {
                Ok([]) => return (!line.is_empty()).then_some(Ok(line)),
                Ok(bytes) => bytes,
                Err(cause) => return Some(Err(cause)),
            };
            let start = usize::from(std::mem::take(&mut after_return) && bytes[0] == b'\n');
            let end = bytes[start..].iter().position(|byte| b"\r\n".contains(byte)).map(|end| start + end);
            line.extend(&bytes[start..end.unwrap_or(bytes.len())]);
            line.truncate(limits::LINE_BYTES + 1);
            after_return = end.is_some_and(|end| bytes[end] == b'\r');
            let taken = end.map_or(bytes.len(), |end| end + 1);
            input.consume(taken);
            if end.is_some() {
                return Some(Ok(line));
            }
        }
    })
}

/// Runs each line, and writes its reply as a line of JSON once it is saved. Lines that are
/// already waiting are saved together. Returns whether all were carried out.
pub fn run_script(
    runner: &mut dyn Runner,
    input: impl Read + Send + 'static,
    mut output: impl Write,
    keep_going: bool,
    mut report: impl FnMut(Failure),
) -> io::Result<bool> {
    let (send, waiting) = mpsc::sync_channel(MOST_AT_ONCE);
    std::thread::spawn(move || {
        let is_command = |line: &Vec<u8>| !language::is_blank(&String::from_utf8_lossy(line));
        let mut commands = (1..).zip(lines(input)).filter(|(_, line)| line.as_ref().map_or(true, is_command));
        commands.try_for_each(|(number, line)| send.send(line.map(|line| (number, String::from_utf8(line)))))
    });
    let (mut is_clean, mut at_once) = (true, 16);
    loop {
        let first = match waiting.recv_timeout(QUIET) {
            Err(RecvTimeoutError::Timeout) => {
                runner.rest();
                waiting.recv().ok()
            }
            other => other.ok(),
        };
        let Some(first) = first else { return Ok(is_clean) };
        let batch =
            [first].into_iter().chain(waiting.try_iter()).take(at_once).collect::<io::Result<Vec<_>>>()?;
        let started = Instant::now();
        for run in batch.chunk_by(|a, b| a.1.is_ok() && b.1.is_ok()) {
            let lines: Vec<&str> = run.iter().map(|(_, line)| line.as_deref().unwrap_or_default()).collect();
            let replies: Vec<Reply> = match run[0].1 {
                Ok(_) => runner.run_lines(&lines, keep_going),
                Err(_) => vec![Refusal::new("this line is not UTF-8 text; save the script as UTF-8").into()],
            };
            for ((reply, line), &(line_number, _)) in replies.iter().zip(lines).zip(run) {
                serde_json::to_writer(&mut output, reply)?;
                output.write_all(b"\n")?;
                if let Err(Refusal { message, span, .. }) = &reply.outcome {
                    output.flush()?;
                    report(Failure { line_number, line, message, span: span.clone() });
                    is_clean = false;
                }
            }
            output.flush()?;
            if !is_clean && !keep_going {
                return Ok(false);
            }
        }
        at_once =
            if started.elapsed() > LONGEST_BATCH { at_once / 2 } else { at_once * 2 }.clamp(1, MOST_AT_ONCE);
    }
}
