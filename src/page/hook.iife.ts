import { Channel, payloadOf } from '../events/channel.ts';
import type { CaptureOptions, Command, PublicCommand } from '../events/commands.ts';
import { discover, discoverIfUsed, watchInstalls, wrapNativePrototype } from './hook/discovery.ts';
import { watchGestures, watchNavigations } from './hook/gestures.ts';
import { detach, guard, later, listen, pause } from './hook/guard.ts';
import { listenAhead } from './hook/intercept.ts';
import { apply, nativeAddListener, parse, toRelay } from './hook/natives.ts';
import { announcePresence, attachOutbox, isAttached, onFirstUse, reply, setLeaving } from './hook/outbox.ts';
import { PUSH_WAIT_MS } from './hook/resources/edge.ts';
import { configureRereading, readOnRequest, rereadWhenQuiet } from './hook/resources/reads.ts';
import { resources } from './hook/resources/store.ts';
import { watchPageQuestions } from './hook/screen/questions.ts';
import { reportPageChanges, SCREEN_COMMANDS, unwatchScreen, watchScreen, whenSettled } from './hook/screen/watch.ts';
import { watchPauses } from './hook/timing.ts';
import { breakRequests, watchBreakRequests } from './hook/tools/breaks.ts';
import { collectLines } from './hook/tools/console.ts';
import { reportPageData } from './hook/tools/forms.ts';
import { finishListing } from './hook/tools/listing.ts';
import { obeyPrivately, openPrivateLine } from './hook/tools/overrides.ts';
import { judgeSuspectForms } from './hook/tools/refused-forms.ts';
import { cancelRun, runTool } from './hook/tools/run.ts';
import { sendRequest, watchTransport } from './hook/transport.ts';

/** While DevTools is attached, how often to look for a late polyfill or late resources. */
const DISCOVERY_MS = 500;
/** A navigation that is given up fires no event, so this is how long one is assumed to last. */
const LEAVING_MS = 30_000;

let isAwake = false;
let cancelDiscovery: (() => void) | undefined;

/** Adds the listeners that a page with no WebMCP and no DevTools is spared. */
function wake(): void {
  if (isAwake) return;
  isAwake = true;
  watchTransport();
  watchGestures(() => isAttached() || resources.size > 0);
  watchNavigations();
  watchBreakRequests();
  watchPageQuestions();
  listen(window, 'pagehide', () => setLeaving(true));
  listen(window, 'pageshow', () => setLeaving(false));
}

function keepDiscovering(): void {
  cancelDiscovery = later(keepDiscovering, DISCOVERY_MS);
  discover();
}

function configure(options: CaptureOptions | undefined): void {
  cancelDiscovery?.();
  watchPauses(options !== undefined);
  configureRereading(options);
  collectLines(options);
  if (options) keepDiscovering();
  else for (const resource of resources.values()) resource.release?.();
}

const COMMANDS: { [Given in PublicCommand as Given['type']]: (command: Given) => unknown } = {
  attach({ since, options }) {
    wake();
    for (const resource of resources.values()) resource.logPending();
    attachOutbox(since);
    watchScreen();
    configure(options);
  },
  detach() {
    attachOutbox(undefined);
    unwatchScreen();
    breakRequests.clear();
    configure(undefined);
  },
  configure: ({ options }) => configure(options),
  sync() {
    discover();
    reportPageChanges();
    return finishListing();
  },
  leaving() {
    later(() => setLeaving(false), LEAVING_MS);
    setLeaving(true);
  },
  async settle() {
    discover();
    await Promise.all([finishListing(), rereadWhenQuiet(), judgeSuspectForms(), whenSettled()]);
    await pause(PUSH_WAIT_MS);
  },
  'read-page-data': reportPageData,
  run: runTool,
  cancel: cancelRun,
  read: readOnRequest,
  'mcp-request': sendRequest,
  ...SCREEN_COMMANDS,
};

function obey(command: PublicCommand): unknown {
  return COMMANDS[command.type](command as never);
}

async function obeyAndAnswer<Given extends Command>(command: Given, act: (command: Given) => unknown): Promise<void> {
  try {
    await act(command);
  } finally {
    if (command.ask !== undefined) reply({ answers: command.ask });
  }
}

function onCommand(event: Event): void {
  detach(obeyAndAnswer(parse(payloadOf(event)) as PublicCommand, obey));
}

function onProbe(event: Event): void {
  event.preventDefault();
  announcePresence();
}

function listenForCommands(): void {
  listen(document, Channel.command, onCommand);
  apply(nativeAddListener, document, [Channel.probe, onProbe]);
}

function start(): void {
  wrapNativePrototype();
  // Only a first listener can hide replies to the panel from the page's clients, or see a gesture before any push.
  for (const type of ['message', 'pointerdown', 'keydown']) listenAhead(type);
  listenForCommands();
  openPrivateLine((command) => detach(obeyAndAnswer(command, obeyPrivately)));
  listen(document, Channel.watch, () => {
    watchInstalls();
    watchTransport();
    // document.open() removes every listener, but no observer.
    new MutationObserver(listenForCommands).observe(document, { childList: true });
  });
  onFirstUse(() => {
    // document.open() removes every listener.
    listenForCommands();
    wake();
    if (isAttached()) watchScreen();
    discover();
  });
  toRelay(Channel.started);
  if (document.readyState !== 'loading') discover();
  document.addEventListener('DOMContentLoaded', discoverIfUsed, true);
  window.addEventListener('load', discoverIfUsed);
}

// After an update the earlier hook stays, since it holds the page's tools, and the new relay takes it over.
if (toRelay(Channel.probe)) guard(start);
