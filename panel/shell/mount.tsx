import '../styles/theme.css';
import '../styles/base.css';
import '../styles/parts.css';
import '../styles/lists.css';
import '../styles/layout.css';
import { render } from 'preact';
import { Session } from '../../src/engine/session/session.ts';
import { keepUsedEscapes } from '../components/keyboard.ts';
import { acceptDroppedRecordings } from '../recording/drop.ts';
import type { Platform } from '../store/platform.ts';
import { createStore, StoreContext } from '../store/store.ts';
import { App } from './app.tsx';

/** Draws the panel in this document, which need not be in DevTools. */
export function mountPanel(session: Session, platform: Platform): void {
  const store = createStore(session, platform);
  acceptDroppedRecordings(store.importRecording);
  keepUsedEscapes();
  render(
    <StoreContext value={store}>
      <App />
    </StoreContext>,
    document.body,
  );
  // The rules follow the first paint.
  requestAnimationFrame(() => setTimeout(() => void store.startAudit()));
}
