// ---- Which ACLs decide ----

// Every signed-in account of the company has these roles.
var EVERYONES_ROLES = ['public', 'snc_internal'];
var SIGNED_IN = 'UserIsAuthenticated';
var HAS_RIGHTS_TO_READ = 'UserIsAuthenticatedAndHasRightsToRead';

// Returns the names under which the platform looks for ACLs, in its order. The first that has any decides.
// Without a column, they are those for the table's rows.
function namesFor(table, column) {
  var tables = lineOf(table).concat('*');
  function withEnd(end) {
    return tables.map(function (name) {
      return name + end;
    });
  }
  return column ? withEnd('.' + column).concat(withEnd('.*')) : tables;
}

// Returns '' if none of the names has an ACL. Then everyone passes.
function decidingName(names, operation) {
  return names.filter(function (name) {
    return theirACLs(name, operation).length > 0;
  })[0] || '';
}

function nameOf(table, id) {
  var row = rowOf(table, id);
  return row ? textOf(row, 'name') : '';
}

// Tells whether the adapter's account surely passes an ACL without the role.
function isOpen(acl) {
  if (acl.isOpen === undefined) {
    var roles = roleIDsOf(acl.id).map(function (id) {
      return nameOf(ROLES, id);
    });
    var attribute = nameOf('sys_security_attribute', acl.attribute);
    var followsRead = acl.operation !== OPERATIONS.read && attribute === HAS_RIGHTS_TO_READ;
    var passesAttribute = acl.attribute === '' || attribute === SIGNED_IN || followsRead;
    var hasEveryonesRole = roles.some(function (role) {
      return has(EVERYONES_ROLES, role);
    });
    var asksOnlyForAttribute = roles.length === 0 && acl.attribute !== ''; // An empty ACL denies.
    acl.isOpen = !acl.hasTest && passesAttribute && (hasEveryonesRole || asksOnlyForAttribute);
  }
  return acl.isOpen;
}

function mayDeny(acl) {
  return acl.isDenial && !isOpen(acl);
}

function allowsOf(acls) {
  return acls.filter(function (acl) {
    return !acl.isDenial;
  });
}

// Returns a table and all that extend it, each after its parent. Their rows are the table's rows too.
function familyOf(table) {
  var known = tableNamed(table);
  if (!known.family) {
    known.family = [table];
    eachRow('sys_db_object', 'super_class', '=', known.id, function (row) {
      known.family = known.family.concat(familyOf(textOf(row, 'name')));
    });
  }
  return known.family;
}

// ---- The plan ----

// The ACLs that there should be, by operation and name. Each of those has an original, if copies are needed,
// and the conditions of the role's own ACLs. The condition '' stands for every row.
var wanted = {};
var notes = [];

function note(text) {
  if (!has(notes, text)) {
    notes.push(text);
  }
}

// Plans one operation on one column of a table, or on its rows if the column is ''.
function planAccess(need, operationName, column) {
  var operation = OPERATIONS[operationName];
  var isForRows = column === '' && operationName === 'read';
  var conditions = isForRows && need.onlyRows ? need.onlyRows : [''];
  var added = {};

  function plannedAt(name) {
    return added[operation + ' ' + name] || wanted[operation + ' ' + name];
  }

  var isSafe = familyOf(need.table).every(function (table) {
    var names = namesFor(table, column);
    var original = decidingName(names, operation);
    var planned = names.slice(0, names.indexOf(original) + 1).filter(plannedAt)[0];
    if (original === '' || (planned && plannedAt(planned).original === original)) {
      return true;
    }

    var acls = theirACLs(original, operation);
    var hasOnlyDenials = allowsOf(acls).length === 0;
    if (hasOnlyDenials || acls.some(mayDeny)) {
      note('a Deny-Unless ACL on ' + original + ' may still refuse the account. "lc_adapter check" will tell');
    }
    var needsNoGrant = hasOnlyDenials || allowsOf(acls).some(isOpen);
    if (needsNoGrant && !planned) {
      return true;
    }

    var name = nameToGrant(need, table, column, original, planned);
    if (name !== original && !canCopy(table, acls)) {
      note('grant ' + operationName + ' on ' + table + ' yourself. The ACLs on ' + original + ' cannot be copied safely');
      return !planned; // Otherwise a parent's new ACL would hide them.
    }
    added[operation + ' ' + name] = {name: name, operation: operation, original: original, conditions: conditions};
    return true;
  });

  if (!isSafe) {
    note('grant ' + operationName + ' on ' + need.table + ' yourself. A new ACL there would change a table that extends it');
    return;
  }
  Object.keys(added).forEach(function (key) {
    wanted[key] = added[key];
  });
}

