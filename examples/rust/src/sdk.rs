//! An SDK for examples/orders/orders.json, on serde.
use serde::{de::Error, Deserialize, Deserializer, Serialize};
use std::ops::RangeInclusive;

use crate::{round_trip, RoundTrip};

pub const NAME: &str = "orders-rust";

// With a flattened member, serde no longer reads a struct from an array of its fields.
#[derive(Deserialize)]
struct ObjectOnly {}

#[derive(Deserialize, Serialize)]
struct Money {
    #[serde(deserialize_with = "amount")]
    amount: String,
    #[serde(deserialize_with = "currency")]
    currency: String,
    #[serde(flatten, skip_serializing)]
    _object: ObjectOnly,
}

#[derive(Deserialize, Serialize)]
struct Order {
    #[serde(deserialize_with = "id")]
    id: String,
    total: Money,
    #[serde(deserialize_with = "quantity")]
    quantity: u16,
    #[serde(default)]
    gift: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(flatten, skip_serializing)]
    _object: ObjectOnly,
}

fn checked<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
    what: &str,
    holds: impl Fn(&T) -> bool,
) -> Result<T, D::Error> {
    Some(T::deserialize(from)?).filter(holds).ok_or_else(|| Error::custom(format!("not {what}")))
}

fn is_run(text: &str, lengths: RangeInclusive<usize>, letters: bool) -> bool {
    let allowed = |byte: u8| byte.is_ascii_digit() || (letters && byte.is_ascii_lowercase());
    lengths.contains(&text.len()) && text.bytes().all(allowed)
}

fn amount<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    checked(from, "an amount", |text: &String| {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        is_run(whole, 1..=12, false) && is_run(fraction, 1..=4, false)
    })
}

fn currency<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    checked(from, "a currency", |text: &String| text == "EUR" || text == "USD")
}

fn id<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    checked(from, "an order's id", |text: &String| {
        text.strip_prefix("ord_").is_some_and(|rest| is_run(rest, 4..=16, true))
    })
}

/// Through a float, because serde refuses `1.0` for an integer and JSON Schema does not.
fn quantity<'de, D: Deserializer<'de>>(from: D) -> Result<u16, D::Error> {
    let is_quantity = |n: &f64| (1.0..=1000.0).contains(n) && n.fract() == 0.0;
    checked(from, "a quantity", is_quantity).map(|n| n as u16)
}

pub fn round_trip_for(definition: &str) -> Option<RoundTrip> {
    match definition {
        "Money" => Some(round_trip::<Money>),
        "Order" => Some(round_trip::<Order>),
        _ => None,
    }
}
