import type { Twins } from './kit.ts';

const ZUSTAND = `const cart = lib.create(() => ({ items: 0, total: 0, loading: false }));
  publish(cart.getState, cart.subscribe);`;
const vue = (flush) => `const cart = lib.reactive({ items: 0, total: 0 });
  publish(() => ({ ...cart }), (onChange) => lib.watch(cart, onChange, { flush: '${flush}' }));
  button(() => (cart.items++, (cart.total += 5)));`;
const react = (body) => `const root = lib.createRoot(document.createElement('div'));
  function App({ turn }) { ${body}; return null; }
  const render = (turn) => lib.flushSync(() => root.render(lib.createElement(lib.StrictMode, null, lib.createElement(App, { turn }))));
  button(() => { for (let turn = 0; turn < 7; turn++) render(turn); });`;
const REGISTERS = `() => { const life = new AbortController(); add({}, life)?.catch(() => {}); return () => life.abort(); }`;

export const STATE_TWINS: Twins[] = [
  {
    rule: 'echo',
    about: 'two writes, or "loading" and then the result',
    faulty: `const s = store(0); button(() => (s.set(1), s.set(2)))`,
    healthy: `const s = store(0); button(async () => { s.set('loading'); await wait(0); s.set('ready'); })`,
  },
  {
    rule: 'echo',
    about: 'an await that does not wait, or an optimistic update',
    faulty: `const s = store(0); add({ async execute() { s.set(1); await null; s.set(2); return 'Done'; } })`,
    healthy: `const s = store(0); add({ async execute() { s.set(1); await fetch(location.href); s.set(0); return 'Undone'; } })`,
    runs: [{}],
  },
  {
    rule: 'echo',
    about: 'two listeners of one click, or of a press and its click',
    faulty: `const s = store(0); button(() => s.set(1)).addEventListener('click', () => s.set(2))`,
    healthy: `const s = store(0); button(() => s.set(2)).addEventListener('mousedown', () => s.set(1))`,
  },
  {
    rule: 'echo',
    about: 'a route that is written twice, or a guard that redirects',
    faulty: `const s = store(''); button(() => (history.pushState(null, '', '#a'), s.set('/'), s.set('/a')))`,
    healthy: `const s = store(''); button(() => ['#account', '#login'].forEach((to) => (history.pushState(null, '', to), s.set(to))))`,
  },
  {
    rule: 'echo',
    about: 'a zustand store',
    faulty: `${ZUSTAND} button(() => (cart.setState({ items: 1 }), cart.setState({ total: 5 })))`,
    healthy: `${ZUSTAND} button(async () => {
      cart.setState({ loading: true }); await fetch(location.href); cart.setState({ items: 1, total: 5, loading: false }); })`,
  },
  { rule: 'echo', about: 'a Vue store', faulty: vue('sync'), healthy: vue('pre') },
  {
    rule: 'registration-churn',
    about: 'an effect in React’s StrictMode',
    faulty: `let life; button(async () => { for (let turn = 0; turn < 7; turn++) { life?.abort(); await add({}, (life = new AbortController())); } })`,
    healthy: react(`lib.useEffect(${REGISTERS}, []); lib.useEffect(() => publish(() => 1, () => () => {}), [])`),
  },
  {
    rule: 'registration-churn',
    about: 'a resource for each render, or for each route',
    faulty: react(`lib.useEffect(() => publish(() => 1))`),
    healthy: `let stop; button(() => { for (let n = 0; n < 7; n++) { history.pushState(null, '', '#' + n); stop?.(); stop = publish(() => n); } })`,
  },
  {
    rule: 'missed-push',
    about: 'no signal, or a debounced one',
    faulty: `const s = store(0); button(() => s.mutate(1))`,
    healthy: `const s = store(0); button(() => (s.mutate(1), setTimeout(s.signal, 3000)))`,
  },
  {
    rule: 'missed-push',
    about: 'a position that stops unannounced, or is signalled every 5 s',
    faulty: `const s = store(0); button(() => [1, 2, 3].forEach((n) => setTimeout(s.mutate, n * 1000, n)))`,
    healthy: `const s = store(0); setInterval(() => s.mutate(Date.now()), 200); setInterval(s.signal, 5000)`,
  },
  {
    rule: 'readonly-wrote',
    about: 'a write after a request, or polling during the calls',
    faulty: `const s = store(0); add({ ...READS, async execute() { await fetch(location.href); s.set(Math.random()); return 'Read'; } })`,
    healthy: `const s = store(0); let n = 0; const poll = setInterval(() => (++n > 100 ? clearInterval(poll) : s.set(n)), 40); add({ ...READS, execute: () => wait(100).then(() => 'Read') })`,
    runs: [{}, {}, {}],
  },
  {
    rule: 'stale-write',
    about: 'two searches whose answers cross',
    ...Object.fromEntries(
      Object.entries({ faulty: 'true', healthy: 'turn === turns' }).map(([twin, isWanted]) => [
        twin,
        `const s = store(0); let turns = 0;
        add({ async execute() { const turn = ++turns; await wait(turn === 1 ? 5000 : 0); if (${isWanted}) s.set(turn); return 'Found'; } });
        button(() => (callSelf(), callSelf()))`,
      ]),
    ),
  },
  {
    rule: 'getter-error',
    about: 'state that is not there',
    faulty: `let user = {}; publish(() => user.name ?? null); button(() => (user = null))`,
    healthy: `let user = {}; publish(() => user?.name ?? null); button(() => (user = null))`,
  },
  {
    rule: 'suppressed-push',
    about: 'a needless signal, or the first, which is always sent',
    faulty: `const s = store(0); button(() => s.set(1)); button(() => s.set(1))`,
    healthy: `const s = store(0); button(() => (s.signal(), s.set(1)))`,
  },
  {
    rule: 'unchanged-push',
    about: 'a notification over MCP-B',
    polyfill: 'global-5',
    ...Object.fromEntries(
      Object.entries({ faulty: '', healthy: 'n++,' }).map(([twin, change]) => [
        twin,
        `let n = 0; const uri = 'state://' + id;
        document.modelContext.registerResource({ uri, name: id, read: async () => ({ contents: [{ uri, text: 'n is ' + n }] }) });
        button(() => (${change} document.modelContext.mcpServer.server.sendResourceUpdated({ uri })))`,
      ]),
    ),
  },
  {
    rule: 'resource-unserved',
    about: 'Edge MCP’s contract beside MCP-B',
    polyfill: 'global-5',
    faulty: `store(0)`,
    healthy: `store(0); publish(undefined, undefined, { read: async ({ href }) => ({ contents: [{ uri: href, text: '0' }] }) })`,
  },
];
