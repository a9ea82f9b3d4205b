// ---- Undoing ----

// Returns the names of the ACLs that someone else has given the role to.
function otherUsesOf(roleID) {
  var names = [];
  eachRow(ACL_ROLES, 'sys_user_role', '=', roleID, function (row) {
    var acl = rowOf(ACLS, textOf(row, 'sys_security_acl'));
    if (acl && !isOurs(aclOf(acl))) {
      names.push(textOf(acl, 'name'));
    }
  });
  return names;
}

run(function () {
  var roleID = ourRoleID();
  var acls = planRemoval(ourACLs());
  var grants = roleID ? idsOf('sys_user_has_role', 'role', roleID) : [];
  var otherUses = roleID ? otherUsesOf(roleID) : [];
  var removesRole = roleID !== '' && otherUses.length === 0;

  if (grants.length > 0) {
    say('Take the role ' + ROLE + ' from the ' + grants.length + ' account(s) that have it.');
  }
  if (removesRole) {
    say('Remove the role ' + ROLE + '.');
  } else if (roleID) {
    say('BY HAND: the role ' + ROLE + ' stays, as these ACLs of yours name it: ' + otherUses.join(', '));
  }
  if (acls.length + grants.length === 0 && !removesRole) {
    return null;
  }

  return function () {
    acls.forEach(removeACL); // They go before the role, as an ACL whose roles are missing may deny everyone.
    grants.forEach(function (id) {
      deleteRow('sys_user_has_role', id);
    });
    if (removesRole) {
      deleteRow(ROLES, roleID);
    }
  };
});
