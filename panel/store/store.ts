import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { memoize } from '../../src/common/maps.ts';
import type { Session } from '../../src/engine/session/session.ts';
import { AuditResults } from './audit.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';
import { OverrideState } from './overrides.ts';
import type { Platform } from './platform.ts';
import { Replays } from './replays.ts';
import { Runs } from './runs.ts';
import { Transfers } from './transfers.ts';

/** All that the views share. Each part is built on those before it, and its actions work without their object. */
export type Store = LogState & ViewNavigation & Runs & OverrideState & Transfers & AuditResults & Replays;

export function createStore(session: Session, platform: Platform): Store {
  const log = new LogState(session, platform);
  const base = Object.assign(log, new ViewNavigation(log));
  const withCalls = Object.assign(base, new Runs(base), new OverrideState(base));
  return Object.assign(withCalls, new Transfers(base), new AuditResults(base), new Replays());
}

/** `mountPanel` provides it to every view. */
export const StoreContext = createContext({} as Store);

/**
 * Gives the store, and has the component drawn again whenever the log is. The model changes in place, so unchanged props
 * do not mean that there is nothing new to draw. Keep costly work in `useMemo`.
 */
export function useStore(): Store {
  const store = useContext(StoreContext);
  store.shownLog();
  return store;
}

/** A hook for state that only one view uses, and that lasts while another view is on show. */
export function viewState<State>(create: () => State): () => State {
  const stateOf = memoize<Store, State>(create);
  return () => stateOf(useContext(StoreContext));
}
