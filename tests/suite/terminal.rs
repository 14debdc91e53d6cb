//! The explorer on a real pseudo-terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::time::Duration;

use crossbeam_channel::{Receiver, unbounded};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::Folder;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);
const ENDLESS: &str = "exec $BUFFON needle --draws 1e15 --pace full --threads 1";

/// A shell command, in which `$BUFFON` is the program, and what it has shown.
struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    folder: Folder,
}

impl Terminal {
    fn new(folder: Folder, script: &str) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.cwd(folder.path(""));
        let program = env!("CARGO_BIN_EXE_buffon");
        for (name, value) in
            [("BUFFON", program), ("TERM", "xterm-256color"), ("LC_ALL", "C.UTF-8")]
        {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), unbounded());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                sender.send(chunk[..count].to_vec()).ok();
            }
        });
        let (keys, parser) = (pair.master.take_writer().unwrap(), vt100::Parser::default());
        Self { child, master: pair.master, keys, output, parser, folder }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Reads, and gives the receipts that a terminal would, until the screen passes a test.
    #[track_caller]
    fn until(&mut self, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = std::time::Instant::now() + PATIENCE;
        while !holds(self.parser.screen()) {
            let Ok(chunk) = self.output.recv_deadline(deadline) else {
                panic!("still waiting at\n{}", self.parser.screen().contents());
            };
            self.parser.process(&chunk);
            for _ in memchr::memmem::find_iter(&chunk, b"\x1b[5n") {
                self.keys.write_all(b"\x1b[0n").ok();
            }
        }
        self
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        self.until(|screen| screen.contents().contains(text))
    }

    #[track_caller]
    fn is_restored(&mut self) -> &mut Self {
        self.until(|screen| {
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.hide_cursor() || has_mouse)
        })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
        }
    }
}

#[test]
fn every_way_out_restores_the_terminal() {
    use rustix::process::{Pid, Signal, kill_process};
    for way in [Ok("q"), Ok("\x03"), Err(Signal::TERM), Err(Signal::HUP)] {
        let mut terminal = Terminal::new(Folder::new(), ENDLESS);
        let pid = terminal.shows("crosses").child.process_id().unwrap();
        match way {
            Ok(key) => _ = terminal.press(key),
            Err(signal) => kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap(),
        }
        assert!(terminal.is_restored().child.wait().unwrap().success(), "{way:?}");
    }
}

#[test]
fn ctrl_z_gives_the_shell_back_and_fg_repaints() {
    let script = "set -m; $BUFFON needle --stop-after 7; echo stopped; read line; fg";
    let mut terminal = Terminal::new(Folder::new(), script);
    terminal.shows("Needle 7").press("\x1a").is_restored().shows("stopped").press("\n");
    terminal.shows("Needle 7").press(".").shows("Needle 8").press("q").is_restored();
}

#[test]
fn a_tiny_window_says_so_and_keeps_the_run() {
    let mut terminal = Terminal::new(Folder::new(), "exec $BUFFON needle --stop-after 7");
    terminal.shows("Needle 7");
    for (cols, rows, wanted) in [(40, 6, "needs at least"), (120, 40, "Needle 7")] {
        terminal.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        terminal.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        terminal.shows(wanted);
    }
}

#[test]
fn keys_work_while_the_data_come_from_a_pipe() {
    let script = "printf 'piped\\n1\\n5\\n2\\n8\\n3\\n9\\n4\\n7\\n' | $BUFFON diagnose -";
    Terminal::new(Folder::new(), script)
        .shows("Trace of piped")
        .press("?")
        .shows("Keys")
        .press("q")
        .is_restored();
}

#[test]
fn a_lesson_reloads_when_it_is_saved() {
    let lesson = |words| {
        format!(
            "---\nbuffon-lesson: 1\n---\n# T\n## S\n{words}\n```sh\nbuffon needle --seed 1\n```\n"
        )
    };
    let folder = Folder::new().with("l.md", lesson("First words."));
    let mut terminal = Terminal::new(folder, "exec $BUFFON lesson l.md");
    std::fs::write(terminal.shows("crosses").folder.path("l.md"), lesson("Second thoughts."))
        .unwrap();
    terminal.shows("Second thoughts.");
}
