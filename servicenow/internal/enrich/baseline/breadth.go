package baseline

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

// This file judges what is read, where volume.go judges how much. All of its functions need the lock.

// Sensitivity is what a table holds.
type Sensitivity int

// The sensitivities.
const (
	Plain Sensitivity = iota
	Personal
	// Marked is for the tables that the site has named.
	Marked
	Credentials
)

// An account's reading in one day, of one sensitive table that is not usual for it.
const (
	someRecords   = 30
	someKilobytes = 1_000
	manyRecords   = 100
	manyKilobytes = 20_000
)

// Where such a table is usual for a person, a day's requests must also be this far above the peak.
const (
	someTimesTheRecordsPeak = 5
	manyTimesTheRecordsPeak = 10
)

// The tables in one day that are not usual for an account.
const (
	someCounted = 4
	manyCounted = 20
	someTables  = 20
	// These are for a tool, as a person who browses opens many more.
	someTablesByTool = 8
	manyTablesByTool = 40
)

// The different secret words that an account searches for in one day.
const (
	someWords = 3
	manyWords = 5
)

const (
	// someAttachments are those of one hour.
	someAttachments = 20
	// timesTheAttachmentsPeak is by how much those must exceed the account's busiest hour.
	timesTheAttachmentsPeak = 3
)

// addHabit notes an amount of something that the account does, by the day. Done from elsewhere, it earns nothing.
func (b *Baseline) addHabit(r *reading, amount uint32, what ...string) (today uint32, isUsual bool) {
	k := keyOf(r.User).followedBy(what)
	isUsual = b.usageOf(k).isUsual(r.at)
	if r.isAway() || r.origin.isBorrowed {
		k = keyOf(r.User, "away").followedBy(what).brief()
	}
	return b.addToDay(r.at, amount, k), isUsual
}

func (b *Baseline) judgeTable(r *reading) Doubt {
	if r.TableRead == "" {
		return Doubt{}
	}
	requests, isUsual := b.addHabit(r, 1, "reads table", r.TableRead)
	if isUsual {
		return b.judgeUsualTable(r, requests)
	}

	var survey Doubt
	if isFirstToday := requests == 1; isFirstToday {
		survey = b.judgeSurvey(r)
	}
	if sensitive := b.judgeSensitive(r, requests); sensitive.Level > survey.Level {
		return sensitive
	}
	return survey
}

// judgeUsualTable takes one that the account works in, and the day's requests for it.
func (b *Baseline) judgeUsualTable(r *reading, requests uint32) Doubt {
	if r.Sensitivity == Plain {
		return Doubt{}
	}
	peak := b.usageOf(keyOf(r.User, "reads table", r.TableRead)).peakBefore(r.at)
	tooOften := fmt.Sprintf("read %s %d times today, far more than ever", r.TableRead, requests)
	leaps := keyOf(r.User, "leaps in table", r.TableRead).brief()
	// One day's leap raises the peak, and must not excuse the next day's.
	leapsAgain := requests >= manyRecords/2 && b.usageOf(leaps).wasYesterday(r.at)
	switch {
	case r.origin.IsMachine:
	case requests >= max(manyRecords, manyTimesTheRecordsPeak*peak):
		return Doubt{Level: Theft, What: tooOften}
	case leapsAgain:
		return Doubt{Level: Theft, What: tooOften + " before yesterday"}
	}
	switch {
	case requests >= max(someRecords, someTimesTheRecordsPeak*peak):
		b.mark(r.at, leaps)
		return Doubt{Level: Suspect, What: tooOften}
	case r.isAway():
		return Doubt{Level: Odd, What: "read " + r.TableRead + whenceOf(r.origin.isOtherNetwork, r.origin.IsNewClient)}
	}
	return Doubt{}
}

