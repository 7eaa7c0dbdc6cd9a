//! A client of either server, over the binary's standard input and output.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    Lines,
    Headers,
}

pub struct Client {
    server: Child,
    input: Option<ChildStdin>,
    framing: Framing,
    /// Anything on the server's output that is no message closes this.
    messages: Receiver<Value>,
    /// The server's own requests and notifications so far.
    pub notes: Vec<Value>,
    last_id: u64,
}

impl Client {
    pub fn start(command: &mut Command, framing: Framing) -> Client {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) =
            (server.stdin.take(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut line = String::new();
            while output.read_line(&mut line).unwrap() > 0 {
                let mut body = std::mem::take(&mut line).into_bytes();
                if framing == Framing::Headers {
                    let length = str::from_utf8(body.strip_prefix(b"Content-Length: ").unwrap());
                    body = vec![0; length.unwrap().trim().parse::<usize>().unwrap() + "\r\n".len()];
                    output.read_exact(&mut body).unwrap();
                }
                _ = sender.send(serde_json::from_slice(&body).unwrap());
            }
        });
        Client { server, input, framing, messages, notes: Vec::new(), last_id: 0 }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_ref().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        let framed = match self.framing {
            Framing::Lines => format!("{body}\n"),
            Framing::Headers => format!("Content-Length: {}\r\n\r\n{body}", body.len()),
        };
        self.write(framed.as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        id
    }

    pub fn response(&mut self) -> Value {
        loop {
            let message = self.messages.recv_timeout(Duration::from_secs(60)).expect("an answer");
            assert_eq!(message["jsonrpc"], "2.0");
            match message.get("method") {
                Some(_) => self.notes.push(message),
                None => return message,
            }
        }
    }

    #[track_caller]
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let (id, mut response) = (self.ask(method, params), self.response());
        assert!(response["id"] == id && response.get("error").is_none(), "{response}");
        response["result"].take()
    }

    #[track_caller]
    pub fn error_code(&mut self, method: &str, params: Value) -> i64 {
        let (id, response) = (self.ask(method, params), self.response());
        assert_eq!(response["id"], id);
        response["error"]["code"].as_i64().unwrap_or_else(|| panic!("{response}"))
    }

    /// Checks the errors that JSON-RPC itself has for messages that cannot be read.
    pub fn check_malformed_messages(&mut self) {
        // These get no answer.
        self.send(r#"{"jsonrpc": "2.0", "method": "no/such/notification", "params": 1}"#);
        self.send(r#"{"jsonrpc": "2.0", "id": 99, "result": {}}"#);
        for (message, id, code) in [
            (r#"{"jsonrpc": "2.0", "id": 1, "#, Value::Null, -32700),
            ("[]", Value::Null, -32600),
            (r#"{"jsonrpc": "2.0", "id": "a"}"#, json!("a"), -32600),
            (r#"{"jsonrpc": "2.0", "id": 7, "method": 7}"#, json!(7), -32600),
            (r#"{"jsonrpc": "2.0", "id": {}, "method": "ping"}"#, Value::Null, -32600),
        ] {
            self.send(message);
            let response = self.response();
            assert_eq!(
                (&response["id"], &response["error"]["code"]),
                (&id, &json!(code)),
                "{message}"
            );
        }
    }

    /// Ends the server's input, and gives its exit status.
    pub fn finish(mut self) -> i32 {
        self.input = None;
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

/// A Go file whose indexing outlasts the passing of a few messages many times over.
pub fn slow_to_index(package: &str) -> String {
    let functions = (0..20_000).map(|it| format!("func slow{it}() {{ slow0() }}\n"));
    format!("package {package}\n{}", functions.collect::<String>())
}
