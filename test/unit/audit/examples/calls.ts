import { VALUE_SIZE } from '../../../../src/events/limits.ts';
import { snapshot } from '../../../../src/page/hook/snapshot.ts';
import { OFFLINE, STRING, TOTAL } from './parts.ts';

const GENERIC = { name: 'UnknownError', message: 'The invocation failed' };
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const returns = (output, definition?) => (page) => page.tool(definition).call({}, output);
const sends =
  (input, output = 'Done') =>
  (page) =>
    page.takes({ qty: { type: 'integer' } }).call(input, output);
const answers = (result) => (page) =>
  page
    .message('client-to-server', { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'tool' } })
    .message('server-to-client', { jsonrpc: '2.0', id: 1, ...result });
const NO_QTY = { name: 'TypeError', message: 'No qty' };
const crashes = (input) => (page) =>
  page
    .takes({ qty: { type: 'integer' } })
    .start(input)
    .end('threw', { error: NO_QTY })
    .follow('call-crashed', { error: NO_QTY });
const NO_TRIM = "Cannot read properties of undefined (reading 'trim')";
const threwNoTrim = (page) =>
  page
    .tool()
    .start()
    .end('threw', { error: { name: 'TypeError', message: NO_TRIM } });
const HALF = 'Sown 🌻'.slice(0, -1);
const ASK = { id: 1, method: 'tools/call', params: { name: 'water' } };
function overStdio(page, ...messages) {
  for (const [message, { id: rpcId, method, ...rest }] of messages.entries()) {
    const payload = snapshot({ jsonrpc: '2.0', id: rpcId, method, ...rest });
    const direction = method ? 'client-to-server' : 'server-to-client';
    const whole = payload.size ? payload : { json: payload.json };
    page.emit('mcp', { message, connection: 'stdio, node', direction, stdio: true, payload: whole, rpcId, method });
  }
}
const circular = {};
circular.self = circular;

const SAVED = { link: 'proven', method: 'POST', url: 'https://shop.test/cart', status: 200, duration: 1 };

export const CALL_EXAMPLES = {
  'input-invalid': {
    fails: {
      'warning: /qty: ': sends({ qty: 'lots' }, { added: 'lots' }),
      'warning: /qty: .* undefined undefined': (page) =>
        sends({ qty: 'lots' }, 'Added')(page).follow('call-request', SAVED),
      'info: /qty: .* add isError': sends({ qty: 'lots' }, 'Bitte eine Zahl angeben'),
      'info: .* isError': sends({ qty: 'lots' }, text('qty muss eine Zahl sein')),
      'warning: /qty': sends({ qty: 'lots' }, text('Unknown Pleasures')),
    },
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
      'has no structuredContent': returns(text('{}'), { outputSchema: { type: 'object' } }),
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
  'output-secret': {
    fails: { 'a password hash at /passwordHash': returns({ passwordHash: 'ab12'.repeat(16) }) },
    passes: { 'a checksum': returns({ sha256: 'ab12'.repeat(16) }) },
  },
  'output-lossy': {
    fails: { '/seen is Set\\(1\\).* /mean is NaN': returns({ seen: new Set([1]), mean: NaN }) },
    passes: { 'left out': returns({ note: undefined, at: new Date(0) }) },
  },
  'content-invalid': {
    fails: {
      'data: ?" prefix|"data:"': returns({
        content: [{ type: 'image', mimeType: 'image/png', data: 'data:image/png;base64,AA' }],
      }),
      isError: returns({ ...text('Jammed'), is_error: true }),
      'content\\[0\\]\\.text': returns({ content: [{ type: 'text', text: { total: 3 } }] }),
      'an array': returns({ content: 'Jammed', isError: true }),
    },
    passes: {
      text: returns({ ...text('Done'), isError: false, took: 3 }),
      'an article': returns({ content: 'Once upon a time' }),
      'a rich text': returns({ type: 'doc', content: [{ type: 'paragraph' }, { type: 'text' }] }),
      'a page of a list': returns({ content: [{ type: 'image', url: '/a.png' }], totalPages: 1 }),
    },
  },
  'output-missing': { fails: { undefined: returns(undefined) }, passes: { null: returns(null) } },
  'error-hidden': {
    fails: {
      'offline.*invocation failed': (page) =>
        page.tool().start().end('threw', { error: OFFLINE }).follow('call-delivered', { error: GENERIC }),
      'replaces with': (page) =>
        page
          .runtime([], 'any name', { native: true })
          .tool()
          .start({}, { caller: 'agent' })
          .end('threw', { error: OFFLINE }),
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
      'warning: .* and wrote in that time': (page) =>
        page
          .tool()
          .start({}, { abortable: true })
          .end('cancelled')
          .wait(1900)
          .follow('call-request', SAVED)
          .follow('call-outlived', { duration: 2000 }),
      'info: .* 2.0 s after': (page) =>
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
  'tool-crashed': {
    fails: {
      'TypeError: No qty': crashes({ qty: 2 }),
      'schema forbids': crashes({ qty: 'lots' }),
      'as JavaScript words a crash': returns({ ...text(NO_TRIM), isError: true }),
      'It answered "rows.map is not a function"': returns(text('{"error":"Failed: rows.map is not a function"}')),
      'The error itself was not seen': threwNoTrim,
    },
    passes: {
      'a refusal': (page) => page.tool().start().end('threw', { error: NO_QTY }),
      'a refusal in the engine’s words': (page) => threwNoTrim(page).follow('call-refused', {}),
      'a list of logged errors': returns({ logged: [NO_TRIM] }),
    },
  },
  'lone-surrogate': {
    fails: {
      'result has half a character at /content/0/text: "Sown ': returns(text(HALF)),
      'at /note': returns(JSON.stringify({ note: HALF })),
      'definition has half a character at /description': (page) => page.tool({ description: HALF }),
      'The error has': (page) =>
        page
          .tool()
          .start()
          .end('threw', { error: { name: 'Error', message: HALF } }),
    },
    passes: {
      'a whole emoji': returns('Sown 🌻'),
      'words about escapes': returns('Write \\ud83c first'),
      'its input, repeated': sends({ qty: HALF }, HALF),
    },
  },
  'request-unanswered': {
    fails: { 'tools/call water, with the id 1': (page) => overStdio(page, ASK) },
    passes: {
      answered: (page) => overStdio(page, ASK, { id: 1, result: text('hi') }),
      cancelled: (page) => overStdio(page, ASK, { method: 'notifications/cancelled', params: { requestId: 1 } }),
      'a live page, which may yet answer': (page) => page.message('client-to-server', { jsonrpc: '2.0', ...ASK }),
    },
  },
  'message-unchecked': {
    fails: { 'tools/call water': (page) => overStdio(page, ASK, { id: 1, result: text('x'.repeat(VALUE_SIZE)) }) },
    passes: { kept: (page) => overStdio(page, ASK, { id: 1, result: text('hi') }) },
  },
  'message-invalid': {
    fails: { content: answers({ result: { content: 'hi' } }) },
    passes: { valid: answers({ result: text('hi') }), 'an error': answers({ error: { code: -32602, message: 'No' } }) },
  },
};
