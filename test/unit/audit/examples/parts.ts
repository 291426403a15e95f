export const STRING = { type: 'string' };
export const TOTAL = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };
export const OFFLINE = { name: 'Error', message: 'The warehouse is offline' };
export const hints = (annotations, drops?) => (page) => page.runtime(drops).tool({ annotations });
