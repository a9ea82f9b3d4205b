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

// An administrator passes the test for any role but these, and those that need elevation.
var ROLES_ABOVE_ADMIN = ['nobody', 'maint'];

// Tells whether administrators surely pass an ACL.
function admitsAdmins(acl) {
  var roles = roleIDsOf(acl.id);
  var isAboveAdmin = function (id) {
    var role = rowOf(ROLES, id);
    return !role || has(ROLES_ABOVE_ADMIN, textOf(role, 'name')) || isTrue(role, 'elevated_privilege');
  };
  var overrides = acl.adminOverrides && !roles.some(isAboveAdmin);
  var asksOnlyForRole = !acl.hasTest && acl.attribute === '' && !roles.every(isAboveAdmin);
  return overrides || asksOnlyForRole;
}

function mayDeny(acl) {
  return acl.isDenial && !isOpen(acl);
}

// Returns the Allow-If ACLs that hold for every row. What decides at a name that has none is not documented.
function allowsOf(acls) {
  return acls.filter(function (acl) {
    return !acl.isDenial && !acl.isForSomeRows;
  });
}

// Returns the type of each column of a table, by name.
function columnsOf(table) {
  var known = tableNamed(table);
  if (!known.columns) {
    known.columns = {};
    var inherited = known.parent ? columnsOf(known.parent) : {};
    Object.keys(inherited).forEach(function (column) {
      known.columns[column] = inherited[column];
    });
    eachRow('sys_dictionary', 'name', '=', table, function (row) {
      if (textOf(row, 'element') !== '') {
        known.columns[textOf(row, 'element')] = textOf(row, 'internal_type');
      }
    });
  }
  return known.columns;
}

function isPassword(table, column) {
  return has(['password', 'password2'], columnsOf(table)[column]);
}

// Tells whether an ACL on a type, such as *.[script], covers a column. Its place in the order is not documented.
function hasACLOnType(table, column, operation) {
  return theirACLs('*.[' + columnsOf(table)[column] + ']', operation).length > 0;
}