// The role gets single columns. It gets table.* only if it reads them all, or if no ACL guards them but that of
// all tables. planned is the name of a parent's new ACL, if that would otherwise decide.
function nameToGrant(need, table, column, original, planned) {
  if (column === '') {
    return table;
  }
  var isForAnyColumn = function (name) {
    return name.slice(-2) === '.*';
  };
  var isUnguarded = original === '*.*' && !need.keepsSecrets;
  var mayBeForAll = isUnguarded || (need.readsAllColumns && isForAnyColumn(original));
  return mayBeForAll && (!planned || isForAnyColumn(planned)) ? table + '.*' : table + '.' + column;
}

// A script runs differently in another scope. And what a Deny-Unless ACL decides on its own is not documented.
function canCopy(table, acls) {
  var areGlobal = acls.every(function (acl) {
    return acl.isGlobal;
  });
  return tableNamed(table).isGlobal && areGlobal && allowsOf(acls).length > 0;
}

// Returns all columns of a table but those that hold passwords.
function allColumnsOf(table) {
  var columns = [];
  lineOf(table).forEach(function (name) {
    eachRow('sys_dictionary', 'name', '=', name, function (row) {
      var isPassword = has(['password', 'password2'], textOf(row, 'internal_type'));
      if (textOf(row, 'element') !== '' && !isPassword) {
        columns.push(textOf(row, 'element'));
      }
    });
  });
  return columns;
}

function planTable(need) {
  var row = new GlideRecord(need.table);
  function existing(columns) {
    return columns.split(' ').filter(function (column) {
      return column !== '' && row.isValidField(column);
    });
  }
  if (!tableNamed(need.table).servesAPI) {
    note(need.table + ' does not allow access by web services, so no ACL opens it to the adapter');
  }

  var read = existing(need.read).concat(need.readsAllColumns ? allColumnsOf(need.table) : []);
  var columns = {
    read: read,
    query_range: existing(need.query_range),
    query_match: existing(need.query_match),
    conditional_table_query_range: []
  };
  Object.keys(columns).forEach(function (operationName) {
    [''].concat(columns[operationName]).forEach(function (column) {
      planAccess(need, operationName, column);
    });
  });
}

// Returns the ACLs of a table that no query_range ACL covers. They follow read access.
function rangeACLsOf(need) {
  var operation = OPERATIONS.query_range;
  var isCovered = familyOf(need.table).some(function (table) {
    return decidingName(namesFor(table, '').concat(namesFor(table, 'sys_id')), operation) !== '';
  });
  if (ADD_RANGE_ACLS !== true || isCovered) {
    return [];
  }
  var attribute = idsOf('sys_security_attribute', 'name', HAS_RIGHTS_TO_READ)[0];
  if (!attribute || !tableNamed(need.table).isGlobal) {
    note('create the query_range ACLs of ' + need.table + ' yourself. It is in another scope, or the attribute ' +
      HAS_RIGHTS_TO_READ + ' is missing');
    return [];
  }
  return [need.table, need.table + '.*'].map(function (name) {
    return {
      name: name,
      operation: operation,
      description: MARK + 'whoever may read',
      attribute: attribute,
      roleIDs: idsOf(ROLES, 'name', 'public')
    };
  });
}

// Returns the ACLs of one name. A description tells all that goes into its ACL, so a changed one is made anew.
function aclsOf(entry) {
  var originals = entry.name === entry.original ? [] : theirACLs(entry.original, entry.operation);
  var copies = originals.map(function (original) {
    var roleIDs = roleIDsOf(original.id);
    return {
      name: entry.name,
      operation: entry.operation,
      description: MARK + 'a copy of ' + original.name + ' ' + original.id + ', version ' + original.version +
        ', roles ' + digestOf(roleIDs.join()),
      copyOf: original.id,
      roleIDs: roleIDs
    };
  });
  return copies.concat(entry.conditions.map(function (condition) {
    return {
      name: entry.name,
      operation: entry.operation,
      description: MARK + 'the role' + (condition ? ', for the named rows ' + digestOf(condition) : ''),
      condition: condition
    };
  }));
}

function digestOf(text) {
  var sum = 0;
  for (var i = 0; i < text.length; i++) {
    sum = (sum * 31 + text.charCodeAt(i)) % 2147483647;
  }
  return sum.toString(16);
}

// ---- Carrying it out ----

function createRole() {
  var role = new GlideRecord(ROLES);
  role.initialize();
  role.setValue('name', ROLE);
  role.setValue('description', MARK + 'it reads logs and security settings through the Table API');
  role.insert();
  expect(ourRoleID(), 'create the role');
  return ourRoleID();
}

