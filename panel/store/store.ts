import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { memoize } from '../../src/common/maps.ts';
import { Session } from '../../src/engine/session/session.ts';
import { AuditResults } from './audit.ts';
import { CallSelection } from './call-selection.ts';
import { Drafts } from './drafts.ts';
import { LogState } from './log.ts';
import { ViewNavigation } from './navigation.ts';
import { OverrideState } from './overrides.ts';
import type { Platform } from './platform.ts';
import { Replays } from './replays.ts';
import { Runs } from './runs.ts';
import { Transfers } from './transfers.ts';

/** All that the views share. Each part is built on those before it, and its actions work without their object. */
export type Store = LogState &
  ViewNavigation &
  CallSelection &
  Runs &
  Drafts &
  OverrideState &
  Transfers &
  AuditResults &
  Replays;

export function createStore(session: Session, platform: Platform): Store {
  const log = new LogState(session, platform);
  const base = Object.assign(log, new ViewNavigation(log));
  const withCalls = Object.assign(base, new CallSelection(base), new Runs(base), new Drafts(base));
  const withOverrides = Object.assign(withCalls, new OverrideState(base));
  return Object.assign(withOverrides, new Transfers(base), new AuditResults(base), new Replays(base));
}

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  const store = useContext(StoreContext);
  if (!store) throw new Error('A view was drawn outside mountPanel.');
  return store;
}

/**
 * For a component that has state or reads a signal, and whose props hold a part of the model. Such a component is skipped
 * while its props are the same objects, and the model changes in place. This has it drawn again with the log.
 */
export function useLiveStore(): Store {
  const store = useStore();
  store.shownLog();
  return store;
}

/** A hook for state that only one view uses, and that lasts while another view is on show. */
export function viewState<State>(create: () => State): () => State {
  const stateOf = memoize<Store, State>(create);
  return () => stateOf(useStore());
}
