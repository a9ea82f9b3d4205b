// ---- Undoing ----

// Returns the names of the ACLs that someone else has given the role to.
function otherUsesOfRole() {
  var names = [];
  eachRow(ACL_ROLES, 'sys_user_role', '=', ROLE_ID, function (row) {
    var acl = rowOf(ACLS, textOf(row, 'sys_security_acl'));
    if (acl && (!isOurs(aclOf(acl)) || ourACLOf(acl).isEdited)) {
      names.push(textOf(acl, 'name'));
    }
  });
  return names;
}

// Returns the rows that give the role to groups, other roles and accounts. The last may follow from the first two.
function grantsOfRole() {
  var columns = {sys_group_has_role: 'role', sys_user_role_contains: 'contains', sys_user_has_role: 'role'};
  var grants = [];
  Object.keys(columns).forEach(function (table) {
    idsOf(table, columns[table], ROLE_ID).forEach(function (id) {
      grants.push({table: table, id: id});
    });
  });
  return grants;
}

run(function () {
  var hasRole = roleExists();
  var existing = ourACLs();
  var acls = planRemoval(existing, existing);
  var grants = grantsOfRole();
  var otherUses = otherUsesOfRole();
  var removesRole = hasRole && otherUses.length === 0;

  if (grants.length > 0) {
    say('Remove the ' + grants.length + ' grant(s) of the role ' + ROLE + '.');
  }
  if (removesRole) {
    say('Remove the role ' + ROLE + '.');
  } else if (hasRole) {
    say('BY HAND: the role ' + ROLE + ' stays, as these ACLs of yours name it: ' + otherUses.join(', '));
  }
  eachRow(ROLES, 'sys_id', 'STARTSWITH', MARK, function (row) {
    if (textOf(row, 'sys_id') !== ROLE_ID) {
      say('BY HAND: the script has also made the role ' + textOf(row, 'name') + '. To undo that, set ROLE to its name.');
    }
  });
  if (acls.length + grants.length === 0 && !removesRole) {
    return null;
  }

  return function () {
    removeAll(acls); // They go before the role, as an ACL whose roles are missing may deny everyone.
    grants.forEach(function (grant) {
      deleteRow(grant.table, grant.id);
    });
    if (removesRole) {
      deleteRow(ROLES, ROLE_ID);
    }
  };
});
