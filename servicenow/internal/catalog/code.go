package catalog

// CodeTable is one whose rows hold server scripts.
type CodeTable struct {
	Name, Noun string
	Column     string // of the script
	IsTracked  bool   // each save writes a version and an update
}

// CodeTables are those in which planted code has been published, or would run.
var CodeTables = []CodeTable{
	{"sys_script", "business rule", "script", true},
	{"sys_script_include", "script include", "script", true},
	{"sys_installation_exit", "login script", "script", true},
	{"sys_ws_operation", "REST endpoint", "operation_script", true},
	{"sp_widget", "widget", "script", true},
	{"sys_processor", "processor", "script", true},
	{"sysevent_script_action", "script action", "script", true},
	{"sys_ui_action", "UI action", "script", true},
	{"sys_security_acl", "ACL", "script", true},
	{"sys_transform_map", "transform map", "script", true},
	{"user_criteria", "user criteria", "script", false},
	{"sysauto_script", "scheduled job", "script", false},
}
