// A model of an instance's ACL tables: enough of GlideRecord to run the scripts, and a judge of who may read what.
// It shares nothing with the scripts. Where the platform's behaviour is unconfirmed, it has each reading.

const db = {};
const printed = [];
const model = {
  explicitRoles: true, // an ACL that is saved without a role gets snc_internal
  dropsConditions: false, // every query returns the whole table
  droppedColumn: '', // an insert leaves it out, and gives no error
  choosesIDs: false, // an insert ignores the id that it is given
  refusedTable: '', // writes to it do nothing, and give no error
  failAtWrite: 0, // the write of this number throws
  cutOffAtWrite: Infinity, // the write of this number throws, and so does each later one
  writes: 0,
  cacheResets: 0,
};
const operationIDs = {
  read: 'read',
  query_range: 'e66cf897b7300210240b06dd1e11a9fd',
  query_match: '521c7497b7300210240b06dd1e11a979',
  conditional_table_query_range: '7aad4c50b7f4621062b62181ce11a918',
};

let lastID = 0;
const columnsByTable = {};
const rowsOf = (table) => (db[table] ??= new Map());
const all = (table) => [...rowsOf(table).values()];
const stored = (value) => (value === true ? '1' : value === false ? '0' : String(value ?? ''));

function put(table, row) {
  const saved = Object.fromEntries(Object.entries(row).map(([column, value]) => [column, stored(value)]));
  saved.sys_id ||= 'id' + ++lastID;
  rowsOf(table).set(saved.sys_id, saved);
  return saved.sys_id;
}

function mayWrite(table) {
  if (++model.writes === model.failAtWrite || model.writes >= model.cutOffAtWrite) {
    throw new Error('the database has gone away');
  }
  return table !== model.refusedTable;
}

// Stock business rules rewrite an ACL's description when it is active, and when its roles change.
function rewriteDescription(id) {
  const rule = rowsOf('sys_security_acl').get(id);
  if (rule) rule.description = 'Allow read for records in ' + rule.name;
}

function afterSave(table, id) {
  const row = rowsOf(table).get(id);
  if (table === 'sys_security_acl_role') rewriteDescription(row.sys_security_acl);
  if (table === 'sys_security_acl' && row.active === '1') rewriteDescription(id);
  const hasRole = () => all('sys_security_acl_role').some((link) => link.sys_security_acl === id);
  if (table === 'sys_security_acl' && model.explicitRoles && !hasRole()) {
    put('sys_security_acl_role', {sys_security_acl: id, sys_user_role: 'snc_internal'});
  }
}

const tablesOfTheModel = /^(sys_security_acl|sys_security_acl_role|sys_user_role|sys_user_has_role|sys_group_has_role|sys_user_role_contains|sys_db_object|sys_dictionary|sys_security_attribute)$/;

class GlideRecord {
  constructor(table) {
    this.table = table;
    this.row = {};
  }
  initialize() { this.row = {}; }
  isValidField(column) {
    return tablesOfTheModel.test(this.table) || lineage(this.table).some((t) => columnsByTable[t].includes(column));
  }
  addQuery(column, operator, value) {
    this.matches = {
      '=': (row) => row[column] === value,
      STARTSWITH: (row) => (row[column] ?? '').startsWith(value),
    }[operator];
  }
  query() { this.found = all(this.table).filter((row) => model.dropsConditions || this.matches(row)); }
  next() { return this.load(this.found.shift()); }
  get(id) { return this.load(rowsOf(this.table).get(id)); }
  load(row) {
    this.row = {...row};
    return row !== undefined;
  }
  getValue(column) { return this.row[column] || null; }
  setValue(column, value) { this.row[column] = value; }
  setNewGuidValue(id) { this.newID = id; }
  insert() {
    if (!mayWrite(this.table)) return null;
    if (rowsOf(this.table).has(this.newID)) return null;
    const id = put(this.table, {...this.row, [model.droppedColumn]: '', sys_id: model.choosesIDs ? '' : this.newID});
    afterSave(this.table, id);
    return id;
  }
  update() {
    if (mayWrite(this.table)) afterSave(this.table, put(this.table, this.row));
  }
  deleteRecord() {
    if (mayWrite(this.table)) rowsOf(this.table).delete(this.row.sys_id);
  }
}

const gs = {print: (text) => printed.push(text)};
const GlideSecurityManager = {get: () => ({reset: () => model.cacheResets++})};

// ---- Furnishing ----

for (const name of ['public', 'snc_internal', 'admin', 'itil', 'hr', 'nobody']) {
  put('sys_user_role', {sys_id: name, name});
}
for (const name of ['UserIsAuthenticated', 'UserIsAuthenticatedAndHasRightsToRead', 'NetworkCriteria']) {
  put('sys_security_attribute', {sys_id: 'attribute ' + name, name});
}

const typeOf = (column) => (column.includes('password') ? 'password2' : column === 'name' ? 'text' : 'string');

// A table's id is its name.
function table(name, columns, more = {}) {
  put('sys_db_object', {sys_id: name, name, sys_scope: 'global', ws_access: true, ...more});
  columnsByTable[name] = columns.split(' ').filter(Boolean);
  for (const element of columnsByTable[name]) {
    put('sys_dictionary', {name, element, internal_type: typeOf(element)});
  }
}

