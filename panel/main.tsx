import './styles/theme.css';
import './styles/base.css';
import './styles/parts.css';
import './styles/lists.css';
import './styles/layout.css';
import { Component, render } from 'preact';
import { acceptDroppedRecordings } from './recording/drop.ts';
import { App } from './shell/app.tsx';
import { followTheme } from './shell/devtools-host.ts';
import { startAuditAfterPaint } from './views/audit/audit-store.ts';

// Signals skip a component whose props are the same objects. The model changes in place, so that would draw stale rows.
delete Component.prototype.shouldComponentUpdate;
followTheme();
acceptDroppedRecordings();
render(<App />, document.body);
startAuditAfterPaint();