// judgeSensitive takes a table that is not usual for the account, and the day's requests for it.
func (b *Baseline) judgeSensitive(r *reading, requests uint32) Doubt {
	if r.Sensitivity == Plain || !r.origin.hasHistory {
		return Doubt{}
	}
	kilobytes := b.addToDay(r.at, kilobytesOf(r.Visit), keyOf(r.User, "reads of table", r.TableRead).brief())
	takesRows := r.URL.CallsTableAPI() || r.URL.Exports()
	isMuch := requests >= manyRecords || kilobytes >= manyKilobytes
	takesSome := takesRows && kilobytes >= someKilobytes
	isScriptedFromAway := takesRows && r.client.IsTool() && r.origin.Network == activity.NewNetwork
	isSome := requests >= someRecords || r.URL.Exports() || takesSome || isScriptedFromAway

	doubt := Doubt{Level: Odd, What: "read " + r.TableRead + ", which is not usual for the account"}
	switch {
	case isMuch || (r.Sensitivity == Credentials && takesRows) || (r.Sensitivity == Marked && takesSome):
		doubt.Level = Theft
	case isSome || r.Sensitivity != Personal:
		doubt.Level = Suspect
	}
	if requests > 1 {
		doubt.What += fmt.Sprintf(", %d times today", requests)
	}
	return doubt
}

// judgeSurvey takes the day's first request for a table that is not usual for the account.
func (b *Baseline) judgeSurvey(r *reading) Doubt {
	if !r.origin.hasHistory {
		return Doubt{}
	}
	tables := b.addToDay(r.at, 1, keyOf(r.User, "reads new tables").brief())
	var counted uint32
	if r.URL.Counts() {
		counted = b.addToDay(r.at, 1, keyOf(r.User, "counts new tables").brief())
	}

	hasCounted := fmt.Sprintf("counted the rows of %d tables that are not usual for the account", counted)
	hasRead := fmt.Sprintf("read %d tables that are not usual for the account", tables)
	isTool := r.client.IsTool()
	switch {
	case counted >= manyCounted && isTool:
		return Doubt{Level: Theft, What: hasCounted}
	case tables >= manyTablesByTool && isTool:
		return Doubt{Level: Theft, What: hasRead}
	case counted >= someCounted:
		return Doubt{Level: Suspect, What: hasCounted}
	case (tables >= someTables && r.origin.hasOwnHistory) || (tables >= someTablesByTool && isTool):
		return Doubt{Level: Suspect, What: hasRead}
	}
	return Doubt{}
}

// judgeSearch needs no history, as nobody's work is to look for secrets unless it has become so.
func (b *Baseline) judgeSearch(r *reading) (doubt Doubt) {
	for _, word := range r.URL.SecretWords(r.TableRead) {
		searches, isUsual := b.addHabit(r, 1, "searches for", word.Name)
		if isUsual || searches > 1 {
			continue
		}
		words := b.addToDay(r.at, 1, keyOf(r.User, "searches for secret words").brief())
		forMany := fmt.Sprintf("searched for %d kinds of secret, the last being %s", words, word.Name)
		switch {
		case words >= manyWords:
			doubt = Doubt{Level: Theft, What: forMany}
		case words >= someWords:
			doubt = Doubt{Level: Suspect, What: forMany}
		case word.IsTelling:
			doubt = Doubt{Level: Odd, What: "searched for " + word.Name}
		}
	}
	return doubt
}

func (b *Baseline) judgeAttachments(r *reading) Doubt {
	if !r.URL.ReadsAttachment() {
		return Doubt{}
	}
	k := keyOf(r.User, "reads attachments")
	usual := b.usageOf(k).peakBefore(r.at)
	if r.isAway() {
		k = keyOf(r.User, "reads attachments away").brief()
	}
	_, read := b.add(r.at, 1, k)
	canTell := r.origin.hasOwnHistory || (r.origin.hasHistory && r.client.IsTool())
	if !canTell || read.Amount < max(someAttachments, timesTheAttachmentsPeak*usual) {
		return Doubt{}
	}
	return Doubt{Level: Suspect, What: fmt.Sprintf("read %d attachments in an hour", read.Amount)}
}

// judgeBatch is for a tool. A browser uses the batch API all the time.
func (b *Baseline) judgeBatch(r *reading) Doubt {
	if !r.URL.CallsBatchAPI() || !r.client.IsTool() {
		return Doubt{}
	}
	if _, isUsual := b.addHabit(r, 0, "calls the batch API"); isUsual || !r.origin.hasHistory {
		return Doubt{}
	}
	return Doubt{Level: Suspect, What: "called the batch API, which hides the tables that it reads"}
}
