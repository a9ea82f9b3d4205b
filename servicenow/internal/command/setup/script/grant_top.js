// Gives lc_adapter read access: it creates one role, and the ACLs that this role needs.
//
// THIS SCRIPT HAS RUN ONLY AGAINST A MODEL OF THE ACL TABLES, NEVER ON A REAL INSTANCE.
// RUN IT ON A SUB-PRODUCTION INSTANCE FIRST.
//
// Elevate to security_admin, and run it in Scripts - Background, in the scope global.
// As it stands, it prints its plan and changes nothing. To carry the plan out, set this to true:
var APPLY = false;

// It edits none of your ACLs, and takes access from nobody:
// - Where the role can read already, it adds nothing.
// - Where a table or column has ACLs of its own, it adds one beside them.
// - Where a more general ACL decides, a new one would take its place for everyone. So it also copies the
//   general one. A copy does not follow later changes of its original: run the script again after those.
// A second run brings its own ACLs up to date, and "lc_adapter setup --script --undo" prints its twin.
// The ids of its rows begin with 1cada97e. They land in your current update set. Do not move that set to another
// instance, whose ACLs may differ: run the script there.

// Set this too only if "lc_adapter check" says that the instance ignores ranges. Tables without a query_range ACL of
// their own then get the pair that ServiceNow's support advises. That pair holds for every reader of the table.
var ADD_RANGE_ACLS = false;

var ROLE = '$ROLE';

// The tables, with the columns that are read, those that are sorted or searched, and those that are compared.
// hasSecretColumns means that columns are granted one by one, and never as table.*, unless all are read.
// onlyRows limits the role to the rows that meet one of some conditions.
var NEEDS = $NEEDS;

// References lead to these, and the config does not say which tables they are.
var UNKNOWN_TABLES = $UNKNOWN_TABLES;
