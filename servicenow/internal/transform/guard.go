package transform

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"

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
	if fault, isOfRuntime := cause.(runtime.Error); isOfRuntime {
		return &Panic{cause: fault.Error(), Stack: debug.Stack()}
	}
	return &Panic{cause: fmt.Sprintf("a panic with a %T", cause), Stack: debug.Stack()} // Its text could quote a value.
}

var bookkeepingColumns = []string{catalog.ID, catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount}

// withhold returns a row that could not be masked, with only the values by which it can be found on the instance.
func (m Masking) withhold(row []byte) []byte {
	withheld := record.Build(nil)
	_ = Guard(func() { // If the row cannot even be read, what has been read of it will do.
		for name, value := range record.Columns(row) {
			switch column := string(name); {
			case slices.Contains(bookkeepingColumns, column), slices.Contains(m.KeyColumns, column):
				withheld.Add(name, value)
			case len(name) > 0 && name[0] != '_':
				withheld.Add(name, redactedValue)
			}
		}
	})
	return withheld.Finish()
}
