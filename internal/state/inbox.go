package state

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// Only one process can write a state file. So verify --resend, which runs beside the
// service, leaves what it has had acks for in a folder next to the file. The feed takes that
// in before it next looks at the time concerned, and every copy of the file takes it in too.

// Repair is one change of a feed's receipts.
type Repair struct {
	// Was are the tallies that it changes, as they were. If one differs by
	// now, the service has found the change itself, and the repair is dropped.
	Was        []ReceiptTally
	Amendments []Amendment
	Losses     []Loss
}

// ReceiptTally is a tally, with the From of its receipt.
type ReceiptTally struct {
	Receipt int64
	Tally
}

const (
	repairSuffix = ".mending" // Earlier releases post and look for this name.
	seenSuffix   = ".seen"
)

func inboxPrefix(file string, key Key) string {
	return filepath.Join(file+".inbox", fmt.Sprintf("%x-", sha256.Sum256(bucketName(key))))
}

// PostRepair leaves one for the feed whose state is in file.
func PostRepair(file string, key Key, r Repair) error { return post(file, key, repairSuffix, r) }

// PostSeen leaves versions of the late window that have had their acks.
func PostSeen(file string, key Key, versions []Version) error {
	return post(file, key, seenSuffix, versions)
}

func post[T any](file string, key Key, suffix string, content T) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(file+".inbox", 0o700); err != nil {
		return err
	}
	name := fmt.Sprintf("%s%020d-%s", inboxPrefix(file, key), time.Now().UnixNano(), rand.Text())
	if err := os.WriteFile(name, text, 0o600); err != nil {
		return err
	}
	if err := giveToOwnerOf(file, filepath.Dir(name), name); err != nil {
		return err
	}
	return os.Rename(name, name+suffix)
}

// readInbox returns what was posted for a feed, oldest first, and a way to remove that.
// What cannot be read is passed over, which can only repeat rows.
func readInbox[T any](s *Store, key Key, suffix string) (posted []T, remove func()) {
	prefix := inboxPrefix(s.path, key)
	files, _ := os.ReadDir(filepath.Dir(prefix))
	var names []string
	for _, file := range files {
		name := filepath.Join(filepath.Dir(prefix), file.Name())
		if !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix) {
			continue
		}
		var content T
		if text, err := os.ReadFile(name); err == nil && json.Unmarshal(text, &content) == nil {
			posted, names = append(posted, content), append(names, name)
		}
	}
	return posted, func() {
		for i := 0; i < len(names) && !s.isCopy; i++ { // A copy leaves them to the service.
			_ = os.Remove(names[i]) // Taking one in twice does no harm.
		}
	}
}

// TakeRepairs applies those that were posted for a feed, and flushes.
func (s *Store) TakeRepairs(key Key) error {
	repairs, remove := readInbox[Repair](s, key, repairSuffix)
	for _, r := range repairs {
		s.changeFeed(key, func(f *feedFile) error { return f.repair(r) })
	}
	err := s.Flush()
	if err == nil {
		remove()
	}
	return err
}

// TakeSeen gives use the versions that were posted for a feed, if there are any.
// It is to record those that the feed does not know yet.
func (s *Store) TakeSeen(key Key, use func([]Version)) {
	posted, remove := readInbox[[]Version](s, key, seenSuffix)
	if len(posted) > 0 {
		use(slices.Concat(posted...))
		if s.Flush() == nil {
			remove()
		}
	}
}

func (f *feedFile) repair(r Repair) error {
	for _, was := range r.Was {
		receipts, err := f.receiptsIn(when.Second(was.Receipt))
		if len(receipts) == 0 {
			return err
		}
		now := Tally{At: was.At}
		if i := slices.IndexFunc(receipts[0].Tallies, func(t Tally) bool { return t.At == was.At }); i >= 0 {
			now = receipts[0].Tallies[i]
		}
		if now != was.Tally {
			return nil
		}
	}
	return f.amendAll(r.Amendments, r.Losses)
}
