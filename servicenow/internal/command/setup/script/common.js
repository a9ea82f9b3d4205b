// ---- Reading and writing rows ----

var ACLS = 'sys_security_acl';
var ACL_ROLES = 'sys_security_acl_role';
var ROLES = 'sys_user_role';

// The script knows its own rows by their ids, as the platform rewrites the description of an ACL.
// Each id is this prefix, one digit for the kind of row, and a digest of all that goes into the row.
var ID_PREFIX = '1cada97e' + digestOf(ROLE).slice(0, 4);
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

function idFor(kind, contents) {
  return ID_PREFIX + kind + digestOf(contents);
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
    version: textOf(row, 'sys_mod_count'),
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

function ourACLs() {
  var acls = [];
  eachRow(ACLS, 'sys_id', 'STARTSWITH', ID_PREFIX, function (row) {
    acls.push(aclOf(row));
  });
  return acls;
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

// A copy stays if someone has since put an ACL beside it. Without the copy, that one alone would decide.
function isStillNeeded(acl) {
  return acl.isActive && kindOf(acl) !== KINDS.grant && theirACLs(acl.name, acl.operation).length > 0;
}

// Says what becomes of some of our ACLs, and returns those that are to go.
function planRemoval(acls) {
  return inOrderOfRemoval(acls).filter(function (acl) {
    if (isStillNeeded(acl)) {
      say('BY HAND: another ACL has been put beside this one, so it stays. Remove it if it is not wanted: ' + labelOf(acl));
      return false;
    }
    say('Remove ' + labelOf(acl));
    return true;
  });
}

function setActive(acl, isActive) {
  var row = rowOf(ACLS, acl.id);
  row.setValue('active', isActive);
  row.update();
  expect(isTrue(rowOf(ACLS, acl.id), 'active') === isActive, 'switch ' + labelOf(acl));
}

// It is switched off first, as an ACL that has lost its roles may let everyone in, or nobody.
function removeACL(acl) {
  setActive(acl, false);
  idsOf(ACL_ROLES, 'sys_security_acl', acl.id).forEach(function (id) {
    deleteRow(ACL_ROLES, id);
  });
  deleteRow(ACLS, acl.id);
}

var ROLE_ID = idFor(KINDS.role, ROLE);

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
