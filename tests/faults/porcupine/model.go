package main

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/anishathalye/porcupine"
)

const (
	ok       = "OK"
	unknown  = "UNKNOWN"
	notFound = "DOCUMENT_NOT_FOUND"
	conflict = "VERSION_CONFLICT"
)

// The fields are described in calls.py.
type call struct {
	Kind, Space, Path, Text string
	OldText                 string `json:"old_text"`
	Expected                *int   `json:"expected_version"`
	Source                  int    `json:"source_version"`
	Start, End              int64
	Outcome, Sha256         string
	Version                 int
	Met                     *int
}

// A file's state is its newest version. Version 0 stands for a file that has never existed.
type version struct {
	number   int
	content  string
	deleted  bool
	previous *version
	lineage  [sha256.Size]byte // of this version and all before it
}

type state struct {
	head *version
	met  int // how many of the calls that are known to meet this head have done so
}

func (v *version) next(content string, deleted bool) *version {
	lineage := sha256.Sum256(append([]byte(fmt.Sprint(v.lineage, deleted)), content...))
	return &version{v.number + 1, content, deleted, v, lineage}
}

func (v *version) find(number int) *version {
	for v.number > number {
		v = v.previous
	}
	if v.number != number {
		return nil
	}
	return v
}

func (v *version) hash() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(v.content)))
}

// The outcome of a mutation, and the head after it.
func apply(head *version, c *call) (string, *version) {
	var source *version
	switch c.Kind {
	case "edit", "delete":
		if head.deleted {
			return notFound, head
		}
	case "restore":
		if source = head.find(c.Source); source == nil {
			return notFound, head
		} else if source.deleted {
			return "INVALID_ARGUMENT", head
		}
	}
	if c.Expected != nil && *c.Expected != head.number && !(head.deleted && *c.Expected == 0) {
		return conflict, head
	}
	switch {
	case c.Kind == "add" && head.content == "":
		return ok, head.next(c.Text+"\n", false)
	case c.Kind == "add":
		return ok, head.next(head.content+"\n<!-- add -->\n"+c.Text+"\n", false)
	case c.Kind == "write":
		return ok, head.next(c.Text, false)
	case c.Kind == "restore":
		return ok, head.next(source.content, false)
	case c.Kind == "delete":
		return ok, head.next("", true)
	case c.OldText == "":
		return ok, head.next(c.Text+head.content, false)
	case strings.Count(head.content, c.OldText) == 1:
		return ok, head.next(strings.Replace(head.content, c.OldText, c.Text, 1), false)
	}
	return "EDIT_MISMATCH", head
}

func explains(head *version, read *call) bool {
	found := head
	if read.Source != 0 {
		found = head.find(read.Source)
	}
	if found == nil || found.deleted {
		return read.Outcome == notFound
	}
	return read.Outcome == ok && read.Version == found.number && read.Sha256 == found.hash()
}

func model(calls []*call) porcupine.Model {
	meeting := map[int]int{}
	for _, c := range calls {
		if c.Met != nil {
			meeting[*c.Met]++
		}
	}
	step := func(s state, c *call) (bool, state) {
		if c.Met != nil {
			if *c.Met != s.head.number {
				return false, s
			}
			s.met++
		}
		if c.Kind == "read" {
			return explains(s.head, c), s
		}
		outcome, head := apply(s.head, c)
		if outcome != ok {
			return outcome == c.Outcome && (outcome != conflict || c.Version == head.number), s
		}
		told := c.Outcome == unknown || (c.Outcome == ok && c.Version == head.number)
		return told && s.met == meeting[s.head.number], state{head, 0}
	}
	return porcupine.Model{
		Init:  func() any { return state{&version{deleted: true}, 0} },
		Step:  func(s, input, _ any) (bool, any) { return step(s.(state), input.(*call)) },
		Equal: func(a, b any) bool { return a.(state).head.lineage == b.(state).head.lineage },
	}
}
