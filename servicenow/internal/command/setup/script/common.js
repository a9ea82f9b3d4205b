// ---- Reading and writing rows ----

var ACLS = 'sys_security_acl';
var ACL_ROLES = 'sys_security_acl_role';
var ROLES = 'sys_user_role';

// The script knows its own rows by their ids, as the platform rewrites the description of an ACL.
// Each id is this prefix, one digit for the kind of row, a digest of all that goes into the row, and a seal.
var MARK = '1cada97e';
var ID_PREFIX = MARK + digestOf(ROLE).slice(0, 4);
var SEAL_DIGITS = 6;
var KINDS = {grant: '1', copy: '2', range: '3', role: '4'};

// The operations, with the values that an ACL stores for them.
var OPERATIONS = {
  read: 'read',
  query_range: 'e66cf897b7300210240b06dd1e11a9fd',
  query_match: '521c7497b7300210240b06dd1e11a979',
  conditional_table_query_range: '7aad4c50b7f4621062b62181ce11a918'
};

// Returns 19 hexadecimal digits. It only has to tell the script's own rows apart.
function digestOf(text) {
  return [31, 8191, 524287].map(function (factor) {
    var sum = 0;
    for (var i = 0; i < text.length; i++) {
      sum = (sum * factor + text.charCodeAt(i)) % 2147483647;
    }
    return ('0000000' + sum.toString(16)).slice(-7);
  }).join('').slice(0, 19);
}

function idFor(kind, contents, seal) {
  return ID_PREFIX + kind + digestOf(contents).slice(seal.length) + seal;
}

function say(text) {
  gs.print(text);
}

function textOf(row, column) {
  return row.isValidField(column) ? String(row.getValue(column) || '') : '';
}

function isTrue(row, column) {
  return textOf(row, column) === '1' || textOf(row, column) === 'true';
}

function has(list, item) {
  return list.indexOf(item) >= 0;
}

// Each row is tested again, as the platform drops a condition that it cannot read.
function eachRow(table, column, operator, value, visit) {
  var row = new GlideRecord(table);
  row.addQuery(column, operator, value);
  row.query();
  while (row.next()) {
    var stored = textOf(row, column);
    if (operator === '=' ? stored === value : stored.indexOf(value) === 0) {
      visit(row);
    }
  }
}

function rowOf(table, id) {
  var row = new GlideRecord(table);
  return id && row.get(id) ? row : null;
}

function nameOf(table, id) {
  var row = rowOf(table, id);
  return row ? textOf(row, 'name') : '';
}

// A refused write gives no error, so each is read back.
function expect(hasWorked, what) {
  if (!hasWorked) {
    throw new Error('the instance did not ' + what + '. Elevate to security_admin, and use the scope global');
  }
}

function deleteRow(table, id) {
  var row = rowOf(table, id);
  if (row) {
    row.deleteRecord();
  }
  expect(!rowOf(table, id), 'delete a row of ' + table);
}

function idsOf(table, column, value) {
  var ids = [];
  eachRow(table, column, '=', value, function (row) {
    ids.push(textOf(row, 'sys_id'));
  });
  return ids;
}

// ---- Tables ----

var knownTables = {};

// Returns null for a table that the instance lacks.
function tableNamed(name) {
  if (!knownTables.hasOwnProperty(name)) {
    knownTables[name] = null;
    eachRow('sys_db_object', 'name', '=', name, function (row) {
      var parent = rowOf('sys_db_object', textOf(row, 'super_class'));
      knownTables[name] = {
        id: textOf(row, 'sys_id'),
        parent: parent ? textOf(parent, 'name') : '',
        isGlobal: isGlobal(row),
        servesAPI: !row.isValidField('ws_access') || isTrue(row, 'ws_access')
      };
    });
  }
  return knownTables[name];
}

function isGlobal(row) {
  return has(['', 'global'], textOf(row, 'sys_scope'));
}

// Returns a table, its parent, and so on.
function lineOf(table) {
  var line = [];
  for (var name = table; name && tableNamed(name); name = tableNamed(name).parent) {
    line.push(name);
  }
  return line;
}

// ---- ACLs ----

