import { STRING, TOTAL } from './parts.ts';

export const SCHEMA_EXAMPLES = {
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
  'example-invalid': {
    fails: {
      '"AB-12".*/sku/examples/1': (page) => page.takes({ sku: { pattern: '^[A-Z]+$', examples: ['AB', 'AB-12'] } }),
    },
    passes: {
      fit: (page) => page.takes({ sku: { pattern: '^[A-Z]+$', examples: ['AB'] } }),
      'a parameter named examples': (page) => page.takes({ examples: STRING }),
    },
  },
  'format-is-pattern': {
    fails: {
      '/zip/format': (page) => page.takes({ zip: { format: '^[0-9]{5}$' } }),
      '/code/format': (page) => page.takes({ code: { format: '/^x+$/i' } }),
      '/day/format': (page) => page.takes({ day: { format: '\\d{4}-\\d{2}' } }),
    },
    passes: {
      'names and layouts': (page) =>
        page.takes({ a: { format: 'date-time' }, b: { format: 'YYYY-MM-DD' }, c: { format: '+1 (555) 000' } }),
      'a parameter named format': (page) => page.takes({ format: { enum: ['^a$'] } }),
    },
  },
  'schema-unportable': {
    fails: {
      '"docks" has no items': (page) => page.takes({ docks: { type: 'array' } }),
      'An array has no items.*/anyOf/0': (page) => page.takes({ docks: { anyOf: [{ type: 'array' }, STRING] } }),
      'anyOf at its top': (page) => page.takes({ a: STRING }, { anyOf: [{ required: ['a'] }] }),
      'parameter name': (page) => page.takes({ 'ids[]': STRING }),
    },
    passes: {
      'any items': (page) => page.takes({ docks: { type: 'array', items: {} } }),
      'a condition': (page) => page.takes({ a: { items: STRING, if: { type: 'array' } } }),
      'an output': (page) => page.tool({ outputSchema: { type: 'array' } }),
      'a nested name': (page) => page.takes({ headers: { properties: { 'user agent': STRING } } }),
    },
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
      'through an escaped reference': (page) =>
        page.tool({ inputSchema: { properties: { a: { $ref: '#/$defs/a%20b' } }, $defs: { 'a b': { title: 'A.' } } } }),
      'on a branch': (page) => page.tool({ inputSchema: { properties: { a: { anyOf: [{ description: 'A.' }] } } } }),
      'an output': (page) => page.tool({ outputSchema: TOTAL }),
    },
  },
  'parameter-secret': {
    fails: {
      '"apiKey"': (page) => page.takes({ login: { type: 'object', properties: { apiKey: STRING } } }),
      '"cvv"': (page) => page.takes({ cvv: { type: 'integer' } }),
    },
    passes: {
      'a pin on a map': (page) => page.takes({ pin: { type: 'array' } }),
      'a choice': (page) => page.takes({ token: { enum: ['ETH'] }, pass: { oneOf: [{ const: 'day' }] } }),
      'a quantity': (page) => page.takes({ cookies: { type: ['integer', 'null'] } }),
      'a word about a secret': (page) => page.takes({ password_hint: STRING, cookie_flavor: STRING }),
      'a token of a text': (page) => page.takes({ stop_token: STRING }),
      paging: (page) => page.takes({ pageToken: STRING, maxTokens: { type: 'integer' } }),
    },
  },
  'control-unnamed': {
    fails: { '<input id="zip"> has no name': (page) => page.tool({}, { form: true, unnamed: ['<input id="zip">'] }) },
    passes: { named: (page) => page.tool({}, { form: true }) },
  },
};
