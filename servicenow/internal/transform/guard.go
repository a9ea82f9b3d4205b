package transform

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Failure is an event on which a step has panicked.
type Failure struct {
	Event int // its place in its batch
	// IsOfMasking means that its values are withheld. Otherwise it only lacks what the adapter would have added.
	IsOfMasking bool
	Err         error
}

// Panic is the error of a step that has panicked. It holds nothing of the record.
type Panic struct {
	cause string
	Stack []byte
}

func (p *Panic) Error() string { return "a fault in the adapter: " + p.cause }

// Guard runs a step, so that no row can stop the process. Its error is a *Panic.
func Guard(step func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicOf(cause)
		}
	}()
	step()
	return nil
}

func panicOf(cause any) *Panic {
	text := fmt.Sprintf("a panic with a %T", cause) // Its own text could quote a value.
	if fault, isOfRuntime := cause.(runtime.Error); isOfRuntime {
		text = fault.Error()
	}
	return &Panic{cause: text, Stack: debug.Stack()}
}

// bookkeepingColumns are those that the platform fills in, and that never hold a secret.
var bookkeepingColumns = []string{catalog.ID, catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount}

// withhold returns a row that could not be masked, with only the values by which it can be found on the instance.
func (m Masking) withhold(row []byte) []byte {
	withheld := record.Build(nil)
	_ = Guard(func() { // If the row cannot even be read, what has been read of it will do.
		for name, value := range record.Columns(row) {
			column := string(name)
			isOurs := strings.HasPrefix(column, "_") // What the adapter has added is left out.
			switch {
			case slices.Contains(bookkeepingColumns, column), slices.Contains(m.KeyColumns, column):
				withheld.Add(name, value)
			case column != "" && !isOurs:
				withheld.Add(name, redactedValue)
			}
		}
	})
	return withheld.Finish()
}