function aclOf(row) {
  return {
    id: textOf(row, 'sys_id'),
    name: textOf(row, 'name'),
    operation: textOf(row, 'operation'),
    attribute: textOf(row, 'security_attribute'),
    isActive: isTrue(row, 'active'),
    isDenial: textOf(row, 'decision_type') === 'deny',
    isGlobal: isGlobal(row),
    adminOverrides: isTrue(row, 'admin_overrides'),
    isForSomeRows: textOf(row, 'applies_to') !== '',
    hasTest: textOf(row, 'condition') + textOf(row, 'script').trim() + textOf(row, 'applies_to') !== ''
  };
}

function isOurs(acl) {
  return acl.id.indexOf(ID_PREFIX) === 0;
}

function kindOf(acl) {
  return acl.id.charAt(ID_PREFIX.length);
}

// With its roles, these decide who passes an ACL.
var TESTS = ['condition', 'script', 'security_attribute', 'applies_to'];

// The seal in an id shows whether the ACL has been edited since it was made.
function sealOf(values, roleIDs) {
  var tests = TESTS.map(function (column) {
    return values[column] || '';
  });
  var roles = roleIDs.filter(function (id, place) {
    return roleIDs.indexOf(id) === place;
  });
  return digestOf(tests.concat(roles.sort()).join('\n')).slice(-SEAL_DIGITS);
}

// A stray role is the snc_internal that the platform gives to an ACL without roles, if a run was cut off just then.
function ourACLOf(row) {
  var acl = aclOf(row);
  var values = {};
  TESTS.forEach(function (column) {
    values[column] = textOf(row, column);
  });
  var seal = acl.id.slice(-SEAL_DIGITS);
  acl.roleIDs = roleIDsOf(acl.id);
  var hasOnlyInternal = acl.roleIDs.length === 1 && nameOf(ROLES, acl.roleIDs[0]) === 'snc_internal';
  acl.hasStrayRole = hasOnlyInternal && sealOf(values, []) === seal;
  acl.isEdited = acl.isActive && !acl.hasStrayRole && sealOf(values, acl.roleIDs) !== seal;
  return acl;
}

function ourACLs() {
  var acls = [];
  eachRow(ACLS, 'sys_id', 'STARTSWITH', ID_PREFIX, function (row) {
    acls.push(ourACLOf(row));
  });
  return acls;
}

function isActive(acl) {
  return acl.isActive;
}

function isInactive(acl) {
  return !acl.isActive;
}

var aclsByTable = {};

// Returns the active ACLs on a table and its columns that the script has not made.
function theirACLsOn(table) {
  if (!aclsByTable.hasOwnProperty(table)) {
    var acls = aclsByTable[table] = [];
    var keep = function (row) {
      var acl = aclOf(row);
      if (textOf(row, 'type') === 'record' && acl.isActive && !isOurs(acl)) {
        acls.push(acl);
      }
    };
    eachRow(ACLS, 'name', '=', table, keep);
    eachRow(ACLS, 'name', 'STARTSWITH', table + '.', keep);
  }
  return aclsByTable[table];
}

function theirACLs(name, operation) {
  return theirACLsOn(name.split('.')[0]).filter(function (acl) {
    return acl.name === name && acl.operation === operation;
  });
}

function roleIDsOf(aclID) {
  var ids = [];
  eachRow(ACL_ROLES, 'sys_security_acl', '=', aclID, function (row) {
    ids.push(textOf(row, 'sys_user_role'));
  });
  return ids.sort();
}

function labelOf(acl) {
  var operation = Object.keys(OPERATIONS).filter(function (name) {
    return OPERATIONS[name] === acl.operation;
  })[0];
  var purposes = {};
  purposes[KINDS.grant] = 'for the role';
  purposes[KINDS.copy] = 'a copy that keeps the access of others';
  purposes[KINDS.range] = 'for whoever may read';
  return operation + ' on ' + acl.name + ', ' + purposes[kindOf(acl)] + (acl.detail || '');
}

// Orders our ACLs so that, as they go one by one, none is left to hide a general one from others.
// They are switched on in the opposite order.
function inOrderOfRemoval(acls) {
  function rankOf(acl) {
    var parts = acl.name.split('.');
    var depth = lineOf(parts[0]).length;
    return 4 * depth + (parts[1] === '*' ? 0 : 2) + (kindOf(acl) === KINDS.copy ? 1 : 0);
  }
  return acls.slice().sort(function (a, b) {
    return rankOf(a) - rankOf(b) || (a.name < b.name ? -1 : Number(a.name > b.name));
  });
}

