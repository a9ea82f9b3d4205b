package assess

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	knowledgeBaseTable = "kb_knowledge_base"
	canReadTable       = "kb_uc_can_read_mtom"
	cannotReadTable    = "kb_uc_cannot_read_mtom"
	criteriaTable      = "user_criteria"

	// knowledgeProperty is false by default, and then a knowledge base without criteria is open to all.
	knowledgeProperty = "glide.knowman.block_access_with_no_user_criteria"
)

// narrowingColumns say whom a row of user_criteria fits. If all are empty, and it has no script, it fits everyone.
var narrowingColumns = []string{"user", "group", "role", "company", "department", "location"}

// criteriaColumns are read together with the criteria's scripts.
var criteriaColumns = source{columns: "advanced " + strings.Join(narrowingColumns, " ")}

func knowledgeChecks() family {
	return family{
		sources: []source{{
			table:   knowledgeBaseTable,
			columns: "title active",
		}, {
			table:   canReadTable,
			columns: "kb_knowledge_base user_criteria",
		}, {
			table:   cannotReadTable,
			columns: "kb_knowledge_base user_criteria",
		}},
		checks: []check{{
			id:       "open-knowledge-base",
			kind:     Exposure,
			severity: High,
			about:    "knowledge bases that a guest may read",
			action:   "Close the knowledge base to guests",
			needs: append(
				allOf(knowledgeBaseTable, canReadTable, cannotReadTable, criteriaTable),
				need{topic: userTable, columns: []string{"user_name"}},
			),
			fix:  "Give it a Can Read criterion that leaves out guests, and set " + knowledgeProperty + " to true.",
			find: findOpenKnowledgeBases,
		}},
	}
}

func findOpenKnowledgeBases(f *facts) []result {
	criteria := byID(f.rows[criteriaTable])
	var results []result
	for _, base := range f.rows[knowledgeBaseTable] {
		canRead := f.doCriteriaFitGuests(canReadTable, base, criteria)
		cannotRead := f.doCriteriaFitGuests(cannotReadTable, base, criteria)

		// Cannot Read wins over Can Read.
		if base["active"] == "false" || slices.Contains(cannotRead, yes) {
			continue
		}
		if one, mayBeOpen := f.judgeReaders(base, canRead); mayBeOpen {
			results = append(results, one)
		}
	}
	return results
}

// judgeReaders judges a knowledge base by whether each of its Can Read criteria fits guests.
func (f *facts) judgeReaders(base row, canRead []certainty) (one result, mayBeOpen bool) {
	one = result{
		subject: base["title"],
		table:   knowledgeBaseTable,
		id:      base[catalog.ID],
	}
	if slices.Contains(canRead, yes) {
		one.evidence = "One of its Can Read criteria fits guests. They reach it through any public portal page."
		return one, true
	}
	if slices.Contains(canRead, maybe) {
		one.status = Unknown
		one.evidence = "One of its Can Read criteria is a script, or cannot be read."
		one.fix = "Try it as a guest."
		return one, true
	}
	mayHaveCriteria := len(canRead) > 0 || f.isInDoubt(canReadTable)
	if mayHaveCriteria {
		return result{}, false
	}

	isBlocked, isKnown := f.propertyValue(knowledgeProperty, "false")
	if !isKnown {
		return f.unreadRow(one.subject, propertyTable, knowledgeProperty+" cannot be read"), true
	}
	one.evidence = "It has no Can Read criterion, and " + knowledgeProperty + " is not true. " +
		"Guests reach it through any public portal page."
	return one, isBlocked != "true"
}

// doCriteriaFitGuests answers for each criterion that a table links to a knowledge base.
func (f *facts) doCriteriaFitGuests(table string, base row, criteria map[string]row) []certainty {
	var answers []certainty
	for _, link := range f.rows[table] {
		if link["kb_knowledge_base"] == base[catalog.ID] {
			answers = append(answers, f.fitsGuests(criteria[link["user_criteria"]]))
		}
	}
	return answers
}

// fitsGuests tells whether a row of user_criteria fits a guest. The row is nil if it could not be read.
func (f *facts) fitsGuests(criterion row) certainty {
	fitsEveryone := true
	for _, column := range narrowingColumns {
		if !has(criterion, column) {
			return maybe
		}
		if criterion[column] != "" {
			fitsEveryone = false
		}
	}
	isScripted := criterion["advanced"] != "false" && criterion["script"] != ""
	isGuest := func(id string) bool { return f.userName(id) == "guest" }
	namesGuest := slices.ContainsFunc(strings.Split(criterion["user"], ","), isGuest)

	switch {
	case criterion["active"] == "false":
		return no
	case isScripted:
		return maybe
	case fitsEveryone || namesGuest:
		return yes
	}
	return no
}
