//! Finds text IR: a whole file, or a module inside a pasted report.

use std::rc::Rc;

use whymiss_ingest::text::phrases::starts_with_any;
use whymiss_ingest::text::{Line, LineReader, Next, Reading};
use whymiss_ingest::{BinaryFormat, FileStart};
use whymiss_jax_key::files::printed::parse_text;
use whymiss_jax_program::{TextModule, is_text_module};
use whymiss_limits as limits;
use whymiss_model::Artefact;

/// From `JAX_DUMP_IR_TO` or `lowered.as_text()`.
pub struct TextIr(pub TextModule);

impl Artefact for TextIr {
    fn description(&self) -> String {
        FORMAT.name.into()
    }
}

/// A dump is read whole, since one constant can make a line of any length.
pub const FORMAT: BinaryFormat = BinaryFormat {
    name: "text IR",
    matches: is_dump,
    read: |bytes, _| Ok(Rc::new(TextIr(parse_text(bytes)?))),
};

fn is_dump(file: &FileStart) -> bool {
    const STARTS: &[&str] = &[
        " ", "%", "#loc", "}", "\"", "module", "func.", "return", "...",
    ];
    let is_code = |line: &str| line.is_empty() || starts_with_any(line, STARTS);
    let head = String::from_utf8_lossy(file.head);
    // A paste that only begins with a module has more to tell. The head's last line may be cut.
    let whole_lines = head.rsplit_once('\n').map_or("", |(lines, _)| lines);
    let is_all_code = || whole_lines.lines().all(is_code);
    is_text_module(&head) && (file.file_name().ends_with(".mlir") || is_all_code())
}

/// A module runs from its first line until its braces close, or until its code block does.
#[derive(Default)]
pub struct TextIrReader {
    text: String,
    /// The text holds more than aliases of locations, which come before and after a module.
    has_code: bool,
    depth: isize,
    size_so_far: usize,
    lines_so_far: usize,
    reading: Reading,
}

impl LineReader for TextIrReader {
    fn triggers(&self) -> &'static [&'static str] {
        &["module @", "func.func"]
    }

    fn read(&mut self, line: &Line) -> Next {
        let text = line.text.trim();
        let opens = starts_with_any(text, &["module @", "func.func "]) && text.ends_with('{');
        let is_alias = text.starts_with("#loc");
        if text.starts_with("```") || self.depth <= 0 && self.has_code && !is_alias {
            self.close();
        }
        if self.depth <= 0 && !opens && !is_alias {
            self.text.clear();
            return Next::Trigger;
        }
        self.size_so_far += line.text.len();
        if let Err(exceeded) = limits::PASTED_IR_SIZE.check(self.size_so_far) {
            self.close();
            let fault = format!("the text IR is {exceeded}; load it as a file of its own");
            self.reading.faults = vec![fault];
            return Next::Trigger;
        }
        self.has_code |= opens;
        self.lines_so_far += 1;
        self.text.extend([line.text, "\n"]);
        self.depth += isize::from(text.ends_with('{')) - isize::from(text.starts_with('}'));
        Next::Line
    }

    fn kept(&self) -> usize {
        self.lines_so_far
    }

    fn finish(mut self: Box<Self>) -> Reading {
        self.close();
        self.reading
    }
}

impl TextIrReader {
    fn close(&mut self) {
        self.depth = 0;
        let text = std::mem::take(&mut self.text);
        if std::mem::take(&mut self.has_code) {
            let module = TextIr(TextModule::parse(&text));
            self.reading.artefacts.push(Rc::new(module));
        }
    }
}
