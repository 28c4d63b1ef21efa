// Checks Bezial's checkpoints and proofs with Go's transparency-log packages, which share no code with it.
//
// Standard input holds one or more JSON claims, with bytes in base64. The exit status is 0 only if all hold.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type claim struct {
	VerifierKey   string      `json:"verifier_key"`
	Checkpoint    string      `json:"checkpoint"`
	Envelope      []byte      `json:"envelope"`
	Sequence      int64       `json:"sequence"`
	Inclusion     []tlog.Hash `json:"inclusion"`
	OldCheckpoint string      `json:"old_checkpoint"`
	Consistency   []tlog.Hash `json:"consistency"`
}

type checkpoint struct {
	origin string
	size   int64
	root   tlog.Hash
}

// tlog.ParseTree takes only the origin of Go's checksum database, so the three lines are read here.
func open(signed string, verifier note.Verifier) (checkpoint, error) {
	opened, err := note.Open([]byte(signed), note.VerifierList(verifier))
	if err != nil {
		return checkpoint{}, err
	}
	lines := strings.Split(opened.Text, "\n")
	if len(lines) != 4 {
		return checkpoint{}, errors.New("the text is not three lines")
	}
	size, sizeErr := strconv.ParseInt(lines[1], 10, 64)
	root, rootErr := tlog.ParseHash(lines[2])
	return checkpoint{lines[0], size, root}, errors.Join(sizeErr, rootErr)
}

func check(c claim) error {
	verifier, err := note.NewVerifier(c.VerifierKey)
	if err != nil {
		return fmt.Errorf("verifier key: %w", err)
	}
	tree, err := open(c.Checkpoint, verifier)
	if err != nil {
		return fmt.Errorf("checkpoint: %w", err)
	}
	if c.Sequence != 0 || len(c.Envelope) > 0 || len(c.Inclusion) > 0 {
		leaf := tlog.RecordHash(c.Envelope)
		if err := tlog.CheckRecord(c.Inclusion, tree.size, tree.root, c.Sequence-1, leaf); err != nil {
			return fmt.Errorf("inclusion: %w", err)
		}
	}
	if c.OldCheckpoint == "" && len(c.Consistency) == 0 {
		return nil
	}
	old, err := open(c.OldCheckpoint, verifier)
	if err != nil {
		return fmt.Errorf("old checkpoint: %w", err)
	}
	if old.origin != tree.origin {
		return errors.New("consistency: the checkpoints are of different logs")
	}
	if err := tlog.CheckTree(c.Consistency, tree.size, tree.root, old.size, old.root); err != nil {
		return fmt.Errorf("consistency: %w", err)
	}
	return nil
}

func main() {
	input := json.NewDecoder(os.Stdin)
	input.DisallowUnknownFields()
	for count := 0; ; count++ {
		var c claim
		err := input.Decode(&c)
		if err == io.EOF && count > 0 {
			return
		}
		if err == nil {
			err = check(c)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "claim %d: %v\n", count, err)
			os.Exit(1)
		}
	}
}
