//! One message a line, on standard input and output.

use std::future::{Future, ready};
use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::serve::json_rpc::{MAX_MESSAGE_BYTES, Received};

pub struct Stdio(UnboundedReceiver<ClientJsonRpcMessage>);

impl Stdio {
    pub fn open() -> Stdio {
        let (sender, messages) = mpsc::unbounded_channel();
        std::thread::spawn(move || read_all(&sender));
        Stdio(messages)
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + 'static {
        ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read_all(messages: &UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let received =
            match input.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? as u64 {
                0 => return Ok(()),
                MAX_MESSAGE_BYTES if !line.ends_with(b"\n") => {
                    input.skip_until(b'\n')?;
                    Received::too_long()
                }
                _ if line.trim_ascii().is_empty() => continue,
                _ => Received::parse(&line, |it| matches!(it, JsonRpcMessage::Request(_))),
            };
        match received {
            // This server asks nothing, so a response is a stray one.
            Received::Message(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))
            | Received::Ignored => {}
            Received::Message(message) => _ = messages.send(message),
            Received::Malformed(error) => write(&error)?,
        }
    }
}

fn write(message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    io::stdout().lock().write_all(line.as_bytes())
}
