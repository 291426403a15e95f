import { type Polyfill, polyfillTag } from './site.ts';

/** Each page has a tool of its own, which it registers late. `/a` also has a form, and a frame with a tool. */
function tools() {
  const context = document.modelContext ?? navigator.modelContext;
  const say = (text) => ({ content: [{ type: 'text', text }] });
  const add = (name, execute) =>
    context.registerTool({ name, description: name, inputSchema: { type: 'object' }, execute });
  const page = location.pathname.split('/').at(-1);
  setTimeout(() => add(`where.${page}`, async () => say(`/${page}${location.hash}`)), 50);
  if (page === 'frame') return;
  let notes = [];
  const uri = 'notes://all';
  context.registerResource?.({
    uri,
    name: 'notes',
    read: async () => ({ contents: [{ uri, text: JSON.stringify(notes) }] }),
  });
  add('note', async ({ text }) => {
    const note = { id: Math.random(), text };
    setTimeout(() => (notes = [...notes, note]), 100);
    return say(JSON.stringify(note));
  });
  add('plain', async () => ({ sum: 3 }));
  add('empty', async () => '');
  add('refuse', async () => ({ ...say('No'), isError: true }));
  add('leave', () => new Promise(() => location.assign('b')));
  add('hang', () => new Promise(() => {}));
  add('fail', async () => Promise.reject(new Error('Broken')));
  document.querySelector('form')?.addEventListener('submit', (event) => {
    event.preventDefault();
    event.respondWith(Promise.resolve(say(`Hello ${event.target.elements.who.value}`)));
  });
}

const EXTRAS = `<form toolname="greet" tooldescription="Greets"><input name="who"><button>Go</button></form><iframe src="frame"></iframe>`;

/** Publishes /a, /b, /c and /frame on a test site, in a folder for a polyfill, and gives their base URL. */
export function addReplayPages(site, polyfill?: Polyfill) {
  const folder = polyfill ? `/${polyfill}` : '';
  for (const path of ['/a', '/b', '/c', '/frame']) {
    site.add(`${polyfillTag(polyfill)}${path === '/a' ? EXTRAS : ''}<script>(${String(tools)})()</script>`, {
      path: folder + path,
    });
  }
  return `http://127.0.0.1:${site.port}${folder}`;
}
