//! Speaks the protocol of `conformance run` for the types in sdk.rs. Log to standard error only.
mod sdk;

use serde::{de::DeserializeOwned, Deserialize, Serialize};
use serde_json::json;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    op: String,
    definition: String,
    id: u64,
    text: String,
}

/// Parses a document and writes it back, or refuses it. A panic shows as a crash.
type RoundTrip = fn(&str) -> serde_json::Result<String>;

#[allow(dead_code)] // until sdk.rs names a type
fn round_trip<T: DeserializeOwned + Serialize>(text: &str) -> serde_json::Result<String> {
    let value: T = serde_json::from_str(text)?;
    Ok(serde_json::to_string(&value).expect("what was read can be written"))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut chosen: Option<RoundTrip> = None;
    for line in std::io::stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let reply = if request.op == "hello" {
            chosen = sdk::round_trip_for(&request.definition);
            let reason = "round_trip_for in sdk.rs gives no type";
            match chosen {
                Some(_) => json!({"name": sdk::NAME, "can": ["emit"], "reusable": true}),
                None => json!({"unsupported": true, "reason": reason, "reusable": true}),
            }
        } else {
            match chosen.ok_or("no entry point was chosen")?(&request.text) {
                Ok(emitted) => json!({"id": request.id, "accepted": true, "emitted": emitted}),
                Err(why) => json!({"id": request.id, "accepted": false, "reason": why.to_string()}),
            }
        };
        println!("{reply}"); // standard output is flushed at each newline
    }
    Ok(())
}