put('sys_db_object', {sys_id: 'sys_security_acl', name: 'sys_security_acl', ws_access: true});
put('sys_dictionary', {name: 'sys_security_acl', element: 'u_later'});

function acl(name, roles, more = {}) {
  const id = put('sys_security_acl', {
    name, type: 'record', active: true, decision_type: 'allow', sys_scope: 'global', sys_mod_count: 0,
    ...more,
    operation: operationIDs[more.operation ?? 'read'],
  });
  for (const role of roles.split(' ').filter(Boolean)) {
    put('sys_security_acl_role', {sys_security_acl: id, sys_user_role: role});
  }
  return id;
}

function lineage(name) {
  const row = rowsOf('sys_db_object').get(name);
  return row ? [name, ...lineage(row.super_class)] : [];
}

// ---- Judging ----

const people = {
  admin: ['admin', 'snc_internal'],
  agent: ['itil', 'snc_internal'],
  recruiter: ['hr', 'snc_internal'],
  employee: ['snc_internal'],
  customer: [],
};

// A test passes those whom it names. u_later stands for a column of a release that the script does not know.
function passes(rule, user, roles, rowName) {
  const meets = (test) => {
    if (test.startsWith('nameIN')) return test.slice('nameIN'.length).split(',').includes(rowName);
    if (test.startsWith('nameSTARTSWITH')) return rowName.startsWith(test.slice('nameSTARTSWITH'.length));
    if (test.startsWith('nameENDSWITH')) return rowName.endsWith(test.slice('nameENDSWITH'.length));
    if (test === "answer = !gs.hasRole('admin');") return user !== 'admin';
    return test.includes(user);
  };
  const tests = [rule.script, rule.condition, rule.u_later].filter(Boolean);
  if (rule.admin_overrides === '1' && user === 'admin' && !rule.roles.includes('nobody')) return true;
  if (rule.roles.length + tests.length === 0 && !rule.security_attribute) return false;
  const holds = (role) => role === 'public' || roles.includes(role) || (user === 'admin' && role !== 'nobody');
  const hasRole = rule.roles.length === 0 || rule.roles.some(holds);
  const hasAttribute = rule.security_attribute !== 'attribute NetworkCriteria' || user === 'agent';
  return hasRole && hasAttribute && tests.every(meets);
}

// Each reading takes the ACLs of each name, the most specific first, and tells whether they let someone in.
const allows = (rules) => rules.filter((rule) => rule.decision_type !== 'deny');
const denials = (rules) => rules.filter((rule) => rule.decision_type === 'deny');
const anyOf = (rules, pass) => rules.length === 0 || rules.some(pass);
const readings = {
  'the first name with any ACL decides': (levels, pass) => {
    const rules = levels.find((level) => level.length > 0) ?? [];
    return denials(rules).every(pass) && anyOf(allows(rules), pass);
  },
  'every denial counts, and the first name with an Allow-If decides': (levels, pass) =>
    denials(levels.flat()).every(pass) && anyOf(levels.map(allows).find((level) => level.length > 0) ?? [], pass),
  'every name counts': (levels, pass) => denials(levels.flat()).every(pass) && anyOf(allows(levels.flat()), pass),
};

// Returns a function that judges by the ACLs as they are now. It tells whether each reading lets the user in.
function judge() {
  const byID = new Map();
  const byName = {};
  for (const row of all('sys_security_acl').filter((row) => row.active === '1' && !row.applies_to)) { // Its row is another.
    byID.set(row.sys_id, {...row, roles: []});
    (byName[row.operation + row.name] ??= []).push(byID.get(row.sys_id));
  }
  for (const link of all('sys_security_acl_role')) {
    byID.get(link.sys_security_acl)?.roles.push(link.sys_user_role);
  }
  const ownRole = all('sys_user_role').find((role) => role.name === 'u_lc_adapter')?.sys_id;

  return (user, operation, name, column, rowName = '') => {
    const tables = [...lineage(name), '*'];
    const names = column ?
      [...tables.map((t) => `${t}.${column}`), `*.[${typeOf(column)}]`, ...tables.map((t) => `${t}.*`)] : tables;
    const levels = names.map((one) => byName[operationIDs[operation] + one] ?? []);
    const roles = people[user] ?? ['snc_internal', ownRole];
    return Object.values(readings).map((reading) => reading(levels, (rule) => passes(rule, user, roles, rowName)));
  };
}

// Returns a line for each table, column and operation, with all that everyone but the collector may do.
function accessOfOthers() {
  const may = judge();
  const lines = [];
  for (const name of Object.keys(columnsByTable)) {
    for (const column of ['', ...lineage(name).flatMap((t) => columnsByTable[t])]) {
      for (const operation of Object.keys(operationIDs)) {
        const verdicts = Object.keys(people).map((user) => user + '=' + may(user, operation, name, column).map(Number).join(''));
        lines.push(`${operation} ${name}.${column} ${verdicts.join(' ')}`);
      }
    }
  }
  return lines;
}

// Takes a table or table.column, and tells whether every reading lets the collector in.
function collectorMay(operation, path, rowName) {
  const [name, column] = path.split('.');
  return judge()('collector', operation, name, column, rowName).every(Boolean);
}

function contents() {
  return ['sys_security_acl', 'sys_security_acl_role', 'sys_user_role', 'sys_user_has_role', 'sys_group_has_role']
    .flatMap((name) => all(name).map((row) => name + JSON.stringify(row)));
}
