package assume

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file holds the two probes that many assumptions share: for columns, and for stored values.

// hasColumns is the assumption that a table's rows come with some columns. Without any, those are its feed's.
func hasColumns(table, ifRefuted string, columns ...string) assumption {
	if len(columns) == 0 {
		isWalked := func(column string) bool { return strings.Contains(column, ".") }
		columns = slices.DeleteFunc(slices.Clone(catalog.TableNamed(table).Feeds[0].Fields), isWalked)
	}
	const enoughRows = 10
	probe := func(ctx context.Context, p *prober) (outcome, error) {
		rows, err := p.sample(ctx, table, "", enoughRows, append([]string{catalog.ID}, columns...)...)
		if err != nil || len(rows) == 0 {
			return noRowOr(err)
		}
		missing := slices.DeleteFunc(slices.Clone(columns), reader.Sample{Rows: rows}.Has)
		if len(missing) > 0 {
			return refuted("Its rows come without %s. Either there is no such column, or an ACL hides it.", strings.Join(missing, ", "))
		}
		return confirmed("Its rows come with each of them.")
	}
	return assumption{
		id:        "columns-of-" + table,
		claim:     "The account can read these columns of " + table + ": " + describeColumns(columns) + ".",
		ifRefuted: ifRefuted,
		probe:     probe,
	}
}

func describeColumns(columns []string) string {
	isThePlatforms := func(column string) bool { return strings.HasPrefix(column, "sys_") }
	own := slices.DeleteFunc(slices.Clone(columns), isThePlatforms)
	if len(columns)-len(own) <= 1 {
		return strings.Join(columns, ", ")
	}
	return strings.Join(own, ", ") + ", and the usual dates and authors"
}

const (
	noRow    = "There is no row to tell by."
	noColumn = "The rows come without a column that it takes."
)

// values is a claim on what one column holds.
type values struct {
	table, column string
	// where and isOneOf select the rows, if they are set.
	where   string
	isOneOf []string

	fits func(value string) bool
	// isEmptyAMisfit is for a claim that there is a value at all. Otherwise an empty one tells nothing.
	isEmptyAMisfit bool
	// needsOneFit is for a claim that has honest exceptions.
	needsOneFit bool
	// canOnlyConfirm is for a value that an instance may never have had cause to store.
	canOnlyConfirm bool
}

func among(known ...string) func(string) bool {
	return func(value string) bool { return slices.Contains(known, strings.ToLower(value)) }
}

func (v values) probe(ctx context.Context, p *prober) (outcome, error) {
	condition := ""
	if v.where != "" {
		condition = query.In(v.where, v.isOneOf)
	}
	rows, err := p.sample(ctx, v.table, condition, sampleRows, strings.Fields(catalog.ID+" "+v.column+" "+v.where)...)
	if err != nil {
		return outcome{}, err
	}

	isWalked := strings.Contains(v.column, ".")
	if isHidden := len(rows) > 0 && !(reader.Sample{Rows: rows}).Has(v.column); isHidden && !isWalked {
		return unknown(noColumn)
	}

	judged, misfits := 0, 0
	for _, r := range rows {
		isSelected := v.where == "" || slices.Contains(v.isOneOf, r[v.where]) // The instance may have dropped the condition.
		value := r[v.column]
		if !isSelected || (value == "" && !v.isEmptyAMisfit) {
			continue
		}
		judged++
		if value == "" || !v.fits(value) {
			misfits++
		}
	}
	switch {
	case judged == 0:
		return unknown(noRow)
	case v.canOnlyConfirm && misfits == judged:
		return unknown("No row has such a value. Of %d, all have another.", judged)
	case misfits == 0, (v.needsOneFit || v.canOnlyConfirm) && misfits < judged:
		return confirmed("It holds for %d of %s.", judged-misfits, report.Count(judged, "row"))
	}
	return refuted("It fails for %d of %s.", misfits, report.Count(judged, "row"))
}
