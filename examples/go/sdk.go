// An SDK for examples/orders/orders.json, on encoding/json.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
)

const name = "orders-go"

var (
	amountPattern = regexp.MustCompile(`^-?[0-9]{1,12}(\.[0-9]{1,4})?$`)
	idPattern     = regexp.MustCompile(`^ord_[a-z0-9]{4,16}$`)
)

type Money struct {
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
}

type Order struct {
	ID       string  `json:"id"`
	Total    Money   `json:"total"`
	Quantity float64 `json:"quantity"` // an int would refuse 1.0, which is an integer in JSON Schema
	Gift     bool    `json:"gift,omitempty"`
	Note     *string `json:"note,omitempty"`
}

// members reads each member into its field. Reading into a struct would ignore the case of names.
func members(text []byte, fields map[string]any) error {
	var found map[string]json.RawMessage
	if err := json.Unmarshal(text, &found); err != nil {
		return err
	}
	for key, field := range fields {
		if value, ok := found[key]; ok {
			if err := json.Unmarshal(value, field); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
		}
	}
	return nil
}

func (m *Money) UnmarshalJSON(text []byte) error {
	if err := members(text, map[string]any{"amount": &m.Amount, "currency": &m.Currency}); err != nil {
		return err
	}
	if !amountPattern.MatchString(m.Amount) || (m.Currency != "EUR" && m.Currency != "USD") {
		return errors.New("not an amount in EUR or USD")
	}
	return nil
}

func (o *Order) UnmarshalJSON(text []byte) error {
	err := members(text, map[string]any{
		"id": &o.ID, "total": &o.Total, "quantity": &o.Quantity, "gift": &o.Gift, "note": &o.Note,
	})
	switch {
	case err != nil:
		return err
	case !idPattern.MatchString(o.ID):
		return errors.New("not an order's id")
	case o.Total == Money{}:
		return errors.New("no total")
	case o.Quantity < 1 || o.Quantity > 1000 || o.Quantity != math.Trunc(o.Quantity):
		return errors.New("not a quantity")
	}
	return nil
}

func read[T any](text []byte) (any, error) {
	var value T
	err := json.Unmarshal(text, &value)
	return value, err
}

func readerFor(definition string) reader {
	return map[string]reader{"Money": read[Money], "Order": read[Order]}[definition]
}
