package enrich

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestARequestIsJudgedByWhatItsParametersHeld(t *testing.T) {
	for _, tt := range []struct {
		url     string
		isGuest bool
		want    requestNote
	}{
		{"/a.do?any=Java%2553cript%253A1", false, requestNote{ScriptIn: "any"}},
		{"/a.do?any=javascript%25253A1", false, requestNote{ScriptIn: "any"}},
		{"/a.do?any=/java\\script:1", false, requestNote{ScriptIn: "any"}},
		{"/a.do?any=no+javascript:1", true, requestNote{}},
		{"/logout_redirect.do?sysparm_url=//j%5c%5cjavascript%3a1&b=%20javascript:1", true, requestNote{ScriptIn: "b"}},
		{"/a_list.do?sysparm_query=javascript:gs.getUserID()", false, requestNote{}},
		{"/a.do?sysparm_query=javascript:1", true, requestNote{ScriptIn: "sysparm_query"}},

		{"/a.do?title=%3Cj:jelly%3E", true, requestNote{JellyIn: "title"}},
		{"/a.do?title=<G2:evaluate>", false, requestNote{JellyIn: "title"}},
		{"/a.do?script=<g:evaluate>", true, requestNote{JellyIn: "script"}},
		{"/a.do?script=<g:evaluate>", false, requestNote{}},
		{"/sys_ui_page.do?sys_ui_page.html=%3Cj:jelly%3E", false, requestNote{}},

		{"/xmlhttp.do?sysparm_processor=ChartDataProcessor&p=sys_user_token", false, requestNote{ReadsSessions: true}},
		{"/xmlhttp.do?sysparm_processor=ChartDataProcessor&p=sys_user_session", false, requestNote{ReadsSessions: true}},
		{"/xmlhttp.do?sysparm_processor=ChartDataProcessor&p=incident", false, requestNote{}},
		{"/nav_to.do?uri=sys_user_session_list.do", false, requestNote{}},
	} {
		expect.Equal(t, tt.url, inspectParameters(tt.url, tt.isGuest), tt.want)
	}
}
