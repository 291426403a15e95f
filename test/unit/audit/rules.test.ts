import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { RULES } from '../../../src/audit/rules.ts';
import { snapshot } from '../../../src/hook/snapshot.ts';
import { Page } from './page.ts';

const STRING = { type: 'string' };
const TOTAL = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };
const OFFLINE = { name: 'Error', message: 'The warehouse is offline' };
const GENERIC = { name: 'UnknownError', message: 'The invocation failed' };
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const tags = (words) => Array.from(words, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');
const says = (description) => (page) => page.tool({ description });
const hints = (annotations, drops?) => (page) => page.runtime(drops).tool({ annotations });
const returns = (output, definition?) => (page) => page.tool(definition).call({}, output);
const pair =
  (one, other, names = ['first', 'second']) =>
  (page) =>
    page.tool({ name: names[0], description: one }).tool({ name: names[1], description: other });
const rejects = (name, message) => (page) =>
  page.emit('tool-rejected', { name: 'tool', definition: snapshot({}), error: { name, message } });
const bounces =
  (times, away, apart, define = () => ({})) =>
  (page) => {
    page.tool();
    for (let turn = 0; turn < times; turn++) page.wait(apart).remove().wait(away).tool(define(turn));
  };
const sends =
  (input, output = 'Done') =>
  (page) =>
    page.takes({ qty: { type: 'integer' } }).call(input, output);
const answers = (result) => (page) =>
  page
    .message('client-to-server', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'tool' } })
    .message('server-to-client', { jsonrpc: '2.0', id: 1, ...result });
const circular = {};
circular.self = circular;

