// Reads calls as JSON Lines, and prints a line for each file whose history is not linearizable.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

const patience = 2 * time.Minute // for each file

func main() {
	files := map[string][]*call{}
	for decoder := json.NewDecoder(os.Stdin); ; {
		next := &call{}
		if err := decoder.Decode(next); err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		name := next.Space + "/" + next.Path
		files[name] = append(files[name], next)
	}
	for name, calls := range files {
		switch porcupine.CheckOperationsTimeout(model(calls), operations(calls), patience) {
		case porcupine.Illegal:
			fmt.Printf("The %d calls on %s are not linearizable.\n", len(calls), name)
		case porcupine.Unknown:
			fmt.Printf("The %d calls on %s could not be decided in %s.\n", len(calls), name, patience)
		}
	}
}

// A call with an unknown outcome never returns, so it may take effect at any time after its start.
func operations(calls []*call) []porcupine.Operation {
	var all []porcupine.Operation
	for _, c := range calls {
		end := c.End
		if c.Outcome == unknown {
			end = math.MaxInt64
		}
		all = append(all, porcupine.Operation{Input: c, Call: c.Start, Return: end})
	}
	return all
}
