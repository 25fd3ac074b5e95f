// Speaks the protocol of `conformance run` for the types in sdk.go. Log to standard error only.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

type request struct {
	Op         string `json:"op"`
	Definition string `json:"definition"`
	ID         int    `json:"id"`
	Text       string `json:"text"`
}

type reply map[string]any

// A reader parses a document, and returns an error to refuse it. A panic shows as a crash.
type reader func(text []byte) (any, error)

func check(read reader, asked request) reply {
	value, err := read([]byte(asked.Text))
	if err != nil {
		return reply{"id": asked.ID, "accepted": false, "reason": err.Error()}
	}
	emitted, err := json.Marshal(value)
	if err != nil {
		log.Panic(err)
	}
	return reply{"id": asked.ID, "accepted": true, "emitted": string(emitted)}
}

func main() {
	// A Decoder takes a line of any length, which a bufio.Scanner does not.
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var read reader
	for {
		var asked request
		if err := requests.Decode(&asked); err == io.EOF {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var answer reply
		if asked.Op == "hello" {
			read = readerFor(asked.Definition)
			answer = reply{"name": name, "can": []string{"emit"}, "reusable": true}
			if read == nil {
				answer["unsupported"], answer["reason"] = true, "readerFor in sdk.go gives no reader"
			}
		} else {
			answer = check(read, asked)
		}
		if err := replies.Encode(answer); err != nil {
			log.Fatal(err)
		}
	}
}
