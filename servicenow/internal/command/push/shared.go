package push

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// A rule belongs to a whole organization. This file keeps a push from taking away what others there rely on.

const needTagPrefix = "servicenow-needed-by-"

// NeedTag marks the single rules that an adapter relies on. It has a digest, as a name may be any text.
func NeedTag(p *plan.Plan) string {
	digest := sha256.Sum256([]byte(p.Name + "\x00" + p.ClientOptions.SensorSeedKey))
	return fmt.Sprintf("%s%x", needTagPrefix, digest[:4])
}

func isNeedTag(tag string) bool { return strings.HasPrefix(tag, needTagPrefix) }

// isOthersNeedTag reports whether a tag is that of another config's adapter.
func (p Pusher) isOthersNeedTag(tag string) bool {
	return isNeedTag(tag) && !slices.Contains(p.OwnTags, tag)
}

// tagsAfter adds the wanted tags, and drops those of this config's adapters that no longer need the rule.
func (p Pusher) tagsAfter(old, wanted []string) []string {
	tags := slices.DeleteFunc(slices.Clone(old), func(tag string) bool {
		return slices.Contains(p.OwnTags, tag) && !slices.Contains(wanted, tag)
	})
	distinct.Add(&tags, wanted...)
	return tags
}

// ruleData is a rule, as far as its actions go.
type ruleData struct {
	Actions []ruleAction   `json:"respond"`
	Others  jsontext.Value `json:",embed"`
}

type ruleAction struct {
	Kind   string         `json:"action"`
	Others jsontext.Value `json:",embed"`
}

// withSitesActions returns a rule with the kinds of action that the site has added to its old form,
// such as one that forwards the detection. It returns any other record as it is.
func withSitesActions(wanted, old jsontext.Value) jsontext.Value {
	var ours, theirs ruleData
	if json.Unmarshal(wanted, &ours) != nil || json.Unmarshal(old, &theirs) != nil {
		return wanted
	}
	added := slices.DeleteFunc(theirs.Actions, func(action ruleAction) bool {
		return slices.ContainsFunc(ours.Actions, func(own ruleAction) bool { return own.Kind == action.Kind })
	})
	if len(added) == 0 {
		return wanted
	}
	ours.Actions = append(ours.Actions, added...)
	merged, _ := json.Marshal(ours) // It has just been read from JSON.
	return merged
}