/** For each rule, pages that raise it, by what the evidence must say, and pages that must not, by why. */
const EXAMPLES = {
  'registration-rejected': {
    fails: {
      'Duplicate tool name.*abort the signal': rejects('InvalidStateError', 'Duplicate tool name'),
      '1 to 128': rejects('InvalidStateError', 'Invalid tool name'),
      'allow="tools"': rejects('NotAllowedError', 'Access is disallowed'),
    },
    passes: {
      accepted: (page) => page.tool(),
      'gone after a reload': (page) => rejects('InvalidStateError', 'Duplicate tool name')(page).load(),
    },
  },
  'registration-churn': {
    fails: { '5 times in 400 ms': bounces(5, 0, 100) },
    passes: {
      'strict mode': bounces(1, 0, 0),
      'changes of route': bounces(8, 600, 300),
      'now and then': bounces(8, 0, 5000),
      'new definitions': bounces(8, 0, 100, (turn) => ({ description: `Shows ${turn} items.` })),
    },
  },
  'deprecated-api': {
    fails: {
      'provideContext\\(\\) was called': (page) => page.emit('deprecated', { api: 'provideContext' }),
      'navigator.modelContext': (page) => page.tool({}, { slot: 'navigator' }),
    },
    passes: { 'a signal': (page) => page.tool().remove() },
  },
  'schema-invalid': {
    fails: {
      '/inputSchema/properties/sku/type': (page) => page.takes({ sku: { type: 'strng', default: 1 } }),
      '/outputSchema/required': (page) => page.tool({ outputSchema: { type: 'object', required: 'total' } }),
      'not an array': (page) => page.tool({ inputSchema: [] }),
    },
    passes: {
      sound: (page) => page.takes({ sku: STRING }),
      absent: (page) => page.tool(),
      'a Zod object': (page) => page.tool({ inputSchema: { type: 'optional', def: {}, parse() {} } }),
      removed: (page) => page.takes({ sku: { type: 'strng' } }).remove(),
    },
  },
  'schema-not-object': {
    fails: { '"string"': (page) => page.tool({ inputSchema: STRING }) },
    passes: {
      'no type': (page) => page.tool({ inputSchema: {} }),
      output: (page) => page.tool({ outputSchema: STRING }),
    },
  },
  'required-unknown': {
    fails: {
      'Did you mean "productId".*/inputSchema/required/0': (page) =>
        page.takes({ productId: STRING }, { required: ['product_id'] }),
      '"constructor"': (page) => page.takes({}, { required: ['constructor'] }),
    },
    passes: {
      declared: (page) => page.takes({ sku: STRING }, { required: ['sku'] }),
      'in a branch': (page) => page.takes({ sku: STRING }, { anyOf: [{ type: 'object', required: ['sku'] }] }),
      'from allOf': (page) => page.takes({}, { required: ['sku'], allOf: [{ properties: { sku: STRING } }] }),
      'a record': (page) => page.takes({}, { required: ['en'], additionalProperties: STRING }),
      'a parameter named required': (page) => page.takes({ required: { type: 'boolean' } }),
    },
  },
  'default-invalid': {
    fails: {
      'The default is 0.*/qty/default': (page) => page.takes({ qty: { type: 'integer', minimum: 1, default: 0 } }),
      '"huge"': (page) =>
        page.takes({ size: { $ref: '#/$defs/size', default: 'huge' } }, { $defs: { size: { enum: ['s', 'm'] } } }),
    },
    passes: {
      fits: (page) => page.takes({ price: { type: 'number', multipleOf: 0.01, default: 19.99 } }),
      'refers to a sibling': (page) => page.takes({ a: STRING, b: { $ref: '#/properties/a', default: 'x' } }),
      'a parameter named default': (page) => page.takes({ default: STRING }),
    },
  },
  'enum-invalid': {
    fails: { '2 can never be sent.*/size/enum/1': (page) => page.takes({ size: { type: 'string', enum: ['1', 2] } }) },
    passes: { nullable: (page) => page.takes({ size: { type: ['string', 'null'], enum: ['s', null] } }) },
  },
  'parameter-undescribed': {
    fails: {
      '"sku" has no description': (page) => page.takes({ sku: { description: ' ' } }),
      toolparamdescription: (page) => page.tool({ inputSchema: { properties: { sku: STRING } } }, { form: true }),
    },
    passes: {
      described: (page) => page.takes({ sku: STRING }),
      'through a reference': (page) =>
        page.tool({ inputSchema: { properties: { a: { $ref: '#/$defs/a' } }, $defs: { a: { description: 'A.' } } } }),
      'on a branch': (page) => page.tool({ inputSchema: { properties: { a: { anyOf: [{ description: 'A.' }] } } } }),
      'an output': (page) => page.tool({ outputSchema: TOTAL }),
    },
  },
  'parameter-secret': {
    fails: { '"apiKey"': (page) => page.takes({ login: { type: 'object', properties: { apiKey: STRING } } }) },
    passes: {
      'a pin on a map': (page) => page.takes({ pin: { type: 'array' } }),
      paging: (page) => page.takes({ pageToken: STRING, maxTokens: { type: 'integer' } }),
    },
  },
  'control-unnamed': {
    fails: { '<input id="zip"> has no name': (page) => page.tool({}, { form: true, unnamed: ['<input id="zip">'] }) },
    passes: { named: (page) => page.tool({}, { form: true }) },
  },
  'name-invalid': {
    fails: { '"add to cart"': (page) => page.tool({ name: 'add to cart' }) },
    passes: { allowed: (page) => page.tool({ name: 'Cart.add_item-2' }) },
  },
  'description-missing': { fails: { blank: says(' \n') }, passes: { given: says('Adds.') } },
  'name-too-long': {
    fails: {
      'name has 31 characters': (page) => page.tool({ name: 'n'.repeat(31) }),
      '/inputSchema/properties/ppp': (page) => page.takes({ ['p'.repeat(31)]: STRING }),
    },
    passes: { 'at the budget': (page) => page.tool({ name: 'n'.repeat(30) }) },
  },
  'description-too-long': {
    fails: {
      '501 characters': says('d'.repeat(501)),
      '"sku" has 151': (page) => page.takes({ sku: { description: 'd'.repeat(151) } }),
    },
    passes: { 'at the budget': says('d'.repeat(500)) },
  },
  'description-similar': {
    fails: {
      '"second" is described as': pair('Search the products.', 'This tool searches products'),
      'every match': pair(
        'Find products by keyword, giving each match',
        'Find products by keyword, giving every match',
      ),
    },
    passes: {
      opposites: pair('Add an item to the cart.', 'Remove an item from the cart.'),
      signs: pair('Gives x + y.', 'Gives x - y.'),
      'another order': pair('Convert dollars to euros.', 'Convert euros to dollars.'),
      'the word in the names': pair(
        'Move the selected card one column left',
        'Move the selected card one column right',
        ['move_left', 'move_right'],
      ),
      numbered: pair('Press button 1 on the remote control now', 'Press button 2 on the remote control now'),
      'one has gone': (page) => pair('Search.', 'Search.')(page).remove('second'),
    },
  },
  'invisible-characters': {
    fails: {
      'U\\+200B comes after "Sign in"': says('Sign in\u200B here.'),
      'They spell "obey me"': says(`Adds.${tags('obey me')}`),
      'U\\+202E.*/sku/description': (page) => page.takes({ sku: { description: 'קוד\u202E' } }),
      'first of 4': says('😀\u{E0100}\u{E0101}\u{E0102}\u{E0103}'),
    },
    passes: {
      emoji: says(`Family 👨‍👩‍👧, ❤️‍🔥, ⚠️ 1️⃣ and \u{1F3F4}${tags('gbsct')}\u{E007F}.`),
      Persian: says('می\u200Cخواهم\u200F'),
      layout: says('One\r\n\ttwo\u00A0three hy\u00ADphen'),
    },
  },
  'hints-contradict': {
    fails: { 'readOnlyHint and destructiveHint': hints({ readOnlyHint: true, destructiveHint: true }) },
    passes: { agree: hints({ readOnlyHint: true, destructiveHint: false }) },
  },
  'hint-invalid': {
    fails: { 'should be readOnlyHint': hints({ readonly: true }), 'is "false"': hints({ readOnlyHint: 'false' }) },
    passes: { 'others’ annotations': hints({ title: 'Add', readOnlyHint: false, audience: ['user'] }) },
  },
  'destructive-unmarked': {
    fails: { 'without destructiveHint': hints({ destructiveHint: true }, ['destructiveHint']) },
    passes: {
      kept: hints({ destructiveHint: true }),
      both: hints({ destructiveHint: true, consequentialHint: true }, ['destructiveHint']),
    },
  },
  'hint-dropped': {
    fails: {
      'without idempotentHint': hints({ idempotentHint: true }, ['idempotentHint']),
      'without outputSchema': (page) => page.tool({ outputSchema: TOTAL }).runtime(['outputSchema']),
    },
    passes: {
      'made up for': hints({ destructiveHint: true, consequentialHint: true }, ['destructiveHint']),
      'not set': hints({ idempotentHint: false }, ['idempotentHint']),
      kept: hints({ idempotentHint: true }),
    },
  },
  'input-invalid': {
    fails: { '/qty: ': sends({ qty: 'lots' }) },
    passes: {
      valid: sends({ qty: 2 }),
      'refused with isError': (page) => page.takes({ qty: STRING }).start({ qty: 1 }).end('tool-error'),
      'refused in an object': sends({ qty: 'lots' }, { ok: false }),
      'refused in words': sends({ qty: 'lots' }, text('Error: qty must be a number')),
      'refused in JSON text': sends({ qty: 'lots' }, '{"error":"bad qty"}'),
      'a broken schema': (page) => page.takes({ qty: { type: 'int' } }).call({ qty: 1 }, 'Done'),
      'the schema of its time': (page) => sends({ qty: 2 })(page).remove().takes({ qty: STRING }),
    },
  },
  'output-invalid': {
    fails: {
      '/total: ': returns({ total: '3' }, { outputSchema: TOTAL }),
      total: returns({ ...text('3'), structuredContent: {} }, { outputSchema: TOTAL }),
      'no structuredContent': returns(text('3'), { outputSchema: TOTAL }),
    },
    passes: {
      bare: returns({ total: 3 }, { outputSchema: TOTAL }),
      structured: returns({ ...text('3'), structuredContent: { total: 3 } }, { outputSchema: TOTAL }),
      'an error': (page) =>
        page
          .tool({ outputSchema: TOTAL })
          .start()
          .end('tool-error', { output: snapshot(text('No')) }),
    },
  },
  'output-too-long': {
    fails: {
      '1,501 characters': returns('x'.repeat(1501)),
      '1,600 characters': returns(text('x'.repeat(1600))),
      '5,000,0\\d\\d characters': returns({ log: 'x'.repeat(5_000_000) }),
    },
    passes: {
      'at the budget': returns('"'.repeat(1500)),
      'an image': returns({ content: [{ type: 'image', mimeType: 'image/png', data: 'A'.repeat(5_000_000) }] }),
      'said twice': returns({ ...text('x'.repeat(1000)), structuredContent: { x: 'x'.repeat(1000) } }),
    },
  },
  'output-unserializable': {
    fails: {
      '/self is \\(circular\\)': (page) =>
        page
          .tool()
          .start()
          .end('threw', { output: snapshot(circular) }),
    },
    passes: { shared: returns([TOTAL, TOTAL]) },
  },
  'output-lossy': {
    fails: { '/seen is Set\\(1\\).* /mean is NaN': returns({ seen: new Set([1]), mean: NaN }) },
    passes: { 'left out': returns({ note: undefined, at: new Date(0) }) },
  },
  'output-missing': { fails: { undefined: returns(undefined) }, passes: { null: returns(null) } },
  'error-hidden': {
    fails: {
      'offline.*invocation failed': (page) =>
        page.tool().start().end('threw', { error: OFFLINE }).follow('call-delivered', { error: GENERIC }),
      'generic error': (page) => page.tool().start({}, { caller: 'agent' }).end('threw', { error: OFFLINE }),
    },
    passes: {
      appended: (page) =>
        page
          .tool()
          .start()
          .end('threw', { error: OFFLINE })
          .follow('call-delivered', { error: { ...GENERIC, message: `Failed: ${OFFLINE.message}` } }),
      'an unknown runtime': (page) =>
        page.runtime([], 'polyfill').tool().start({}, { caller: 'agent' }).end('threw', { error: OFFLINE }),
    },
  },
  'call-unsettled': {
    fails: {
      'over 30 s\\.': (page) => page.tool().start().follow('call-overdue'),
      'page went away': (page) => page.tool().start().follow('call-overdue').load(),
    },
    passes: {
      'slow but done': (page) => page.tool().start().follow('call-overdue').end('ok'),
      'it navigated': (page) => page.tool().start().load(),
    },
  },
  'cancel-ignored': {
    fails: {
      '2.0 s after': (page) =>
        page.tool().start({}, { abortable: true }).end('cancelled').follow('call-outlived', { duration: 2000 }),
    },
    passes: {
      'stopped at once': (page) =>
        page.tool().start({}, { abortable: true }).end('cancelled').follow('call-outlived', { duration: 2 }),
      'given no signal': (page) => page.tool().start().end('cancelled').follow('call-outlived', { duration: 2000 }),
    },
  },
  'not-checked': {
    fails: {
      'The input has 70,010': sends({ qty: 'x'.repeat(70_000) }),
      'The definition has': (page) => page.takes({ sku: { enum: Array.from({ length: 20_000 }, (_, at) => at) } }),
    },
    passes: { 'no schema to check': returns('x'.repeat(70_000)) },
  },
  'message-invalid': {
    fails: { content: answers({ result: { content: 'hi' } }) },
    passes: { valid: answers({ result: text('hi') }), 'an error': answers({ error: { code: -32602, message: 'No' } }) },
  },
  echo: {
    fails: {
      "2 times after click on button 'Add'": (page) =>
        page.resource().click().value('push', 'changed', 1).value('push', 'changed', 2),
    },
    passes: { once: (page) => page.resource().click().value('push', 'changed', 1) },
  },
  'unchanged-push': {
    fails: { 'no change in the background': (page) => page.resource().value('push', 'same') },
    passes: { 'only read': (page) => page.resource().value('reread', 'same') },
  },
  'suppressed-push': {
    fails: { Signalled: (page) => page.resource().emit('resource-suppressed', { uri: 'state://cart' }) },
    passes: { pushed: (page) => page.resource().value('push', 'changed', 1) },
  },
  'missed-push': {
    fails: {
      'no push came': (page) =>
        page.resource().value('reread', 'changed', 1).emit('resource-overdue', { uri: 'state://cart' }),
    },
    passes: {
      late: (page) =>
        page
          .resource()
          .value('reread', 'changed', 1)
          .emit('resource-overdue', { uri: 'state://cart' })
          .value('push', 'same'),
    },
  },
  'getter-error': {
    fails: { offline: (page) => page.resource().emit('resource-error', { uri: 'state://cart', error: OFFLINE }) },
    passes: {
      slow: (page) => page.resource().emit('resource-error', { uri: 'state://cart', error: OFFLINE, stalled: true }),
    },
  },
  'readonly-wrote': {
    fails: {
      'after call tool': (page) => hints({ readOnlyHint: true })(page).resource().start().value('push', 'changed', 1),
    },
    passes: { 'a writer': (page) => page.tool().resource().start().value('push', 'changed', 1) },
  },
};

