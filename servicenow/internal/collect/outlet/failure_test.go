package outlet

import (
	"context"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestARowThatCannotBeMaskedShipsOnlyItsKeysBehindAGap(t *testing.T) {
	sink := &textSink{}
	o := outletTo(sink, nil)
	o.Stage.KeyColumns = []string{"id", "at"}
	o.Stage.Credentials = transform.NewCredentials("sys_user", nil)
	shipment := oneRow()
	row := shipment.Piece.Record(shipment.Rows[0])
	row[len(row)-len("1234")-1] += 20 // The last value now claims to be longer than the row.

	expect.NoError(t, o.Ship(t.Context(), shipment))
	expect.Text(t, "the events", sink.text, `^servicenow_adapter_gap .*"masking_failed".*"count":1\}users 60 \{"id":"a","at":"1970-01-01 00:01:00"\}$`)
}

func TestARowThatCannotBeEnrichedShipsMaskedBehindAGap(t *testing.T) {
	sink := &textSink{}
	o := outletTo(sink, nil)
	redactor, err := transform.NewRedactor([]transform.Rule{{Field: "pin"}})
	expect.NoError(t, err)
	o.Stage.Redactor = redactor
	o.Annotate = func(context.Context, []usp.Event) enrich.Annotation {
		return enrich.Annotation{Failures: []transform.Failure{{Err: transform.Guard(func() { panic("1234") })}}}
	}

	expect.NoError(t, o.Ship(t.Context(), oneRow()))
	expect.Text(t, "the events", sink.text, `^servicenow_adapter_gap .*"enrichment_failed".*a panic with a string.*users 60 .*"pin":"\[redacted\]"\}$`)
}
