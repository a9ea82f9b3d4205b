package assess

import (
	"strconv"
	"testing"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// knowledgeBase describes the rows of one that is called HR.
type knowledgeBase struct {
	canRead    []sim.Row
	cannotRead []sim.Row
	isInactive bool
	// then, if set, changes something else on the instance.
	then func(*bench)
}

const guestID = "5136503cc611227c0183e96598c4f706"

func (k knowledgeBase) add(b *bench) {
	addAccount(b, "guest", sim.Row{"sys_id": guestID})
	base := add(b, knowledgeBaseTable, sim.Row{"title": "HR", "active": strconv.FormatBool(!k.isInactive)})
	for table, criteria := range map[string][]sim.Row{canReadTable: k.canRead, cannotReadTable: k.cannotRead} {
		for _, criterion := range criteria {
			add(b, table, sim.Row{"kb_knowledge_base": base, "user_criteria": add(b, criteriaTable, criterion)})
		}
	}
	if k.then != nil {
		k.then(b)
	}
}

var (
	forEveryone = sim.Row{"active": "true"}
	forGuests   = sim.Row{"active": "true", "user": nobodysID + "," + guestID}
	forARole    = sim.Row{"active": "true", "role": nobodysID}
	byScript    = sim.Row{"active": "true", "advanced": "true", "script": "answer = isStaff();"}
	switchedOff = sim.Row{"active": "false"}
)

func blockWithoutCriteria(b *bench) {
	setProperty(b, "glide.knowman.block_access_with_no_user_criteria", "true")
}

var knowledgeCases = casesOf("open-knowledge-base", []checkCase{{
	name:     "no criteria",
	given:    knowledgeBase{}.add,
	want:     "HR: fail high",
	evidence: "It has no Can Read criterion",
}, {
	name:  "no criteria, where that blocks everyone",
	given: knowledgeBase{then: blockWithoutCriteria}.add,
}, {
	name:     "no criteria, where that property is hidden",
	given:    knowledgeBase{then: func(b *bench) { hideProperty(b, knowledgeProperty) }}.add,
	want:     "HR: unknown high",
	evidence: "block_access_with_no_user_criteria cannot be read",
}, {
	name:  "inactive",
	given: knowledgeBase{isInactive: true}.add,
}, {
	name:     "everyone can read, whatever the property",
	given:    knowledgeBase{canRead: []sim.Row{forEveryone}, then: blockWithoutCriteria}.add,
	want:     "HR: fail high",
	evidence: "criteria fits guests",
}, {
	name:  "the only criterion names guest",
	given: knowledgeBase{canRead: []sim.Row{forGuests}}.add,
	want:  "HR: fail high",
}, {
	name:  "one of several criteria names guest",
	given: knowledgeBase{canRead: []sim.Row{forARole, byScript, forGuests}}.add,
	want:  "HR: fail high",
}, {
	name: "each criterion is narrowed by one column",
	given: knowledgeBase{canRead: []sim.Row{
		{"user": nobodysID},
		{"group": nobodysID},
		{"role": nobodysID},
		{"company": nobodysID},
		{"department": nobodysID},
		{"location": nobodysID},
	}}.add,
}, {
	name:  "the criterion for everyone is switched off",
	given: knowledgeBase{canRead: []sim.Row{switchedOff, forARole}}.add,
}, {
	name: "another knowledge base has the criteria",
	given: knowledgeBase{
		canRead:    []sim.Row{forARole},
		cannotRead: []sim.Row{forGuests},
		then:       func(b *bench) { add(b, knowledgeBaseTable, sim.Row{"title": "IT"}) },
	}.add,
	want: "IT: fail high",
}, {
	name:  "Cannot Read names guest, and everyone can read",
	given: knowledgeBase{canRead: []sim.Row{forEveryone}, cannotRead: []sim.Row{forGuests}}.add,
}, {
	name:  "Cannot Read names guest, and there is no Can Read",
	given: knowledgeBase{cannotRead: []sim.Row{forGuests}}.add,
}, {
	name:  "Cannot Read does not surely fit guests",
	given: knowledgeBase{cannotRead: []sim.Row{forARole, switchedOff, byScript}}.add,
	want:  "HR: fail high",
}, {
	name:     "a script decides",
	given:    knowledgeBase{canRead: []sim.Row{byScript}}.add,
	want:     "HR: unknown high",
	evidence: "is a script, or cannot be read. Fix: Try it as a guest",
}, {
	name:  "a protected script decides",
	given: knowledgeBase{canRead: []sim.Row{{"advanced": "true", "sys_policy": "protected"}}}.add,
	want:  "HR: unknown high",
}, {
	name:  "the script is not in use",
	given: knowledgeBase{canRead: []sim.Row{with(byScript, sim.Row{"advanced": "false"})}}.add,
	want:  "HR: fail high",
}, {
	name: "the column that narrows the criterion is hidden",
	given: knowledgeBase{
		canRead: []sim.Row{forARole},
		then:    func(b *bench) { hideColumn(b, "user_criteria.role") },
	}.add,
	want: "HR: unknown high; knowledge bases that a guest may read (user_criteria): unknown high",
}, {
	name:  "Cannot Read is refused",
	given: knowledgeBase{then: func(b *bench) { refuseTable(b, cannotReadTable) }}.add,
	want:  "HR: fail high; knowledge bases that a guest may read (kb_uc_cannot_read_mtom): unknown high",
}, {
	name:  "Can Read is refused",
	given: knowledgeBase{then: func(b *bench) { refuseTable(b, canReadTable) }}.add,
	want:  "knowledge bases that a guest may read (kb_uc_can_read_mtom): unknown high",
}})

func TestAKnowledgeBaseIsOpenIfAGuestCanReadAndNothingSaysOtherwise(t *testing.T) {
	knowledgeCases.run(t)
}
