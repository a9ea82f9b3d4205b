// Takes lc_adapter's read access away: it removes the role and the ACLs that "lc_adapter setup --script" has made.
//
// THIS SCRIPT HAS RUN ONLY AGAINST A MODEL OF THE ACL TABLES, NEVER ON A REAL INSTANCE.
// RUN IT ON A SUB-PRODUCTION INSTANCE FIRST.
//
// Elevate to security_admin, and run it in Scripts - Background, in the scope global.
// As it stands, it prints its plan and changes nothing. To carry the plan out, set this to true:
var APPLY = false;

// If you have changed this in the first script, change it here too.
var ROLE = '$ROLE';
