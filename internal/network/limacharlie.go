package network

import (
	"cmp"
	"os"
	"strings"
)

// LimaCharlieAPI is the root of LimaCharlie's REST API, which LC_API_URL replaces.
func LimaCharlieAPI() string {
	root := strings.TrimRight(cmp.Or(os.Getenv("LC_API_URL"), "https://api.limacharlie.io"), "/")
	return strings.TrimSuffix(root, "/v1") + "/v1"
}
