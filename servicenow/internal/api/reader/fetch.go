package reader

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// fewIDs fit any gateway. Failures that may be chance shrink a batch no further.
const fewIDs = 12

var idsPolicy = limit.Policy{Max: 100, GrowthPercent: 100, Rest: when.Day}

// Fetch reads the records of some keys, which are in order of time: by id where
// the ids can go in a query, and then, for those that are still wanted, by their
// seconds. So each may be given other rows too. It must release the pages.
func (r *Reader) Fetch(ctx context.Context, keys []Key, isWanted func(Key) bool, each func(Piece) error) error {
	safe := slices.DeleteFunc(slices.Clone(keys), func(k Key) bool { return !query.IsSafe(k.ID) })
	err := r.InBatches(safe, func(batch []Key, condition string) error {
		times := when.Range{From: batch[0].At, To: batch[len(batch)-1].At + 1}
		_, err := r.Read(ctx, Selection{Condition: condition}, Whole(times), each)
		return err
	})
	if err != nil {
		return err
	}
	read := map[int64]bool{}
	for _, k := range keys {
		if read[k.At] || !isWanted(k) {
			continue
		}
		read[k.At] = true
		if _, err := r.Read(ctx, Selection{}, Whole(when.Second(k.At)), each); err != nil {
			return err
		}
	}
	return nil
}

// InBatches calls ask with as many keys at a time as a URL has room for, and the
// condition that selects them. Their ids must be safe in a query. If the instance
// finds a URL too long, the batches shrink. Keys for which there is no room even
// alone are left out.
func (r *Reader) InBatches(keys []Key, ask func(batch []Key, condition string) error) error {
	for len(keys) > 0 {
		ids := r.idsThatFit(keys)
		if len(ids) == 0 {
			return nil
		}
		err := ask(keys[:len(ids)], query.In(r.spec.IDField, ids))
		switch {
		case err == nil:
			r.idsPerURL.Succeed(int64(len(ids)))
			keys = keys[len(ids):]
		case tableapi.Is(err, tableapi.TooLong):
			r.idsPerURL.Fail(int64(len(ids)))
		case len(ids) > fewIDs && mayMeanTooLong(err):
			if err := ask(keys[:1], query.In(r.spec.IDField, ids[:1])); err != nil {
				return err // So the length was not the cause.
			}
			keys = keys[1:]
			r.idsPerURL.Fail(int64(len(ids)))
		default:
			return err
		}
	}
	return nil
}

// mayMeanTooLong reports whether a failure is one with which some gateways refuse a long URL.
func mayMeanTooLong(err error) bool {
	statuses := []int{
		http.StatusBadRequest,
		http.StatusForbidden,
		http.StatusNotFound,
		http.StatusRequestEntityTooLarge,
		http.StatusBadGateway,
	}
	return !tableapi.TooHeavy(err) && slices.Contains(statuses, tableapi.FailureIn(err).Status)
}

func (r *Reader) idsThatFit(keys []Key) (ids []string) {
	room := r.spec.Room() - len(url.QueryEscape("^"+r.spec.IDField+"IN"))
	for _, k := range keys[:min(len(keys), int(r.idsPerURL.Size()))] {
		room -= len(url.QueryEscape(k.ID + ","))
		if room < 0 {
			break
		}
		ids = append(ids, k.ID)
	}
	return ids
}

// Room returns how many bytes each branch of the query can gain, beyond a time
// range and a usual id, before a request is too long.
func (s Spec) Room() int {
	const otherParameters = 400
	longest := s.Filter.And(query.Between(s.TimeField, when.Range{}), s.IDField+">"+strings.Repeat("0", 32))
	taken := len(url.QueryEscape(longest + strings.Join(s.Fields, ",") + s.Table))
	return (tableapi.MaxURL - otherParameters - taken) / s.Filter.Branches()
}
