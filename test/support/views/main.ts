// The real views in a plain page. The session's host is in the test's process, behind `callTest`.
import { render } from 'preact';
import { mountPanel } from '../../../panel/shell/mount.tsx';
import { EventLog } from '../../../src/engine/log/event-log.ts';
import { Session } from '../../../src/engine/session/session.ts';
import { readSettings } from '../../../src/events/settings.ts';

/** An object whose other methods are all `call`, so that it serves however its interface grows. */
function withFallback(known, call) {
  return new Proxy(known, { get: (_, name) => known[name] ?? ((...args) => call(name, args)) });
}

function mount(id, stored, theme, logLimits) {
  const open = new Set();
  const call = (name, args) => window.callTest(id, name, args);
  const revive = (arg) => {
    if (arg?.$callback !== undefined) return () => call('$callback', [arg.$callback]);
    return arg?.$error === undefined ? arg : new Error(arg.$error);
  };
  const host = {
    connect(listener) {
      window.tell = (name, args) => {
        if (name === 'opened') open.add(args[0]);
        if (name === 'closed') open.delete(args[0]);
        listener[name](...args.map(revive));
      };
    },
    send: (doc, command) => open.has(doc) && Boolean(call('send', [doc, command])),
  };
  const asked = [];
  const platform = {
    hasWebMcpFlag: 'modelContext' in document,
    saveSettings: async (change) => void (stored.settings = { ...stored.settings, ...change }),
    readStored: async (key) => stored[key],
    writeStored: async (key, value) => void (stored[key] = value),
    loadWatchedOrigins: async () => ({ origins: [], everySite: false }),
    reloadToRecord: async () => void call('$reload', []),
  };
  const session = new Session(withFallback(host, call), readSettings(stored.settings));
  Object.assign(session, { log: new EventLog(logLimits) });
  Object.assign(window, { session, stored, asked });
  document.documentElement.dataset.theme = theme;
  render(null, document.body);
  mountPanel(
    session,
    withFallback(platform, async (name, args) => void asked.push([name, ...args])),
  );
}

window.mount = mount;