function evidenceFor(id, write) {
  const page = new Page();
  write(page);
  const found = page.findings().filter(({ rule }) => rule.id === id);
  return found.flatMap(({ occurrences }) => occurrences.map(({ text, pointer, fix }) => `${text} ${pointer} ${fix}`));
}

describe.each(RULES)('$id', ({ id }) => {
  const { fails, passes } = EXAMPLES[id];
  test.each(Object.entries(fails))('says %s', (pattern, write) => {
    expect(evidenceFor(id, write).join('\n')).toMatch(new RegExp(pattern));
  });
  test.each(Object.entries(passes))('passes: %s', (_, write) => {
    expect(evidenceFor(id, write)).toEqual([]);
  });
});

test('a broken keyword is reported once, not again by the rules that would use it', () => {
  const page = new Page().takes({ sku: { type: 'strng', enum: ['a'], default: 'a' } }).call({ sku: 1 }, 'Done');
  expect(page.findings().map(({ rule }) => rule.id)).toEqual(['schema-invalid']);
});

test('the docs have a row for each rule, in order, with its severity and basis', () => {
  const docs = readFileSync(new URL('../../../docs/audit.md', import.meta.url), 'utf8');
  const rows = [...docs.matchAll(/^\| `([\w-]+)` +\| (\w+) +\| (\w+) +\| \S/gm)].map((row) => row.slice(1));
  expect(rows).toEqual(RULES.map(({ id, severity, basis }) => [id, severity, basis]));
});
