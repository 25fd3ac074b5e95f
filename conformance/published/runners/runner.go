// go run runner.go adapter.go < vectors.jsonl > answers.jsonl
// The adapter defines hello() reply and check(vector) reply.
package main

import (
	"encoding/json"
	"log"
	"os"
)

type reply = map[string]any
type vector struct {
	ID, Entry, Text string
	Context         json.RawMessage
}

func main() {
	vectors, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	err := answers.Encode(hello())
	for err == nil && vectors.More() {
		var asked vector
		if err = vectors.Decode(&asked); err == nil {
			answer := check(asked)
			answer["id"] = asked.ID
			err = answers.Encode(answer)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
