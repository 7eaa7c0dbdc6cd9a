//! Messages after a `Content-Length` header, on standard input and output.

use std::io::{self, BufRead, Read, Write};

use gen_lsp_types::Notification;
use lsp_server::Message;

use crate::serve::json_rpc::{MAX_MESSAGE_BYTES, Received};

/// The next message that is well formed, or `None` at the end of the input. Those that are not get
/// their errors on the way.
pub fn receive(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    while let Some(received) = read(input)? {
        match received {
            Received::Message(message) => return Ok(Some(message)),
            Received::Malformed(error) => {
                let text = error.to_string();
                let mut output = io::stdout().lock();
                write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
                output.flush()?;
            }
            Received::Ignored => {}
        }
    }
    Ok(None)
}

/// If this fails the client has gone, and the end of the input will say so.
pub fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut io::stdout().lock());
}

pub fn notify<N: Notification>(params: N::Params) {
    send(lsp_server::Notification::new(N::METHOD.into(), params));
}

fn read(input: &mut impl BufRead) -> io::Result<Option<Received<Message>>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // The body of a message that had a bad header runs on into this line.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
    Ok(Some(match length {
        None => Received::unreadable("the message has no valid Content-Length"),
        Some(length) if length > MAX_MESSAGE_BYTES => Received::too_long(),
        Some(length) => {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            Received::parse(&body, |it| matches!(it, Message::Request(_)))
        }
    }))
}
