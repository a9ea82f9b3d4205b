package history

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// Detection is a rule's report.
type Detection struct {
	Name   string         `json:"cat"`
	Data   jsontext.Value `json:"detect_data"`
	Source jsontext.Value `json:"detect"` // for a rule on events, an object with event and routing
}

// Detections calls visit for each one of a range of time, of any rule. The key needs the permission insight.det.get.
func (c *Client) Detections(ctx context.Context, from, to time.Time, visit func(Detection)) error {
	route := lcapi.Route{
		Path: "/insight/" + url.PathEscape(c.session.OID) + "/detections",
		Query: url.Values{
			"start":         {strconv.FormatInt(from.Unix(), 10)},
			"end":           {strconv.FormatInt(to.Unix(), 10)},
			"cursor":        {"-"},
			"is_compressed": {"true"},
		},
		Permission: "insight.det.get",
	}
	return eachPage(route, "cursor", func() (string, error) {
		next, err := c.pageOfDetections(ctx, route, visit)
		if err != nil {
			return "", fmt.Errorf("read LimaCharlie's detections: %w", err)
		}
		return next, nil
	})
}

func (c *Client) pageOfDetections(ctx context.Context, route lcapi.Route, visit func(Detection)) (next string, _ error) {
	var answer struct {
		Detections jsontext.Value `json:"detects"`
		Next       string         `json:"next_cursor"`
	}
	if err := c.session.Get(ctx, route, &answer); err != nil {
		return "", err
	}
	list, err := unpack(answer.Detections)
	if err != nil {
		return "", err
	}
	var detections []Detection
	err = json.UnmarshalRead(list, &detections, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	for _, detection := range detections {
		visit(detection)
	}
	return answer.Next, err
}