// Tells whether some column of a table, or of one that extends it, passes a test.
function hasColumn(table, test) {
  return familyOf(table).some(function (member) {
    return Object.keys(columnsOf(member)).some(function (column) {
      return test(member, column);
    });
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

  // The platform may pass over a name that has no Allow-If ACL. A new ACL behind that name could then hide the next.
  function hidesNextAllow(names) {
    var next = names.filter(function (name) {
      return allowsOf(theirACLs(name, operation)).length > 0;
    })[0];
    var planned = names.slice(0, names.indexOf(next) + 1).filter(plannedAt)[0];
    return planned !== undefined && plannedAt(planned).original !== next;
  }

  var isSafe = familyOf(need.table).every(function (table) {
    var names = namesFor(table, column);
    var original = decidingName(names, operation);
    var planned = names.slice(0, names.indexOf(original) + 1).filter(plannedAt)[0];
    if (original === '' || (planned && plannedAt(planned).original === original)) {
      return true;
    }

    var acls = theirACLs(original, operation);
    var isUnclear = allowsOf(acls).length === 0;
    if (isUnclear || acls.some(mayDeny)) {
      note('a Deny-Unless or Applies-To ACL on ' + original + ' may still refuse the account. "lc_adapter check" will tell');
    }
    var needsNoGrant = isUnclear || allowsOf(acls).some(isOpen);
    if (needsNoGrant && !planned) {
      return !hidesNextAllow(names);
    }

    var name = nameToGrant(need, table, column, operation, original, planned);
    var mayHideType = column !== '' && hasACLOnType(table, column, operation);
    if (name !== original && (mayHideType || !canCopy(table, acls))) {
      note('grant ' + operationName + ' on ' + table + ' yourself. The ACLs on ' + original + ' cannot be copied safely');
      return !planned; // Otherwise a parent's new ACL would hide them.
    }
    added[operation + ' ' + name] = {
      name: name,
      operation: operation,
      original: original,
      conditions: conditions,
      detail: table === need.table ? '' : ', as its rows are rows of ' + need.table
    };
    return true;
  });

  if (!isSafe) {
    var path = column === '' ? need.table : need.table + '.' + column;
    note('grant ' + operationName + ' on ' + path + ' yourself. A new ACL there would change a table that extends it');
    return;
  }
  Object.keys(added).forEach(function (key) {
    wanted[key] = added[key];
  });
}

// The role gets single columns. It gets table.* only if it reads them all, or if the table holds no secret and no
// ACL guards its columns but that of all tables. planned is the name of a parent's new ACL, if that would decide.
function nameToGrant(need, table, column, operation, original, planned) {
  if (column === '') {
    return table;
  }
  var isForAnyColumn = function (name) {
    return name.slice(-2) === '.*';
  };
  var hasACLOnItsType = function (member, other) {
    return hasACLOnType(member, other, operation);
  };
  var isUnguarded = original === '*.*' && !need.hasSecretColumns && !hasColumn(table, isPassword);
  var mayBeForAll = isUnguarded || (need.readsAllColumns && isForAnyColumn(original));
  var wouldDecide = !planned || isForAnyColumn(planned);
  return mayBeForAll && wouldDecide && !hasColumn(table, hasACLOnItsType) ? table + '.*' : table + '.' + column;
}

// A script runs differently in another scope. And a local security attribute belongs to one ACL, and goes with it.
function canCopy(table, acls) {
  var standsAlone = function (acl) {
    var attribute = rowOf('sys_security_attribute', acl.attribute);
    return acl.isGlobal && !(attribute && isTrue(attribute, 'is_localized'));
  };
  return tableNamed(table).isGlobal && acls.every(standsAlone) && allowsOf(acls).length > 0;
}

function allColumnsButPasswords(table) {
  return Object.keys(columnsOf(table)).filter(function (column) {
    return !isPassword(table, column);
  });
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

  var read = existing(need.read).concat(need.readsAllColumns ? allColumnsButPasswords(need.table) : []);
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

// Returns the pair of ACLs that lets ranges follow read access, for a table that has no query_range ACL of its own.
function rangeACLsOf(need) {
  var operation = OPERATIONS.query_range;
  var isForRanges = function (acl) {
    return acl.operation === operation;
  };
  var hasOwn = lineOf(need.table).concat(familyOf(need.table)).some(function (table) {
    return theirACLsOn(table).some(isForRanges);
  });
  if (ADD_RANGE_ACLS !== true || hasOwn) {
    return [];
  }
  var attribute = idsOf('sys_security_attribute', 'name', HAS_RIGHTS_TO_READ)[0];
  if (!attribute || !tableNamed(need.table).isGlobal) {
    note('create the query_range ACLs of ' + need.table + ' yourself. It is in another scope, or the attribute ' +
      HAS_RIGHTS_TO_READ + ' is missing');
    return [];
  }
  return [need.table, need.table + '.*'].map(function (name) {
    return plannedACL(KINDS.range, {name: name, operation: operation}, idsOf(ROLES, 'name', 'public'), {
      security_attribute: attribute
    });
  });
}

// values are the row's columns. Its id follows from them, so an ACL that should change is made anew.
function plannedACL(kind, place, roleIDs, values) {
  values.type = 'record';
  values.name = place.name;
  values.operation = place.operation;
  var contents = Object.keys(values).sort().map(function (column) {
    return column + '=' + values[column];
  });
  return {
    id: idFor(kind, contents.concat(roleIDs).join('\n'), sealOf(values, roleIDs)),
    name: place.name,
    operation: place.operation,
    detail: place.detail,
    roleIDs: roleIDs,
    values: values
  };
}

// A copy takes these, the TESTS, and any other column that this release has.
var SWITCHES = ['decision_type', 'admin_overrides', 'advanced'];

function copyOf(original, entry) {
  var row = rowOf(ACLS, original.id);
  var values = {};
  TESTS.concat(SWITCHES, Object.keys(columnsOf(ACLS))).forEach(function (column) {
    var isRowsOwn = column.indexOf('sys_') === 0 || has(['active', 'description'], column);
    if (!isRowsOwn && textOf(row, column) !== '') {
      values[column] = textOf(row, column);
    }
  });
  var copy = plannedACL(KINDS.copy, entry, roleIDsOf(original.id), values);
  copy.detail = ': that of ' + original.name + ' (' + original.id + ')';
  return copy;
}

// Administrators pass the test for any role. Where they may have been kept out, a script keeps them out of this too.
function grantOf(entry, condition) {
  var admitsThem = allowsOf(theirACLs(entry.original, entry.operation)).some(admitsAdmins);
  var values = {decision_type: 'allow', admin_overrides: admitsThem ? '1' : '0', condition: condition};
  if (!admitsThem) {
    values.advanced = '1';
    values.script = "answer = !gs.hasRole('admin');";
  }
  var grant = plannedACL(KINDS.grant, entry, [ROLE_ID], values);
  grant.detail += condition ? ', only where ' + condition : '';
  return grant;
}

function aclsOf(entry) {
  var originals = entry.name === entry.original ? [] : theirACLs(entry.original, entry.operation);
  var copies = originals.map(function (original) {
    return copyOf(original, entry);
  });
  return copies.concat(entry.conditions.map(function (condition) {
    return grantOf(entry, condition);
  }));
}

// ---- Carrying it out ----

function insert(table, id, values) {
  var row = new GlideRecord(table);
  row.initialize();
  row.setNewGuidValue(id);
  Object.keys(values).forEach(function (column) {
    if (row.isValidField(column)) {
      row.setValue(column, values[column]);
    }
  });
  var madeID = String(row.insert() || '');
  if (madeID !== '' && madeID !== id) { // The script could never find it again.
    deleteRow(table, madeID);
  }
  expect(rowOf(table, id), 'create a row of ' + table + ' with a given id');
}

function createRole() {
  insert(ROLES, ROLE_ID, {name: ROLE, description: 'Lets lc_adapter read logs and security settings.'});
}

// The ACL is inactive, so it decides nothing yet.
function createACL(acl) {
  var values = {active: '0', description: 'Made by the script of lc_adapter: ' + labelOf(acl)};
  Object.keys(acl.values).forEach(function (column) {
    values[column] = acl.values[column];
  });
  insert(ACLS, acl.id, values);

  var stored = rowOf(ACLS, acl.id);
  var isAsMeant = TESTS.concat(Object.keys(acl.values)).every(function (column) {
    var meant = acl.values[column] || '';
    var isSwitchAsMeant = has(['0', '1'], meant) && isTrue(stored, column) === (meant === '1');
    return !stored.isValidField(column) || isSwitchAsMeant || textOf(stored, column) === meant;
  });
  expect(isAsMeant && !isTrue(stored, 'active'), 'store every column of ' + labelOf(acl));
  setRoles(acl, acl.roleIDs);
}

function idOf(acl) {
  return acl.id;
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
  var ids = acls.map(idOf);
  return acls.filter(function (acl, place) { // Two originals may be alike, and one copy serves both.
    return ids.indexOf(acl.id) === place;
  });
}

run(function () {
  var hasRole = roleExists();
  var acls = planAll();
  var wantedIDs = acls.map(idOf);
  var isToStay = function (acl) { // A pair for ranges stays until the twin removes it.
    return acl.isActive && (has(wantedIDs, acl.id) || kindOf(acl) === KINDS.range);
  };
  var existing = ourACLs();
  var staying = existing.filter(isToStay);
  var stayingIDs = staying.map(idOf);
  var toRepair = staying.filter(function (acl) {
    return acl.hasStrayRole;
  });
  var missing = acls.filter(function (acl) {
    return !has(stayingIDs, acl.id);
  });
  var copies = missing.filter(function (acl) {
    return kindOf(acl) === KINDS.copy;
  });

  if (!hasRole) {
    say('Create the role ' + ROLE + '.');
  }
  missing.forEach(function (acl) {
    say('Add ' + labelOf(acl));
  });
  var outdated = planRemoval(existing.filter(function (acl) {
    return !isToStay(acl);
  }), existing);
  toRepair.forEach(function (acl) {
    say('Take snc_internal from ' + labelOf(acl));
  });
  staying.forEach(function (acl) {
    if (acl.isEdited) {
      note('this ACL has been edited, and is left so. To have it made anew, deactivate it and run this again: ' + labelOf(acl));
    }
  });
  notes.forEach(function (text) {
    say('BY HAND: ' + text + '.');
  });
  say('ACLs: ' + missing.length + ' to add (' + copies.length + ' of them copies), ' +
    outdated.length + ' to remove, ' + stayingIDs.length + ' to keep.');
  if (hasRole && missing.length + outdated.length + toRepair.length === 0) {
    return null;
  }

  return function () {
    if (!hasRole) {
      createRole();
    }
    toRepair.forEach(function (acl) {
      setRoles(acl, []);
    });
    removeAll(outdated.filter(isInactive)); // A run that has failed leaves these, and they may be needed anew.
    missing.forEach(createACL);
    switchAll(missing, true);
    removeAll(outdated.filter(isActive));
    say('Now give the roles ' + ROLE + ' and snc_read_only to the adapter\'s account.');
  };
});
