//! Tells a client what is wrong with a message that cannot be read.
//!
//! The transports of both protocol crates would stay silent about one, or stop at it. JSON-RPC asks
//! for an error, often with a null id, which their types cannot hold.

use lsp_server::ErrorCode;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Room for the largest source file that is read, with the escapes of JSON.
pub const MAX_MESSAGE_BYTES: u64 = 64 << 20;

pub enum Received<Message> {
    Message(Message),
    /// With the error to send back.
    Malformed(Value),
    /// A malformed notification or response, to which the protocol allows no answer.
    Ignored,
}

impl<Message: DeserializeOwned> Received<Message> {
    pub fn parse(bytes: &[u8], is_request: fn(&Message) -> bool) -> Self {
        let value: Value = match serde_json::from_slice(bytes) {
            Ok(value) => value,
            Err(error) => return Self::unreadable(&format!("the message is not JSON: {error}")),
        };
        let id = value.get("id").cloned();
        let is_response = value.get("result").or(value.get("error")).is_some();
        let is_notification = id.is_none() && value["method"].is_string();
        let wants_answer = !is_response && !is_notification;
        match serde_json::from_value(value) {
            // With an id of the wrong type, a request would pass for a notification.
            Ok(message) if is_request(&message) == wants_answer => Received::Message(message),
            _ if wants_answer => {
                let id = id.filter(|it| it.is_string() || it.is_number());
                Self::error(id, ErrorCode::InvalidRequest, "the message is no valid request")
            }
            _ => Received::Ignored,
        }
    }

    pub fn unreadable(cause: &str) -> Self {
        Self::error(None, ErrorCode::ParseError, cause)
    }

    pub fn too_long() -> Self {
        let cause = format!("the message is over the limit of {} MB", MAX_MESSAGE_BYTES >> 20);
        Self::error(None, ErrorCode::InvalidRequest, &cause)
    }

    fn error(id: Option<Value>, code: ErrorCode, message: &str) -> Self {
        let error = json!({ "code": code as i32, "message": message });
        Received::Malformed(json!({ "jsonrpc": "2.0", "id": id, "error": error }))
    }
}