// The ACL is inactive, so it decides nothing yet.
function createACL(acl, roleID) {
  var row = rowOf(ACLS, acl.copyOf);
  if (row) { // Inserting a row that was read makes a copy, with every column that this release has.
    row.setValue('sys_update_name', '');
    row.setValue('sys_policy', '');
    row.setValue('sys_package', 'global');
  } else {
    row = new GlideRecord(ACLS);
    row.initialize();
    row.setValue('type', 'record');
    row.setValue('operation', acl.operation);
    row.setValue('decision_type', 'allow');
    row.setValue('admin_overrides', false);
    row.setValue('condition', acl.condition || '');
    row.setValue('security_attribute', acl.attribute || '');
  }
  row.setValue('name', acl.name);
  row.setValue('description', acl.description);
  row.setValue('active', false);
  acl.id = String(row.insert() || '');

  var stored = rowOf(ACLS, acl.id);
  var isAsMeant = stored && acl.id !== acl.copyOf && !isTrue(stored, 'active') &&
    textOf(stored, 'description') === acl.description && textOf(stored, 'name') === acl.name &&
    (acl.copyOf || textOf(stored, 'condition') === (acl.condition || ''));
  expect(isAsMeant, 'create ' + labelOf(acl));
  setRoles(acl, acl.roleIDs || [roleID]);
}

// Where Explicit Roles is on, a new ACL gets snc_internal, which every employee has. That must go again.
function setRoles(acl, roleIDs) {
  roleIDs.forEach(function (id) {
    if (!has(roleIDsOf(acl.id), id)) {
      var row = new GlideRecord(ACL_ROLES);
      row.initialize();
      row.setValue('sys_security_acl', acl.id);
      row.setValue('sys_user_role', id);
      row.insert();
    }
  });
  idsOf(ACL_ROLES, 'sys_security_acl', acl.id).forEach(function (id) {
    if (!has(roleIDs, textOf(rowOf(ACL_ROLES, id), 'sys_user_role'))) {
      deleteRow(ACL_ROLES, id);
    }
  });
  expect(hasRoles(acl, roleIDs), 'set the roles of ' + labelOf(acl));
}

function hasRoles(acl, roleIDs) {
  var stored = roleIDsOf(acl.id);
  return stored.concat(roleIDs).every(function (id) {
    return has(stored, id) && has(roleIDs, id);
  });
}

// Saving an ACL may give it snc_internal again. After a failure, all that were switched on go off.
function activateAll(acls, roleID) {
  var active = [];
  try {
    inOrderOfRemoval(acls).reverse().forEach(function (acl) {
      active.unshift(acl);
      setActive(acl, true);
      setRoles(acl, acl.roleIDs || [roleID]);
    });
  } catch (error) {
    active.forEach(function (acl) {
      setActive(acl, false);
    });
    throw error;
  }
}

function keyOf(acl) {
  return acl.operation + ' ' + acl.name + ' ' + acl.description;
}

function planAll() {
  var absent = [];
  var acls = [];
  NEEDS.forEach(function (need) {
    if (tableNamed(need.table)) {
      planTable(need);
      acls = acls.concat(rangeACLsOf(need));
    } else {
      absent.push(need.table);
    }
  });
  if (absent.length > 0) {
    say('This instance lacks these tables, which are passed over: ' + absent.join(', '));
  }
  UNKNOWN_TABLES.forEach(function (table) {
    note('grant read access to ' + table);
  });
  Object.keys(wanted).forEach(function (key) {
    acls = acls.concat(aclsOf(wanted[key]));
  });
  return acls;
}

run(function () {
  var roleID = ourRoleID();
  var acls = planAll();
  var wantedKeys = acls.map(keyOf);
  var isUpToDate = function (acl) {
    return acl.isActive && has(wantedKeys, keyOf(acl));
  };
  var existing = ourACLs();
  var existingKeys = existing.filter(isUpToDate).map(keyOf);
  var missing = acls.filter(function (acl) {
    return !has(existingKeys, keyOf(acl));
  });

  if (!roleID) {
    say('Create the role ' + ROLE + '.');
  }
  missing.forEach(function (acl) {
    say('Add ' + labelOf(acl));
  });
  var outdated = planRemoval(existing.filter(function (acl) {
    return !isUpToDate(acl);
  }));
  notes.forEach(function (text) {
    say('BY HAND: ' + text + '.');
  });
  say('ACLs: ' + missing.length + ' to add, ' + outdated.length + ' to remove, ' + existingKeys.length + ' up to date.');
  if (roleID && missing.length + outdated.length === 0) {
    return null;
  }

  return function () {
    roleID = roleID || createRole();
    missing.forEach(function (acl) {
      createACL(acl, roleID);
    });
    activateAll(missing, roleID);
    outdated.forEach(removeACL);
    say('Now give the roles ' + ROLE + ' and snc_read_only to the adapter\'s account.');
  };
});