// ---- Switching and removing ACLs ----

// Someone relies on an ACL of ours if they have edited it, or have put their own beside a copy.
function isAdopted(acl) {
  var hasNeighbour = kindOf(acl) !== KINDS.grant && theirACLs(acl.name, acl.operation).length > 0;
  return acl.isActive && (acl.isEdited || hasNeighbour);
}

// Tells whether an adopted ACL would decide alone without a copy, which is beside it or on a table that extends its own.
function isNeededBy(adopted, copy) {
  var own = copy.name.split('.');
  var other = adopted.name.split('.');
  var isBehind = adopted.operation === copy.operation && own[1] === other[1] && has(lineOf(own[0]), other[0]);
  return copy.isActive && kindOf(copy) !== KINDS.grant && isBehind;
}

// Says what becomes of those of our ACLs that are not wanted, and returns those that are to go.
function planRemoval(unwanted, all) {
  var adopted = all.filter(isAdopted);
  return inOrderOfRemoval(unwanted).filter(function (acl) {
    var isNeeded = has(adopted, acl) || adopted.some(function (other) {
      return isNeededBy(other, acl);
    });
    if (isNeeded) {
      var why = acl.isEdited ? 'this ACL has been edited' : 'another ACL has come to rely on this one';
      say('BY HAND: ' + why + ', so it stays. Remove it if it is not wanted: ' + labelOf(acl));
      return false;
    }
    say('Remove ' + labelOf(acl));
    return true;
  });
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

function setActive(acl, isActive) {
  var row = rowOf(ACLS, acl.id);
  row.setValue('active', isActive);
  row.update();
  expect(isTrue(rowOf(ACLS, acl.id), 'active') === isActive, 'switch ' + labelOf(acl));
  if (isActive) {
    setRoles(acl, acl.roleIDs); // Saving it may have given it snc_internal again.
  }
}

// Switches all or none, as the copies at one name stand for their originals only together.
function switchAll(acls, isActive) {
  var ordered = isActive ? inOrderOfRemoval(acls).reverse() : inOrderOfRemoval(acls);
  var switched = [];
  try {
    ordered.forEach(function (acl) {
      switched.unshift(acl);
      setActive(acl, isActive);
    });
  } catch (error) {
    switchBack(switched, !isActive);
    throw error;
  }
}

function switchBack(acls, isActive) {
  try {
    acls.forEach(function (acl) {
      setActive(acl, isActive);
    });
  } catch (error) {
    say('URGENT: some ACLs could not be switched back, so the access of others may have changed until the next run.');
  }
}

// They are switched off first, as an ACL that has lost its roles may let everyone in, or nobody.
function removeAll(acls) {
  switchAll(acls.filter(isActive), false);
  acls.forEach(function (acl) {
    idsOf(ACL_ROLES, 'sys_security_acl', acl.id).forEach(function (id) {
      deleteRow(ACL_ROLES, id);
    });
    deleteRow(ACLS, acl.id);
  });
}

// ---- Running ----

var ROLE_ID = idFor(KINDS.role, ROLE, '');

function roleExists() {
  var isSomeoneElses = idsOf(ROLES, 'name', ROLE).some(function (id) {
    return id !== ROLE_ID;
  });
  if (isSomeoneElses) {
    throw new Error('a role named ' + ROLE + ' exists, and was not made by this script. Set ROLE to another name');
  }
  return rowOf(ROLES, ROLE_ID) !== null;
}

// plan says what would be done, and returns the function that does it, or null if there is nothing to do.
function run(plan) {
  var carryOut = null;
  try {
    carryOut = plan();
    if (!carryOut) {
      say('There is nothing to change.');
    } else if (APPLY !== true) {
      say('NOTHING WAS CHANGED. To carry this plan out, set APPLY to true at the top, and run the script again.');
    } else {
      carryOut();
      say('Done.');
    }
  } catch (error) {
    say('STOPPED: ' + error.message + '. It is safe to run the script again.');
  }
  if (carryOut && APPLY === true) {
    GlideSecurityManager.get().reset(); // The platform keeps ACLs in a cache.
  }
}
